package io.dateline.internal.bind;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.fasterxml.jackson.databind.JsonNode;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.SchemaMismatch;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.RowWrite;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/** An INSERT, UPDATE or DELETE, bound to one version of a table. A store must have checked the statement before it is run. */
public final class WriteBinder implements Binder {
    private final Table table;
    private final Cql.Modification statement;
    private final Restrictions where;
    private final KeyRanges ranges;
    private final Map<Integer, Operand> cells = new LinkedHashMap<>();
    private final List<Edits> edits = new ArrayList<>();
    private final BitSet named = new BitSet();
    private final @Nullable List<Function<List<@Nullable ByteBuffer>, RowWrite.Test>> tests;
    private final Operand document;
    private final Operand ttl;
    private final Operand timestamp;
    private final JsonValues json;
    private final boolean generatesKey;

    /** Throws as {@link Terms#compile} does. */
    public WriteBinder(Table table, Cql.Modification statement, Terms terms, Limits limits) {
        if (table.hasCounters()) {
            throw new UnroutableException(
                    "A write to a table of counters", "An increment cannot be mirrored or copied.");
        }
        this.table = table;
        this.statement = statement;
        this.ranges = new KeyRanges(table, limits);
        this.where = new Restrictions(table, statement.where(), terms);
        statement.assignments().stream().filter(this::setsKey).forEach(assignment -> add(assignment, terms));
        this.generatesKey = terms.generates();
        statement.assignments().stream()
                .filter(assignment -> !setsKey(assignment))
                .forEach(assignment -> add(assignment, terms));
        Cql.Precondition precondition = statement.precondition();
        this.tests = precondition == null
                ? null
                : precondition.relations().stream()
                        .map(relation -> test(relation, terms))
                        .toList();
        this.document =
                optional(statement.json() == null ? null : statement.json().document(), DataTypes.TEXT, "JSON", terms);
        this.ttl = optional(statement.using().ttl(), DataTypes.INT, "TTL", terms);
        this.timestamp = optional(statement.using().timestamp(), DataTypes.BIGINT, "TIMESTAMP", terms);
        this.json = terms.json();
        cells.keySet().forEach(named::set);
        edits.forEach(edit -> named.set(edit.column()));
        named.set(0, statement.json() == null ? 0 : table.size());
    }

    public boolean isConditional() {
        return tests != null;
    }

    /** Whether a store that was sent the statement itself could work out another key than {@link #bind} does. */
    public boolean generatesKey() {
        return generatesKey;
    }

    /**
     * The rows that one execution writes.
     *
     * @param usual the stamp of a statement that gives no timestamp
     * @param defaultTtl in seconds, by a row's time
     */
    public List<RowWrite> bind(List<@Nullable ByteBuffer> markers, Change.Stamp usual, LongToIntFunction defaultTtl) {
        Change.Stamp stamp = stamp(timestamp.value(markers), usual);
        List<RowWrite.Test> tested = tests == null
                ? null
                : tests.stream().map(test -> test.apply(markers)).toList();
        if (statement.verb() == Cql.Verb.DELETE && statement.assignments().isEmpty()) {
            return targets(markers).stream()
                    .map(target -> new RowWrite(
                            List.of(Change.Delete.of(table, target.partition(), target.range(), stamp)), named, tested))
                    .toList();
        }
        List<@Nullable ByteBuffer> row = values(markers);
        Integer seconds = seconds(ttl.value(markers));
        boolean insert = statement.verb() == Cql.Verb.INSERT;
        List<RowWrite> rows = new ArrayList<>(1);
        for (RowKey key : insert
                ? List.of(keyOf(row))
                : Lists.lazily(
                        targets(markers),
                        target -> target.partition().row(target.range().prefix()))) {
            long time = table.timeOf(key);
            Change.Put put = new Change.Put(
                    key,
                    TimeRange.at(time),
                    row.subList(table.keySize(), row.size()),
                    insert,
                    seconds == null ? defaultTtl.applyAsInt(time) : seconds,
                    seconds == null,
                    stamp);
            List<Change> changes = new ArrayList<>(1 + edits.size());
            changes.add(put);
            edits.forEach(edit -> edit.addTo(put, markers, changes));
            rows.add(new RowWrite(changes, named, tested));
        }
        return rows;
    }

    /** The stamp for a value of USING TIMESTAMP. */
    public static Change.Stamp stamp(@Nullable ByteBuffer given, Change.Stamp usual) {
        if (StoreClient.isUnset(given)) {
            return usual;
        } else if (given == null
                || given.remaining() != Long.BYTES
                || given.getLong(given.position()) == Change.Stamp.BY_STORE) {
            throw new InvalidRequestException("A TIMESTAMP must be a bigint, and not null.");
        }
        return new Change.Stamp(given.getLong(given.position()), usual.issuedAt());
    }

    private List<KeyRanges.Target> targets(List<@Nullable ByteBuffer> markers) {
        RowKey row = where.row(markers);
        return row == null
                ? ranges.of(where.conditions(markers))
                : List.of(new KeyRanges.Target(row.partition(), KeyRange.of(row.clustering())));
    }

    private List<@Nullable ByteBuffer> values(List<@Nullable ByteBuffer> markers) {
        @Nullable ByteBuffer[] row = new ByteBuffer[table.size()];
        Cql.Json given = statement.json();
        Arrays.fill(row, given == null || given.defaultUnset() ? StoreClient.UNSET : null);
        cells.forEach((column, operand) -> row[column] = operand.value(markers));
        if (given != null) {
            object(document.value(markers)).forEach((name, node) -> {
                if (table.schema().column(name).isEmpty()) {
                    // The name is left out, since it is part of a value.
                    throw new InvalidRequestException(
                            "Table %s: the JSON has a key that is none of its columns.".formatted(table.name()),
                            new SchemaMismatch(Role.LEGACY));
                }
                int column = table.indexOf(name);
                DataType type = table.column(column).type();
                row[column] = Terms.checked(type, name, () -> json.value(node, type));
            });
        }
        return Arrays.asList(row);
    }

    private Map<String, JsonNode> object(@Nullable ByteBuffer text) {
        try {
            return JsonValues.byName(JsonValues.read(text == null ? "" : CqlValues.text(text)));
        } catch (IllegalArgumentException mayQuoteTheValue) {
            throw new InvalidRequestException(table.name(), "the value given for INSERT JSON is not a JSON object.");
        }
    }

    /** An INSERT that names no clustering column writes static cells alone. */
    private RowKey keyOf(List<@Nullable ByteBuffer> row) {
        int size = statement.json() == null && !cells.containsKey(table.keySize() - 1)
                ? table.partitionSize()
                : table.keySize();
        List<ByteBuffer> key = new ArrayList<>(size);
        for (int column = 0; column < size; column++) {
            key.add(Restrictions.keyValue(table, column, row.get(column)));
        }
        return RowKey.of(table, key);
    }

    /** Null for the table's default. */
    private @Nullable Integer seconds(@Nullable ByteBuffer given) {
        if (StoreClient.isUnset(given)) {
            return null;
        }
        int seconds = given == null || !given.hasRemaining()
                ? 0
                : given.remaining() == Integer.BYTES ? given.getInt(given.position()) : -1;
        if (seconds < 0 || seconds > Change.LONGEST_TTL.toSeconds()) {
            throw new InvalidRequestException(table.name(), "a TTL is an int from zero, for none, to 20 years.");
        }
        return seconds;
    }

    private boolean setsKey(Cql.Assignment assignment) {
        int column = Columns.bare(table, assignment.target());
        return column >= 0 && column < table.keySize();
    }

    private void add(Cql.Assignment assignment, Terms terms) {
        if (assignment.target() instanceof Expression.Column target) {
            int column = Columns.indexOf(table, target.name());
            DataType type = table.column(column).type();
            if (assignment.operation() == Cql.Operation.SET) {
                cells.put(column, terms.compile(requireNonNull(assignment.value()), type, target.name()));
                return;
            } else if (assignment.operation() == Cql.Operation.DELETE && !CqlValues.isMultiCell(type)) {
                cells.put(column, markers -> null);
                return;
            }
        }
        edits.add(new Edits(table, assignment, terms));
    }

    private Function<List<@Nullable ByteBuffer>, RowWrite.Test> test(Cql.Relation relation, Terms terms) {
        Edits.Part part =
                relation.left() instanceof Expression.Column ? null : Edits.Part.of(table, relation.left(), terms);
        int column =
                part != null ? part.column() : Columns.indexOf(table, ((Expression.Column) relation.left()).name());
        String name = table.column(column).name();
        if (table.isCompressed(column)) {
            throw new UnroutableException(
                    "A condition on the compressed column " + name, "Test another column, such as a version.");
        }
        StringBuilder cql = new StringBuilder();
        List<Operand> operands = new ArrayList<>();
        if (relation.left() instanceof Expression.FieldOf field) {
            cql.append('.').append(Ddl.quote(field.name()));
        } else if (part != null) {
            cql.append("[?]");
            operands.add(part.selector());
        }
        cql.append(' ').append(relation.comparison().cql());
        DataType type = Terms.operandType(
                part != null ? part.type() : table.column(column).type(), relation.comparison());
        if (relation.comparison() == Cql.Comparison.IN && relation.right() instanceof Expression.Items choices) {
            cql.append(" (")
                    .append(String.join(
                            ", ", Collections.nCopies(choices.parts().size(), "?")))
                    .append(')');
            choices.parts().forEach(choice -> operands.add(terms.compile(choice, type, name)));
        } else {
            cql.append(" ?");
            operands.add(terms.compile(
                    relation.right(),
                    relation.comparison() == Cql.Comparison.IN ? DataTypes.listOf(type) : type,
                    name));
        }
        return markers -> {
            List<@Nullable ByteBuffer> values = new ArrayList<>();
            operands.forEach(operand -> values.add(operand.value(markers)));
            return new RowWrite.Test(column, cql.toString(), values);
        };
    }

    private static Operand optional(@Nullable Expression term, DataType type, String receiver, Terms terms) {
        return term == null ? markers -> StoreClient.UNSET : terms.compile(term, type, receiver);
    }
}
