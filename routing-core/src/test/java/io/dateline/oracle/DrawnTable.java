package io.dateline.oracle;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.Layout;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.migration.Scope;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A legacy table whose columns may change, the layout that it is going to, and values to write to it. */
final class DrawnTable {
    static final Instant JANUARY = Instant.parse("2024-01-01T00:00:00Z");
    static final Instant TODAY = Instant.parse("2024-02-10T00:00:00Z");
    static final int PARTITIONS = 6;

    /** Long TTLs are multiples of this, so that reads between the multiples are far from every expiry. */
    static final int TTL_STEP = 1_000;

    static final int TTL_STEPS = 5;
    static final int LONGEST_SHORT_TTL = 8;

    final String name;
    final List<String> key;
    final int partitionSize;
    final List<Column> columns = new ArrayList<>();
    final List<String> fields = new ArrayList<>(List.of("x", "y"));

    /** No key and no element has a TTL, so an operator can truly say that none expires. */
    final boolean keysLast;

    private final Dice dice;
    private final Set<Trait> traits;
    private final Layout layout;
    private final boolean descending;
    private final List<Column> dropped = new ArrayList<>();
    private int added;

    enum Type {
        INT("int"),
        TEXT("text"),
        BLOB("blob"),
        FROZEN_LIST("frozen<list<int>>"),
        FROZEN_UDT("frozen<%s>"),
        SET("set<text>"),
        LIST("list<int>"),
        MAP("map<int, text>"),
        UDT("%s");

        private final String cql;

        Type(String cql) {
            this.cql = cql;
        }

        boolean hasElements() {
            return compareTo(SET) >= 0;
        }
    }

    record Column(String name, Type type, boolean isStatic) {
        boolean isDroppable() {
            return !List.of("n", "doc", "spot").contains(name);
        }
    }

    /** A UDT's value, apart from any store's definition of the type. */
    record Fields(Map<String, Integer> values) {}

    /** A value that only CQL can write. */
    record Literal(String cql) {}

    DrawnTable(Dice dice, String name, Set<Trait> traits, boolean keysLast) {
        this.dice = dice;
        this.name = name;
        this.traits = traits;
        this.keysLast = keysLast;
        boolean divided = has(Trait.MONTHS) || has(Trait.BUCKETS);
        boolean clustered = divided || has(Trait.STATICS) || dice.chance(0.7);
        this.key = !clustered ? List.of("k", "at") : dice.of(List.of("k", "at"), List.of("k", "at", "id"));
        this.partitionSize = clustered ? 1 : 2;
        this.descending = clustered && dice.chance(0.5);
        Layout periods = has(Trait.MONTHS)
                ? Layout.of(Split.MONTH).withSlot(dice.of(Layout.Slot.NONE, Layout.Slot.DAY))
                : Layout.PLAIN;
        this.layout = periods.withBuckets(has(Trait.BUCKETS) ? 3 : 1);
        if (!has(Trait.KEY_ONLY)) {
            add(true, false, "n", Type.INT);
            add(true, false, "note", Type.TEXT);
            add(has(Trait.COMPRESSION), false, "doc", Type.TEXT);
            add(dice.chance(0.3), false, "raw", Type.BLOB);
            add(dice.chance(0.3), false, "path", Type.FROZEN_LIST);
            add(has(Trait.COLLECTIONS) && dice.chance(0.7), false, "tags", Type.SET);
            add(has(Trait.COLLECTIONS) && dice.chance(0.7), false, "stops", Type.LIST);
            add(has(Trait.COLLECTIONS) && dice.chance(0.7), false, "seen", Type.MAP);
            add(has(Trait.UDTS), false, "spot", dice.of(Type.UDT, Type.UDT, Type.FROZEN_UDT));
            // A partition that is divided has nowhere to keep its static cells.
            add(has(Trait.STATICS) && !divided, true, "owner", Type.TEXT);
            add(has(Trait.STATICS) && !divided && has(Trait.COLLECTIONS), true, "shared", dice.of(Type.SET, Type.LIST));
        }
    }

    private void add(boolean wanted, boolean isStatic, String column, Type type) {
        if (wanted) {
            columns.add(new Column(column, type, isStatic));
        }
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    List<String> create() {
        List<String> parts =
                new ArrayList<>(List.of("k int", "at timestamp", "id text").subList(0, key.size()));
        columns.forEach(column -> parts.add(definition(column)));
        parts.add("PRIMARY KEY (%s)".formatted(partitionSize == 2 ? "(k, at)" : String.join(", ", key)));
        String order = descending ? "CLUSTERING ORDER BY (at DESC" + (key.size() > 2 ? ", id ASC" : "") + ") AND " : "";
        String table = "CREATE TABLE %s (%s) WITH %sdefault_time_to_live = %d"
                .formatted(name, String.join(", ", parts), order, defaultTtl());
        return hasUdt() ? List.of("CREATE TYPE %s_point (x int, y int)".formatted(name), table) : List.of(table);
    }

    TableSpec spec() {
        TableSpec.Builder spec =
                TableSpec.builder(name).account("k").target(layout).ahead(Duration.ZERO);
        if (has(Trait.MONTHS)) {
            spec.time("at");
        }
        columns.stream().map(Column::name).filter("doc"::equals).forEach(spec::compressed);
        return spec.build();
    }

    Scope scope() {
        return has(Trait.MONTHS) ? Scope.all().from(JANUARY) : Scope.all();
    }

    List<String> columnNames() {
        return Stream.concat(key.stream(), columns.stream().map(Column::name)).toList();
    }

    boolean hasUdt() {
        return columns.stream().anyMatch(column -> column.name().equals("spot"));
    }

    int defaultTtl() {
        return has(Trait.DEFAULT_TTL) && !keysLast ? TTL_STEP * dice.of(0, 0, 4, TTL_STEPS) : 0;
    }

    /** Changes this description, and gives the statement that does the same to a store. */
    String changeColumns() {
        List<Column> droppable = columns.stream().filter(Column::isDroppable).toList();
        if (!dropped.isEmpty() && dice.chance(0.8)) {
            return addColumn(dropped.remove(0));
        }
        if (hasUdt() && dice.chance(0.3)) {
            fields.add("f" + added++);
            return "ALTER TYPE %s_point ADD %s int".formatted(name, fields.get(fields.size() - 1));
        }
        if (!droppable.isEmpty() && dice.chance(0.6)) {
            Column column = dice.among(droppable);
            columns.remove(column);
            dropped.add(column);
            return "ALTER TABLE %s DROP %s".formatted(name, column.name());
        }
        Type type = has(Trait.COLLECTIONS) ? dice.of(Type.TEXT, Type.SET, Type.LIST) : Type.TEXT;
        return addColumn(new Column("extra" + added++, type, false));
    }

    private String addColumn(Column column) {
        columns.add(column);
        return "ALTER TABLE %s ADD %s".formatted(name, definition(column));
    }

    private String definition(Column column) {
        return column.name() + " " + column.type().cql.formatted(name + "_point")
                + (column.isStatic() ? " STATIC" : "");
    }

    /** A key in one of the first so many partitions. */
    Map<String, Object> key(int partitions) {
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("k", dice.below(partitions));
        values.put(
                "at",
                has(Trait.STRAY_DATES) && dice.chance(0.1)
                        ? dice.of(Instant.EPOCH, Instant.parse("2099-06-01T00:00:00Z"))
                        : JANUARY.plus(Duration.ofDays(11L * dice.below(key.size() > 2 ? 4 : 6))));
        if (key.size() > 2) {
            values.put("id", dice.of("a", has(Trait.EMPTY_VALUES) ? "" : "b"));
        }
        return values;
    }

    /** Null for the table's default. */
    Integer ttl(boolean mayBeShort) {
        if (mayBeShort && has(Trait.SHORT_TTLS) && dice.chance(0.2)) {
            return 1 + dice.below(LONGEST_SHORT_TTL);
        }
        return has(Trait.TTLS) && dice.chance(0.5) ? (Integer) (TTL_STEP * dice.below(4)) : null;
    }

    List<Column> someColumns() {
        double share = dice.of(0.0, 0.25, 0.5, 1.0);
        return columns.stream().filter(column -> dice.chance(share)).toList();
    }

    Object value(Type type) {
        int size = has(Trait.EMPTY_VALUES) && dice.chance(0.2) ? 0 : 1 + dice.below(3);
        List<Integer> numbers = Stream.generate(() -> dice.below(4)).limit(size).toList();
        return switch (type) {
            case INT -> dice.below(100);
            case TEXT -> word().repeat(size == 3 ? 70 : size);
            case BLOB -> ByteBuffer.wrap(new byte[size]);
            case LIST, FROZEN_LIST -> numbers;
            case SET -> new TreeSet<>(Stream.generate(this::word).limit(size).toList());
            case MAP -> {
                Map<Integer, String> map = new TreeMap<>();
                numbers.forEach(number -> map.put(number, word()));
                yield map;
            }
            case UDT, FROZEN_UDT -> {
                Map<String, Integer> values = new TreeMap<>();
                values.put("x", null);
                numbers.forEach(number -> values.put(dice.among(fields), number));
                yield new Fields(values);
            }
        };
    }

    String word() {
        return has(Trait.EMPTY_VALUES) && dice.chance(0.15) ? "" : "w" + dice.below(5);
    }

    static String literal(Object value) {
        if (value instanceof Fields udt) {
            return udt.values().entrySet().stream()
                    .map(field -> field.getKey() + ": " + field.getValue())
                    .collect(joining(", ", "{", "}"));
        }
        if (value instanceof Literal literal) {
            return literal.cql();
        }
        return value == null ? "null" : CodecRegistry.DEFAULT.codecFor(value).format(value);
    }

    /** Each column's name and literal, as in a SET or WHERE clause. */
    static String equations(Map<String, Object> values, String equals, String separator) {
        return values.entrySet().stream()
                .map(column -> column.getKey() + equals + literal(column.getValue()))
                .collect(joining(separator));
    }

    String insert(Map<String, Object> values, String using) {
        return "INSERT INTO %s (%s) VALUES (%s)%s"
                .formatted(
                        name,
                        String.join(", ", values.keySet()),
                        values.values().stream().map(DrawnTable::literal).collect(joining(", ")),
                        using);
    }

    String update(String assignments, Map<String, Object> where, String using) {
        return "UPDATE %s%s SET %s WHERE %s".formatted(name, using, assignments, equations(where, " = ", " AND "));
    }

    /** The key by which CQL addresses these columns: the partition's alone if all are static. */
    Map<String, Object> addressOf(List<Column> written, Map<String, Object> row) {
        return !written.isEmpty() && written.stream().allMatch(Column::isStatic) ? Map.of("k", row.get("k")) : row;
    }
}
