package io.dateline.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.protocol.internal.util.Bytes;
import com.github.luben.zstd.Zstd;
import io.dateline.Query;
import io.dateline.RoutedTable;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The oracle of a migration: a plain table that gets every statement that legacy does. It is on Cassandra 5, whatever
 * legacy runs, so that it can be read at a later time. That is safe only because each store is one node.
 */
record TwinTable(CqlSession session, DrawnTable table) {

    /** The rows on which Dateline's answer differs from this table's. */
    List<String> differencesFrom(RoutedTable routed) {
        return differences("now", select(session, table.name, Instant.now()), routed.list(Query.all()));
    }

    /** The rows on which the target's own tables will differ from this one, between the TTLs and after the last. */
    List<String> laterDifferencesFrom(CqlSession target, Instant began) {
        List<String> tables = target
                .execute(
                        "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?",
                        target.getKeyspace().orElseThrow().asInternal())
                .map(row -> row.getString(0))
                .all()
                .stream()
                .filter(name -> name.matches(table.name + "(_.*)?"))
                .toList();
        for (int step = 0; step <= DrawnTable.TTL_STEPS + 1; step++) {
            long seconds = step > DrawnTable.TTL_STEPS ? 100_000_000 : DrawnTable.TTL_STEP * (2 * step + 1) / 2;
            Instant at = began.plusSeconds(seconds);
            List<String> differences = differences(
                    "after " + seconds + " s",
                    select(session, table.name, at).stream().filter(this::moves).toList(),
                    tables.stream()
                            .flatMap(name -> select(target, name, at).stream())
                            .toList());
            if (!differences.isEmpty()) {
                return differences;
            }
        }
        return List.of();
    }

    /** The keys, as reports give them, with a collection or with no cell that lasts. Cassandra 3 cannot tell how they end. */
    List<String> keysWithHiddenLifetimes() {
        List<String> keys = new ArrayList<>();
        List<DrawnTable.Column> scalars = table.columns.stream()
                .filter(column -> !column.isStatic() && !column.type().hasElements())
                .toList();
        String ttls = scalars.stream()
                .map(column -> ", TTL(%1$s) AS ttl_%1$s".formatted(column.name()))
                .collect(joining());
        for (Row row :
                session.execute("SELECT " + String.join(", ", table.columnNames()) + ttls + " FROM " + table.name)) {
            if (hasElements(row, true)) {
                keys.add(describe(row, List.of("k")));
            }
            if (hasElements(row, false)
                    || scalars.stream()
                            .allMatch(column -> row.isNull(column.name()) || !row.isNull("ttl_" + column.name()))) {
                keys.add(describe(row, table.key));
            }
        }
        return keys;
    }

    private boolean hasElements(Row row, boolean statics) {
        return table.columns.stream()
                .anyMatch(column ->
                        column.isStatic() == statics && column.type().hasElements() && !row.isNull(column.name()));
    }

    private boolean moves(Row row) {
        Instant at = row.getInstant("at");
        return table.scope().from() == null
                || (at != null && !at.isBefore(table.scope().from()));
    }

    private List<Row> select(CqlSession store, String name, Instant at) {
        String cql = "SELECT " + String.join(", ", table.columnNames()) + " FROM " + name;
        return store.execute(SimpleStatement.newInstance(cql).setNowInSeconds((int) at.getEpochSecond()))
                .all();
    }

    private List<String> differences(String when, List<Row> expected, List<Row> actual) {
        List<String> missing = new ArrayList<>();
        expected.forEach(row -> missing.add(describe(row, table.columnNames())));
        List<String> extra = new ArrayList<>();
        actual.stream()
                .map(row -> describe(row, table.columnNames()))
                .filter(row -> !missing.remove(row))
                .forEach(extra::add);
        return Stream.concat(
                        missing.stream().map(row -> row + " is in the plain table " + when),
                        extra.stream().map(row -> row + " is in the migrated one " + when))
                .sorted()
                .toList();
    }

    private static String describe(Row row, List<String> columns) {
        return columns.stream()
                .filter(column -> !row.getColumnDefinitions().contains(column) || !row.isNull(column))
                .map(column -> column + "=" + text(row, column))
                .collect(joining(", ", "(", ")"));
    }

    private static String text(Row row, String column) {
        if (!row.getColumnDefinitions().contains(column)) {
            return "no such column";
        }
        ByteBuffer stored = row.getBytesUnsafe(column);
        if (column.equals("doc") && row.getType(column).equals(DataTypes.BLOB)) {
            byte[] bytes = Bytes.getArray(stored);
            boolean frame = bytes.length > 4 && stored.getInt(stored.position()) == 0x28B52FFD;
            return DrawnTable.literal(new String(frame ? Zstd.decompress(bytes, 1_000) : bytes, UTF_8));
        }
        return stored.hasRemaining()
                ? row.codecRegistry().codecFor(row.getType(column)).format(row.getObject(column))
                : "''";
    }
}
