package io.dateline.oracle;

import static io.dateline.oracle.DrawnTable.equations;
import static io.dateline.oracle.DrawnTable.literal;

import io.dateline.oracle.DrawnTable.Column;
import io.dateline.oracle.DrawnTable.Literal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The CQL that other programs wrote to a table before Dateline first saw it. */
final class RawHistory {
    private static final int WRITES = 70;

    final List<String> statements = new ArrayList<>();

    /** The keys, as reports give them, that have a cell with a write time in the future. */
    final Set<String> stampedInTheFuture = new HashSet<>();

    private final Dice dice;
    private final DrawnTable table;
    private final long nowMicros = System.currentTimeMillis() * 1_000;

    RawHistory(Dice dice, DrawnTable table) {
        this.dice = dice;
        this.table = table;
        for (int i = 0; i < WRITES; i++) {
            write(timestamp(i));
            if (i == WRITES * 2 / 3 && table.has(Trait.DEFAULT_TTL)) {
                statements.add(
                        "ALTER TABLE %s WITH default_time_to_live = %d".formatted(table.name, table.defaultTtl()));
            }
        }
        if (table.has(Trait.FUTURE_TIMESTAMPS) && !table.columns.isEmpty()) {
            writeInTheFuture();
        }
    }

    /** No two are equal, since stores of different versions break ties differently. */
    private long timestamp(int index) {
        long lately = nowMicros - 60_000_000;
        long era = table.has(Trait.OLD_TIMESTAMPS) ? dice.of(lately, lately, nowMicros / 1_000, 0L, -1_000L) : lately;
        return era + 3L * index;
    }

    private void write(long timestamp) {
        Map<String, Object> key = table.key(DrawnTable.PARTITIONS);
        if (table.has(Trait.EMPTY_VALUES)
                && table.has(Trait.STRAY_DATES)
                && table.partitionSize == 1
                && dice.chance(0.03)) {
            key.put("at", new Literal("''"));
        }
        List<Column> columns = table.someColumns();
        Integer ttl = table.ttl(true);
        String stamp = " USING TIMESTAMP " + timestamp;
        String using = stamp + (ttl == null ? "" : " AND TTL " + ttl);
        int kind = dice.below(100);
        if (kind < 6) {
            delete(key, stamp);
        } else if (table.keysLast && ttl != null) {
            statements.add(table.insert(key, stamp));
            update(
                    columns.stream()
                            .filter(column -> !column.type().hasElements())
                            .toList(),
                    key,
                    using);
        } else if (kind < 45 || table.columns.isEmpty()) {
            Map<String, Object> values = new LinkedHashMap<>(key);
            values.putAll(values(columns));
            statements.add(table.insert(values, using));
        } else if (kind < 70) {
            update(columns, key, using);
        } else {
            for (Column column : dice.some(table.columns, 3).stream().distinct().toList()) {
                statements.add(table.update(changeOfPart(column), table.addressOf(List.of(column), key), using));
            }
        }
    }

    private void update(List<Column> columns, Map<String, Object> key, String using) {
        if (!columns.isEmpty()) {
            statements.add(table.update(equations(values(columns), " = ", ", "), table.addressOf(columns, key), using));
        }
    }

    private Map<String, Object> values(List<Column> columns) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (Column column : columns) {
            boolean empty = column.type() == DrawnTable.Type.INT && table.has(Trait.EMPTY_VALUES) && dice.chance(0.2);
            Object value = empty ? new Literal("blobAsInt(0x)") : table.value(column.type());
            values.put(column.name(), dice.chance(0.1) ? null : value);
        }
        return values;
    }

    private String changeOfPart(Column column) {
        String form = switch (column.type()) {
            case SET -> dice.of("%1$s = %1$s + %2$s", "%1$s = %1$s + %2$s", "%1$s = %1$s - %2$s");
            case LIST -> dice.of("%1$s = %1$s + %2$s", "%1$s = %2$s + %1$s");
            case MAP -> "%1$s = %1$s + %2$s";
            case UDT -> "%1$s." + dice.among(table.fields) + " = " + dice.of("1", "2", "null");
            default -> "%1$s = %2$s";
        };
        return form.formatted(column.name(), literal(table.value(column.type())));
    }

    private void delete(Map<String, Object> key, String stamp) {
        String where = table.partitionSize == 1 && dice.chance(0.3)
                ? "k = %s AND at > %s".formatted(key.get("k"), literal(key.get("at")))
                : equations(key, " = ", " AND ");
        statements.add("DELETE FROM %s%s WHERE %s".formatted(table.name, stamp, where));
    }

    /**
     * A delete that is stamped in the future cannot be read by anyone. So these rows keep a scalar with that stamp,
     * which does not expire. None of their columns is dropped, since Cassandra itself then fails to read the row.
     */
    private void writeInTheFuture() {
        Map<String, Object> key = table.key(DrawnTable.PARTITIONS);
        Map<String, Object> values = new LinkedHashMap<>(key);
        values.putAll(values(table.someColumns().stream()
                .filter(column -> !column.isStatic() && !(table.has(Trait.SCHEMA_CHANGES) && column.isDroppable()))
                .toList()));
        values.put("n", 1);
        long timestamp = dice.of(nowMicros * 1_000, nowMicros + 86_400_000_000L);
        statements.add(table.insert(values, " USING TTL 0 AND TIMESTAMP " + timestamp));
        stampedInTheFuture.add("(" + equations(key, "=", ", ") + ")");
    }
}
