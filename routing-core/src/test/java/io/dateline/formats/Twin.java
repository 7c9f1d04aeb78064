package io.dateline.formats;

import static io.dateline.Condition.eq;
import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.Mutation;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The oracle: a plain table named {@code twin}, which is given the same writes as {@code position} through the driver. */
final class Twin {
    static final List<String> COLUMNS = List.of("account", "at", "speed", "doc", "stops", "tags", "counts", "place");

    private final CqlSession session;

    Twin(CqlSession session) {
        this.session = session;
    }

    /** Inserts a row, and returns the mutation that does the same. */
    Mutation insert(int account, Instant at, Map<String, ?> cells) {
        Map<String, Object> row = new HashMap<>(cells);
        row.putAll(Map.of("account", account, "at", at));
        session.execute(
                "INSERT INTO twin (%s) VALUES (?%s)"
                        .formatted(String.join(", ", row.keySet()), ", ?".repeat(row.size() - 1)),
                row.values().toArray());
        return Mutation.insert(row);
    }

    Mutation update(int account, Instant at, Map<String, ?> cells) {
        session.execute(
                "UPDATE twin SET %s = ? WHERE account = ? AND at = ?".formatted(String.join(" = ?, ", cells.keySet())),
                Stream.concat(cells.values().stream(), Stream.of(account, at)).toArray());
        return Mutation.update(cells, eq("account", account), eq("at", at));
    }

    Mutation delete(int account, Instant at) {
        session.execute("DELETE FROM twin WHERE account = ? AND at = ?", account, at);
        return Mutation.delete(eq("account", account), eq("at", at));
    }

    Object place(String city, Integer zip) {
        return ((UserDefinedType) session.execute("SELECT place FROM twin LIMIT 1")
                        .getColumnDefinitions()
                        .get(0)
                        .getType())
                .newValue(city, zip);
    }

    List<Row> rows() {
        return session.execute("SELECT * FROM twin").all();
    }

    /** The rows as text, in which a null collection differs from an empty one. */
    static List<String> text(List<Row> rows) {
        return rows.stream()
                .map(row -> COLUMNS.stream()
                        .map(name -> row.isNull(name)
                                ? "null"
                                : row.codecRegistry()
                                        .codecFor(row.getType(name))
                                        .format(row.getObject(name)))
                        .collect(joining("|")))
                .toList();
    }
}
