package io.dateline.internal.query;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.Schema;
import io.dateline.internal.model.RowShape;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Resolves the fields, groups, filter and order of an aggregation. */
final class GroupBinder {
    private static final Set<DataType> FLOATING = Set.of(DataTypes.FLOAT, DataTypes.DOUBLE);
    private static final Set<DataType> EXACT = Set.of(
            DataTypes.TINYINT,
            DataTypes.SMALLINT,
            DataTypes.INT,
            DataTypes.BIGINT,
            DataTypes.VARINT,
            DataTypes.DECIMAL);
    private static final Set<ChronoUnit> WINDOWS = EnumSet.of(
            ChronoUnit.MINUTES,
            ChronoUnit.HOURS,
            ChronoUnit.DAYS,
            ChronoUnit.WEEKS,
            ChronoUnit.MONTHS,
            ChronoUnit.YEARS);

    private final Table table;
    private final Query query;
    private final List<Computed> computed;
    private final List<Field> fields;
    private final List<Integer> keys = new ArrayList<>();
    private final List<Grouping.Term> terms = new ArrayList<>();

    GroupBinder(Table table, Query query, List<Computed> computed) {
        this.computed = computed;
        this.table = table;
        this.query = query;
        this.fields = new ArrayList<>(query.fields());
        for (Field group : query.groups()) {
            if (group instanceof Field.Aggregate) {
                throw refusal("it cannot be grouped by the aggregate %s.".formatted(group.name()));
            }
            int selected = IntStream.range(0, fields.size())
                    .filter(i -> isSame(fields.get(i), group))
                    .findFirst()
                    .orElse(fields.size());
            if (selected == fields.size()) {
                fields.add(group);
            }
            keys.add(selected);
        }
        for (Field field : fields) {
            terms.add(term(field, keys.contains(terms.size())));
        }
    }

    BoundQuery bind(Selection selection) {
        List<String> names = fields.stream().map(Field::name).toList();
        RowShape shape = new RowShape(
                table.name(), names, terms.stream().map(Grouping.Term::type).toList(), table.codecs());

        List<Filter> having = new ArrayList<>();
        for (Condition condition : query.groupConditions()) {
            int term = termNamed(names, condition.column());
            having.add(Filter.of(table, term, terms.get(term).type(), condition));
        }

        // As in CQL, a reversed order on a clustering column reverses every partition, and so which row is first.
        boolean reversed = false;
        List<Ordering.Key> order = new ArrayList<>();
        for (Order wanted : query.orders()) {
            int term = termNamed(names, wanted.column());
            reversed |= order.isEmpty()
                    && isClustering(terms.get(term))
                    && wanted.descending() != isDescending(terms.get(term));
            order.add(Ordering.Key.of(term, terms.get(term).type(), wanted));
        }
        for (int key : keys) {
            Grouping.Term term = terms.get(key);
            boolean descending = isClustering(term) && isDescending(term) != reversed;
            order.add(Ordering.Key.of(key, term.type(), new Order("", descending, true)));
        }

        List<Integer> partition = query.perPartitionLimit().isPresent() ? partitionTerms() : List.of();
        List<Integer> identity = identity(order);
        return new BoundQuery(
                table,
                query,
                selection,
                new Delivery.Any(),
                new Grouping(List.copyOf(terms), keys, having, Ordering.byKey(table, 0, reversed)),
                new Ordering(order),
                identity,
                partition,
                IntStream.range(0, names.size()).boxed().toList(),
                shape,
                computed,
                null);
    }

    /** A group that is known by other values is known to a cursor by the key of its first row. */
    private List<Integer> identity(List<Ordering.Key> order) {
        if (!BoundQuery.isInPieces(query) || order.stream().allMatch(key -> isOfKey(key.column()))) {
            return List.of();
        }
        return !keys.isEmpty() && keys.stream().allMatch(this::isOfKey)
                ? keys
                : IntStream.range(0, table.keySize()).mapToObj(this::firstOf).toList();
    }

    private boolean isOfKey(int term) {
        return !(terms.get(term) instanceof Grouping.Aggregate)
                && terms.get(term).column() < table.keySize();
    }

    private boolean isClustering(Grouping.Term term) {
        return (term instanceof Grouping.Value || term instanceof Grouping.First)
                && term.column() >= table.partitionSize()
                && term.column() < table.keySize();
    }

    private boolean isDescending(Grouping.Term term) {
        return table.isDescending(term.column());
    }

    private boolean isSame(Field selected, Field group) {
        if (selected instanceof Field.Column a && group instanceof Field.Column b) {
            return indexOf(a.column()) == indexOf(b.column());
        }
        return selected instanceof Field.Window && selected.as("").equals(group.as(""));
    }

    /** A field by its name, or else a column, which gets a term of its own if no field has it. */
    private int termNamed(List<String> names, String name) {
        int named = RowShape.find(names, name);
        if (named >= 0) {
            return named;
        }
        if (RowShape.find(
                        table.schema().columns().stream()
                                .map(Schema.Column::name)
                                .toList(),
                        name)
                < 0) {
            throw refusal("'%s' is neither a column nor one of the query's fields, %s.".formatted(name, names));
        }
        return firstOf(table.indexOf(name));
    }

    private int firstOf(int column) {
        terms.add(new Grouping.First(column, table.column(column).type()));
        return terms.size() - 1;
    }

    private List<Integer> partitionTerms() {
        if (keys.isEmpty()) {
            throw refusal("a per partition limit on an aggregate needs groups. Group by the partition key.");
        }
        return IntStream.range(0, table.partitionSize()).mapToObj(this::firstOf).toList();
    }

    private Grouping.Term term(Field field, boolean grouped) {
        if (field instanceof Field.Column plain) {
            int column = indexOf(plain.column());
            DataType type = Computed.typeOf(table, computed, column);
            return grouped ? new Grouping.Value(column, type) : new Grouping.First(column, type);
        }
        if (field instanceof Field.Window window) {
            if (!grouped) {
                throw refusal("the window on %s is selected but not grouped by. Pass it to groupBy."
                        .formatted(window.column()));
            }
            return window(window);
        }
        return aggregate((Field.Aggregate) field);
    }

    private Grouping.Term window(Field.Window window) {
        if (!WINDOWS.contains(window.unit())) {
            throw refusal("a window is one of %s, not %s.".formatted(WINDOWS, window.unit()));
        }
        int column = table.indexOf(window.column());
        ZoneId zone = window.zone() == null ? table.spec().zone() : window.zone();
        boolean isRowTime = table.time() != null && table.time().column() == column;
        TimeAxis time = TimeAxis.of(
                        column,
                        table.column(column).type(),
                        isRowTime ? table.spec().timeUnit() : null,
                        zone)
                .orElseThrow(() -> refusal("%s is not a time, so it has no windows.".formatted(window.column())));
        return new Grouping.Window(column, time, window.unit(), zone);
    }

    private Grouping.Term aggregate(Field.Aggregate aggregate) {
        Field.Function function = aggregate.function();
        if (aggregate.column() == null) {
            if (function != Field.Function.COUNT) {
                throw refusal(function + " needs a column.");
            }
            return new Grouping.Aggregate(function, -1, DataTypes.BIGINT, DataTypes.BIGINT);
        }
        int column = indexOf(aggregate.column());
        DataType input = Computed.typeOf(table, computed, column);
        DataType output = switch (function) {
            case COUNT, COUNT_DISTINCT -> DataTypes.BIGINT;
            case MIN, MAX -> input;
            case SUM, AVG -> {
                if (!FLOATING.contains(input) && !EXACT.contains(input)) {
                    throw refusal("%s needs a number, but %s is %s."
                            .formatted(function, aggregate.column(), input.asCql(false, true)));
                }
                yield FLOATING.contains(input) ? DataTypes.DOUBLE : DataTypes.DECIMAL;
            }
        };
        return new Grouping.Aggregate(function, column, input, output);
    }

    private int indexOf(String name) {
        return Computed.indexOf(table, computed, name);
    }

    private InvalidRequestException refusal(String problem) {
        return new InvalidRequestException(table.name(), problem);
    }
}
