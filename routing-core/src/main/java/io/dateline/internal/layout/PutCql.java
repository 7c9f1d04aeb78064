package io.dateline.internal.layout;

import io.dateline.Schema;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The statements that write one row's cells to a physical table. The cells of the columns that it holds are bound in column order, and a key is the
 * physical partition key followed by the clustering key. Only the statements of {@link Ttl#BOUND} take a TTL.
 *
 * @param insert takes the cells, the key, the timestamp and the TTL
 * @param update takes the timestamp, the TTL, the cells and the key
 * @param statics takes the timestamp, the TTL, the static cells and the physical partition key. Without a clustering
 *     key, a statement may name no regular column, not even one that it leaves unset.
 */
public record PutCql(String insert, String update, String statics) {

    /** Where a statement's TTL comes from. */
    public enum Ttl {
        NONE(" AND TTL 0"),
        BOUND(" AND TTL ?"),
        TABLE_DEFAULT("");

        private final String clause;

        Ttl(String clause) {
            this.clause = clause;
        }
    }

    /**
     * An INSERT or UPDATE of a whole key, as an application would write it. It takes its values in the usual order, but no
     * timestamp, and only these cells.
     */
    public static String unstamped(PhysicalTable table, List<String> cells, boolean insert, Ttl ttl) {
        Table logical = table.logical();
        List<String> key =
                Lists.concat(table.partitionCql(), table.columnsCql(logical.partitionSize(), logical.keySize()));
        String using = ttl.clause.replace(" AND", "USING");
        return insert ? insert(table.cql(), using, Lists.concat(cells, key)) : update(table.cql(), using, cells, key);
    }

    /** Takes quoted names: the table's, those of its physical partition key, and those of the logical columns. */
    static PutCql of(
            Table logical, String table, List<String> partition, List<String> columns, IntPredicate held, Ttl ttl) {
        String using = "USING TIMESTAMP ?" + ttl.clause;
        List<String> key = Lists.concat(partition, columns.subList(logical.partitionSize(), logical.keySize()));
        List<String> cells = IntStream.range(logical.keySize(), logical.size())
                .filter(held)
                .mapToObj(columns::get)
                .toList();
        List<String> statics = IntStream.range(logical.keySize(), logical.size())
                .filter(held)
                .filter(column -> logical.column(column).kind() == Schema.Kind.STATIC)
                .mapToObj(columns::get)
                .toList();
        return new PutCql(
                insert(table, using, Lists.concat(cells, key)),
                update(table, using, cells, key),
                update(table, using, statics, partition));
    }

    private static String insert(String table, String using, List<String> columns) {
        return "INSERT INTO " + table + " (" + String.join(", ", columns) + ") VALUES ("
                + String.join(", ", Collections.nCopies(columns.size(), "?")) + ") " + using;
    }

    private static String update(String table, String using, List<String> cells, List<String> key) {
        return "UPDATE " + table + " " + using + " SET " + String.join(" = ?, ", cells) + " = ? WHERE "
                + String.join(" = ? AND ", key) + " = ?";
    }
}
