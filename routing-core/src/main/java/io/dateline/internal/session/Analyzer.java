package io.dateline.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.Split;
import io.dateline.internal.bind.Scalars;
import io.dateline.internal.bind.SelectBinder;
import io.dateline.internal.bind.Terms;
import io.dateline.internal.bind.UnroutableException;
import io.dateline.internal.bind.WriteBinder;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.SourceCatalog;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.SchemaMismatch;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.StoreClient;
import io.dateline.migration.UnroutableStatement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides whether statements on one table can be routed, and binds those that can. It makes no request. */
public record Analyzer(Catalogs catalogs, Limits limits) {

    /** The statements that the table's settings declare, and that cannot be routed. */
    public List<UnroutableStatement> declared() {
        Table table = catalogs.table();
        List<UnroutableStatement> unroutable = new ArrayList<>();
        table.spec().statements().forEach((name, cql) -> {
            if (analyze(table, new CqlText(cql), true) instanceof Analysis.Unroutable found) {
                UnroutableStatement statement = found.statement();
                unroutable.add(
                        new UnroutableStatement(name, statement.cql(), statement.reason(), statement.needsOneTable()));
            }
        });
        return unroutable;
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
                return ofSelect(text, new SelectBinder(table, text.text(), select, terms));
            }
            if (parsed instanceof Cql.Modification modification) {
                return new Analysis.Bound(new WriteBinder(table, modification, terms, limits));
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
        return new Analysis.Unroutable(
                new UnroutableStatement(name, cql, reason + advice, needsOneTable), Set.of(), false);
    }

    /** The columns of a physical table that have an index, as far as the driver's metadata shows. */
    static Set<String> indexed(StoreClient store, PhysicalTable physical) {
        return store
                .schema()
                .cached()
                .flatMap(keyspace -> keyspace.getTable(CqlIdentifier.fromInternal(physical.name())))
                .stream()
                .flatMap(table -> table.getIndexes().values().stream())
                .map(index -> CqlIdentifier.fromCql(
                                index.getTarget().replaceFirst("^(?:keys|values|entries|full)\\((.*)\\)$", "$1"))
                        .asInternal())
                .collect(Collectors.toSet());
    }

    /** A look-up in an index must not become a scan, and an index may compare values in a way of its own. */
    private Analysis ofSelect(CqlText text, SelectBinder binder) {
        Set<String> indexed = binder.where().filtered();
        Set<String> indexes = indexed.isEmpty() ? Set.of() : legacysIndexes();
        // Without ALLOW FILTERING, only an index can make such a statement valid.
        if (binder.select().allowFiltering() || !Collections.disjoint(indexed, indexes)) {
            indexed.retainAll(indexes);
        }
        if (indexed.isEmpty()) {
            return new Analysis.Bound(binder);
        }
        String reason =
                "A look-up in the index on %s cannot be routed. The target's tables get no index, so read by key."
                        .formatted(String.join(", ", indexed));
        return new Analysis.Unroutable(
                unroutable(text, reason, false).statement(), indexed, Collections.disjoint(indexed, indexes));
    }

    private Set<String> legacysIndexes() {
        SourceCatalog legacy = catalogs.legacy();
        Set<String> indexes = new HashSet<>();
        if (legacy != null) {
            legacy.side().tables().tables().forEach(physical -> indexes.addAll(indexed(legacy.store(), physical)));
        }
        return indexes;
    }

    /** One that may use an index does not count, since the target has none. */
    private boolean isReadOfPlainTables(Table table, CqlText text) {
        TableConfig spec = table.spec();
        Set<String> signsOfAnIndex = legacysIndexes();
        signsOfAnIndex.addAll(List.of("like", "ann", "expr"));
        return text.kind() == CqlText.Kind.SELECT
                && Collections.disjoint(text.wordsAfterTable(), signsOfAnIndex)
                && spec.compressed().isEmpty()
                && spec.supplied() == null
                && Stream.of(spec.legacy(), spec.target())
                        .allMatch(layout -> layout.split() == Split.NONE && layout.buckets() == 1);
    }
}
