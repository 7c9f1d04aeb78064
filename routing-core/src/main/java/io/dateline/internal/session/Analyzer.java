package io.dateline.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.Split;
import io.dateline.internal.bind.Scalars;
import io.dateline.internal.bind.SelectBinder;
import io.dateline.internal.bind.Terms;
import io.dateline.internal.bind.UnroutableException;
import io.dateline.internal.bind.WriteBinder;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.control.gates.AccessPathUses;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.SchemaMismatch;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.migration.UnroutableStatement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Decides whether statements on one table can be routed, and binds those that can. It makes no request. */
public record Analyzer(Catalogs catalogs, Limits limits) {

    /** The statements that the table's settings declare, and that cannot be routed. */
    public List<UnroutableStatement> declared() {
        List<UnroutableStatement> unroutable = new ArrayList<>();
        eachDeclared((name, analysis) -> {
            if (analysis instanceof Analysis.Unroutable found) {
                UnroutableStatement statement = found.statement();
                unroutable.add(
                        new UnroutableStatement(name, statement.cql(), statement.reason(), statement.needsOneTable()));
            }
        });
        return unroutable;
    }

    /** The statements that the table's settings declare, and that need an index or a view. */
    public List<AccessPathUses.Use> declaredUses() {
        List<AccessPathUses.Use> uses = new ArrayList<>();
        eachDeclared((name, analysis) -> {
            if (analysis instanceof Analysis.Bound bound && bound.use() != null) {
                uses.add(new AccessPathUses.Use(name, bound.use().paths()));
            }
        });
        return uses;
    }

    private void eachDeclared(BiConsumer<String, Analysis> action) {
        Table table = catalogs.table();
        table.spec().statements().forEach((name, cql) -> {
            CqlText text = new CqlText(cql);
            action.accept(name, analyze(subjectOf(table, text), text, true));
        });
    }

    /** The view of a table that a statement reads, or else the table. */
    static Table subjectOf(Table table, CqlText text) {
        Table view = text.kind() == CqlText.Kind.SELECT && !text.tables().isEmpty()
                ? table.view(text.tables().get(0).name())
                : null;
        return view == null ? table : view;
    }

    Analysis analyze(Table table, CqlText text, boolean storeInUtc) {
        if (text.kind() == CqlText.Kind.TRUNCATE) {
            return unroutable(
                    text,
                    "TRUNCATE cannot be routed. It has no timestamp, so rows on their way to the target would come back. Delete the rows.",
                    false);
        }
        Cql parsed;
        try {
            parsed = text.parse();
        } catch (InvalidRequestException e) {
            return unroutable(text, "Dateline cannot parse it. " + e.getMessage(), isReadOfPlainTables(table, text));
        }
        try {
            Terms terms = new Terms(text.text(), new Scalars(storeInUtc));
            if (parsed instanceof Cql.Select select) {
                return ofSelect(table, text, new SelectBinder(table, select, terms));
            }
            if (parsed instanceof Cql.Modification modification) {
                return new Analysis.Bound(new WriteBinder(table, modification, terms, limits), null);
            }
            return ((Cql.Batch) parsed)
                    .children().stream()
                            .map(child -> new CqlText(child.span().in(text.text())))
                            .filter(child -> child.tables().get(0).name().equals(table.name()))
                            .map(child -> analyze(table, child, storeInUtc))
                            .filter(child -> !(child instanceof Analysis.Bound))
                            .min(Comparator.comparing(Analysis.Invalid.class::isInstance))
                            .orElse(new Analysis.Invalid(
                                    new InvalidRequestException("A batch cannot be part of another."), null));
        } catch (UnroutableException e) {
            return unroutable(text, String.valueOf(e.getMessage()), isReadOfPlainTables(table, text));
        } catch (RuntimeException e) {
            // Only Dateline's own messages are sure to hold no value.
            String reason = "Dateline cannot read it as the store does. "
                    + (e instanceof InvalidRequestException ? e.getMessage() + " " : "")
                    + "Pass its values as parameters.";
            return new Analysis.Invalid(
                    e,
                    e.getCause() instanceof SchemaMismatch
                            ? null
                            : unroutable(text, reason, false).statement());
        }
    }

    static Analysis ofPart(CqlText text) {
        return unroutable(
                text,
                "A statement on one of legacy's own period tables cannot be routed. Name the logical table.",
                false);
    }

    static Analysis ofSpanningCondition(CqlText text) {
        return unroutable(
                text,
                "It is in a batch whose condition covers rows that the target's layout puts in several partitions. Send one conditional statement for each row.",
                false);
    }

    private static Analysis.Unroutable unroutable(CqlText text, String reason, boolean needsOneTable) {
        String cql = text.redacted();
        String name = "statement-"
                + UUID.nameUUIDFromBytes(cql.getBytes(UTF_8)).toString().substring(0, 8);
        String advice = needsOneTable
                ? " Or move the whole table at once, from the beginning, so that one store can answer it."
                : "";
        return new Analysis.Unroutable(new UnroutableStatement(name, cql, reason + advice, needsOneTable));
    }

    /** Without ALLOW FILTERING, only an index can make a condition outside the key valid. It must not become a scan. */
    private static Analysis ofSelect(Table table, CqlText text, SelectBinder binder) {
        List<String> filtered = binder.where().filtered();
        if (!filtered.isEmpty()
                && !binder.select().allowFiltering()
                && binder.where().indexes().isEmpty()) {
            return new Analysis.Invalid(
                    new InvalidRequestException(
                            "Table %s: no index of its own answers the condition on %s. Create one, in legacy unless that is retired."
                                    .formatted(table.name(), String.join(", ", filtered)),
                            new SchemaMismatch(Role.LEGACY)),
                    null);
        }
        List<String> paths = binder.accessPaths().stream().map(AccessPath::name).toList();
        return new Analysis.Bound(binder, paths.isEmpty() ? null : new AccessPathUses.Use(text.redacted(), paths));
    }

    private static boolean isReadOfPlainTables(Table table, CqlText text) {
        TableConfig spec = table.base().spec();
        return text.kind() == CqlText.Kind.SELECT
                && spec.compressed().isEmpty()
                && spec.supplied() == null
                && Stream.of(spec.legacy(), spec.target())
                        .allMatch(layout -> layout.split() == Split.NONE && layout.buckets() == 1);
    }
}
