package io.dateline.oracle;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.Condition;
import io.dateline.LegacySource;
import io.dateline.Mutation;
import io.dateline.Query;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The oracle: one ordinary table, which is given the same writes and asked in CQL. */
record PlainTable(CqlSession session, String name) {

    void apply(Mutation mutation) {
        List<Object> values = new ArrayList<>();
        if (mutation instanceof Mutation.Insert insert) {
            values.addAll(insert.values().values());
            String columns =
                    insert.values().keySet().stream().map(PlainTable::quote).collect(joining(", "));
            execute(
                    "INSERT INTO %s (%s) VALUES (?%s)".formatted(name, columns, ", ?".repeat(values.size() - 1)),
                    values);
        } else if (mutation instanceof Mutation.Update update) {
            values.addAll(update.values().values());
            String set = update.values().keySet().stream()
                    .map(column -> quote(column) + " = ?")
                    .collect(joining(", "));
            execute("UPDATE " + name + " SET " + set + where(update.where(), values), values);
        } else if (mutation instanceof Mutation.Delete delete) {
            execute("DELETE FROM " + name + where(delete.where(), values), values);
        }
    }

    /** Runs a query's conditions, order and limits, unpaged so that Cassandra sorts across partitions. */
    List<Map<String, Object>> select(Query query) {
        List<Object> values = new ArrayList<>();
        StringBuilder cql = new StringBuilder("SELECT * FROM " + name + where(query.conditions(), values));
        if (!query.orders().isEmpty()) {
            cql.append(query.orders().stream()
                    .map(order -> quote(order.column()) + (order.descending() ? " DESC" : " ASC"))
                    .collect(joining(", ", " ORDER BY ", "")));
        }
        query.perPartitionLimit()
                .ifPresent(rows -> cql.append(" PER PARTITION LIMIT ").append(rows));
        return values(execute(cql + " ALLOW FILTERING", values).all());
    }

    /** Gives exactly what it is asked for, and in no useful order. */
    LegacySource<Map<String, Object>> asSource(RandomTable table) {
        List<Map<String, Object>> rows = select(Query.all());
        Collections.shuffle(rows, new Random(1));
        return new LegacySource<>() {
            @Override
            public List<Map<String, Object>> find(List<Row> partitions, Instant from, Instant to) {
                List<Map<String, Object>> keys = values(partitions);
                return rows.stream()
                        .filter(row ->
                                keys.stream().anyMatch(key -> row.entrySet().containsAll(key.entrySet())))
                        .filter(row -> table.time()
                                .map(time -> table.instantOf(row.get(time.name())))
                                .map(at -> !at.isBefore(from) && at.isBefore(to))
                                .orElse(true))
                        .toList();
            }

            @Override
            public Stream<Map<String, Object>> all() {
                return rows.stream();
            }
        };
    }

    static List<Map<String, Object>> values(List<Row> rows) {
        List<Map<String, Object>> all = new ArrayList<>();
        for (Row row : rows) {
            Map<String, Object> values = new TreeMap<>();
            for (int i = 0; i < row.size(); i++) {
                values.put(
                        row.getColumnDefinitions().get(i).getName().asInternal(),
                        row.isNull(i) ? null : row.getObject(i));
            }
            all.add(values);
        }
        return all;
    }

    private ResultSet execute(String cql, List<Object> values) {
        return session.execute(
                SimpleStatement.newInstance(cql, values.toArray()).setPageSize(Integer.MAX_VALUE));
    }

    private static String where(List<Condition> conditions, List<Object> values) {
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        for (Condition condition : conditions) {
            values.addAll(condition.values());
            int operands = condition.values().size();
            where.add(quote(condition.column())
                    + switch (condition.operator()) {
                        case IN -> operands == 1 ? " = ?" : " IN (?" + ", ?".repeat(operands - 1) + ")";
                        case LT -> " < ?";
                        case LE -> " <= ?";
                        case GT -> " > ?";
                        case GE -> " >= ?";
                        case CONTAINS -> " CONTAINS ?";
                        case CONTAINS_KEY -> " CONTAINS KEY ?";
                        default -> throw new IllegalArgumentException("CQL has no " + condition.operator());
                    });
        }
        return where.toString();
    }

    private static String quote(String column) {
        return '"' + column + '"';
    }
}
