package io.dateline.internal.session;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.dateline.InvalidRequestException;
import io.dateline.internal.bind.Columns;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.cql.Span;
import io.dateline.internal.cql.Token;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rewrites a statement on the logical table for one physical table. All else in its text stays as it is. */
final class PhysicalCql {
    private final CqlText text;
    private final PhysicalTable physical;
    private final Table table;
    private final Cql.@Nullable Single parsed;
    private final List<Replacement> replacements = new ArrayList<>();

    private record Replacement(Span span, String cql) {}

    private PhysicalCql(CqlText text, PhysicalTable physical) {
        this.text = text;
        this.physical = physical;
        this.table = physical.logical();
        this.parsed = parsed(text);
        replacements.add(new Replacement(text.tables().get(0).span(), " " + physical.cql() + " "));
        if (parsed instanceof Cql.Select select && select.selectors().isEmpty()) {
            replacements.add(new Replacement(
                    select.selection(),
                    Columns.ofStar(table).stream().map(physical::columnCql).collect(joining(", ", " ", " "))));
        }
    }

    /** A read of a plain table, or of one physical partition. The markers for its slot and bucket begin its WHERE clause. */
    static String toRead(CqlText text, PhysicalTable physical) {
        PhysicalCql cql = new PhysicalCql(text, physical);
        cql.restrictLayout("?");
        if (cql.parsed instanceof Cql.Select select) {
            cql.groupByLayout(select);
        }
        return cql.toString();
    }

    /**
     * A statement to prepare and never to run. The store finds it valid just if the given one would be on the logical table,
     * and describes the same markers and selectors. SELECT DISTINCT gets further selectors at the end.
     */
    static String toCheck(CqlText text, PhysicalTable physical) {
        PhysicalCql cql = new PhysicalCql(text, physical);
        Cql.Single parsed = cql.parsed;
        if (parsed instanceof Cql.Select select) {
            cql.adapt(select);
        } else if (parsed instanceof Cql.Modification modification) {
            cql.adapt(modification);
        }
        if (parsed != null) {
            operandsOfCompressed(parsed, physical)
                    .filter(term -> !(term instanceof Expression.Marker))
                    .forEach(term -> {
                        cql.insert(term.span().start(), " textAsBlob(");
                        cql.insert(term.span().end(), ")");
                    });
        }
        return cql.toString();
    }

    /** Null if the parser does not know it. */
    static Cql.@Nullable Single parsed(CqlText text) {
        try {
            return text.parse() instanceof Cql.Single single ? single : null;
        } catch (InvalidRequestException unknown) {
            return null;
        }
    }

    /** The terms that are given to text columns which the table keeps as blobs. */
    static Stream<Expression> operandsOfCompressed(Cql.Single statement, PhysicalTable physical) {
        List<Cql.Relation> uses = new ArrayList<>(statement.where());
        if (statement instanceof Cql.Modification write) {
            write.assignments().stream()
                    .filter(assignment -> assignment.value() != null)
                    .forEach(assignment -> uses.add(new Cql.Relation(
                            assignment.target(), Cql.Comparison.EQ, requireNonNull(assignment.value()))));
            uses.addAll(
                    write.precondition() == null
                            ? List.of()
                            : write.precondition().relations());
        }
        return uses.stream()
                .filter(use -> isCompressed(physical, use.left()))
                .flatMap(use -> use.comparison() == Cql.Comparison.IN && use.right() instanceof Expression.Items choices
                        ? choices.parts().stream()
                        : Stream.of(use.right()));
    }

    static boolean isCompressed(PhysicalTable physical, Expression expression) {
        int column = Columns.bare(physical.logical(), expression);
        return column >= 0
                && physical.converts(column)
                && CqlValues.isText(physical.logical().column(column).type());
    }

    private void adapt(Cql.Select select) {
        if (select.json() != null) {
            replacements.add(new Replacement(select.json(), ""));
        }
        if (select.distinct()) {
            insert(select.selection().end(), layoutColumns());
        }
        if (fixesPartition()) {
            restrictLayout("0");
        }
        groupByLayout(select);
    }

    /** A store groups by no less than its whole partition key. */
    private void groupByLayout(Cql.Select select) {
        select.groupBy().stream()
                .filter(group -> Columns.bare(table, group) == table.partitionSize() - 1)
                .forEach(group -> insert(group.span().end(), layoutColumns()));
    }

    private void adapt(Cql.Modification statement) {
        if (statement.json() != null
                && statement.json().document() instanceof Expression.Constant document
                && document.kind() == Token.Kind.STRING) {
            replacements.add(new Replacement(document.span(), "'{}'"));
        } else if (statement.verb() == Cql.Verb.INSERT && statement.json() == null) {
            Cql.Assignment first = statement.assignments().get(0);
            insert(
                    first.target().span().start(),
                    physical.layoutCql().stream().map(column -> column + ", ").collect(joining()));
            insert(
                    requireNonNull(first.value()).span().start(),
                    "0, ".repeat(physical.layoutCql().size()));
        }
        restrictLayout("0");
    }

    private boolean fixesPartition() {
        Set<Integer> fixed = requireNonNull(parsed).where().stream()
                .filter(relation ->
                        relation.comparison() == Cql.Comparison.EQ || relation.comparison() == Cql.Comparison.IN)
                .map(relation -> Columns.bare(table, relation.left()))
                .collect(Collectors.toSet());
        return IntStream.range(0, table.partitionSize()).allMatch(fixed::contains);
    }

    private void restrictLayout(String value) {
        if (parsed != null && !parsed.where().isEmpty()) {
            insert(
                    parsed.where().get(0).left().span().start(),
                    physical.layoutCql().stream()
                            .map(column -> " " + column + " = " + value + " AND ")
                            .collect(joining()));
        }
    }

    private String layoutColumns() {
        return physical.layoutCql().stream().map(column -> ", " + column).collect(joining());
    }

    private void insert(int position, String cql) {
        replacements.add(new Replacement(new Span(position, position), cql));
    }

    @Override
    public String toString() {
        replacements.sort(
                Comparator.comparingInt(replacement -> replacement.span().start()));
        StringBuilder cql = new StringBuilder();
        int copied = 0;
        for (Replacement replacement : replacements) {
            cql.append(text.text(), copied, replacement.span().start()).append(replacement.cql());
            copied = replacement.span().end();
        }
        return cql.append(text.text(), copied, text.text().length()).toString();
    }
}
