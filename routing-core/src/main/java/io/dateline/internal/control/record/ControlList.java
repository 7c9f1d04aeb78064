package io.dateline.internal.control.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Compression;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.StoredJson;
import io.dateline.internal.write.Timestamps;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One partition of {@value ControlTables#LISTS}, whose items have an id and the columns body, beat and data. Without a
 * {@linkplain #at level of its own} it is read and written at quorum, or in the local datacenter while another is down.
 * Methods block.
 */
public final class ControlList {
    static final int FORMAT = 1;

    private static final int PART_BYTES = 256 << 10;
    private static final String WHERE = " WHERE name = ? AND list = ?";

    private final ControlTables tables;
    private final StoreClient store;
    private final String owner;
    private final String name;
    private final String cql;
    private final @Nullable UnaryOperator<SimpleStatement> options;

    ControlList(ControlTables tables, String owner, String name) {
        this(tables, owner, name, null);
    }

    private ControlList(
            ControlTables tables, String owner, String name, @Nullable UnaryOperator<SimpleStatement> options) {
        this.tables = tables;
        this.store = tables.store();
        this.owner = owner;
        this.name = name;
        this.cql = Ddl.qualified(store.keyspace(), ControlTables.LISTS);
        this.options = options;
    }

    public ControlList at(ConsistencyLevel level) {
        return new ControlList(tables, owner, name, statement -> statement.setConsistencyLevel(level));
    }

    public ControlList at(ConsistencyLevel level, Duration timeout) {
        return new ControlList(
                tables,
                owner,
                name,
                statement -> statement.setConsistencyLevel(level).setTimeout(timeout));
    }

    /** Each item's id, and these selectors. */
    public List<Row> select(String selectors) {
        return select(selectors, Integer.MAX_VALUE);
    }

    /** The bodies of the first items, by id. */
    public <T> Map<String, T> bodies(Class<T> type, int limit) {
        Map<String, T> bodies = new LinkedHashMap<>();
        select("body", limit).forEach(row -> bodies.put(idOf(row), parse(row.getString("body"), type)));
        return bodies;
    }

    public <T> Map<String, T> bodies(Class<T> type) {
        return bodies(type, Integer.MAX_VALUE);
    }

    /** Sets one column of an item to the JSON of a value, for a time; for good if that is zero. */
    public void put(String id, String column, Object value, Duration life) {
        write(id, column, StoredJson.write(value), life);
    }

    public void delete(String id) {
        run("DELETE FROM " + cql + WHERE + " AND id = ?", owner, name, id);
    }

    /** Deletes an item that was written at this timestamp or before, by a clock that may be ahead of this one. */
    public void delete(String id, long written) {
        run(
                "DELETE FROM " + cql + " USING TIMESTAMP ?" + WHERE + " AND id = ?",
                Math.max(written, Timestamps.reserve(1)),
                owner,
                name,
                id);
    }

    public void clear() {
        run("DELETE FROM " + cql + WHERE, owner, name);
    }

    /** Fills the list with one value that may be too large for a cell, and gives the number of its parts. */
    public int putWhole(Object value, Duration life) {
        ByteBuffer bytes = Compression.compress(UTF_8.encode(StoredJson.write(value)));
        int parts = (bytes.remaining() - 1) / PART_BYTES + 1;
        for (int i = 0; i < parts; i++) {
            ByteBuffer part = bytes.slice(i * PART_BYTES, Math.min(PART_BYTES, bytes.remaining() - i * PART_BYTES));
            write(String.format(Locale.ROOT, "%05d", i), "data", part, life);
        }
        return parts;
    }

    /** What {@link #putWhole} stored; empty once it has gone. */
    public <T> Optional<T> whole(Class<T> type) {
        List<Row> rows = select("data");
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        ByteBuffer whole = ByteBuffer.allocate(rows.size() * PART_BYTES);
        rows.forEach(row -> whole.put(requireNonNull(row.getByteBuffer("data"))));
        try {
            return Optional.of(parse(CqlValues.text(Compression.expand(whole.flip(), Integer.MAX_VALUE)), type));
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    public static String idOf(Row item) {
        return requireNonNull(item.getString("id"));
    }

    public <T> T parse(@Nullable String json, Class<T> type) {
        try {
            return StoredJson.read(json, type);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    CorruptDataException unreadable(@Nullable Exception cause) {
        return new CorruptDataException(
                "A row of the list '%s' of '%s' in %s table %s.%s is missing or cannot be read"
                        .formatted(name, owner, store.role(), store.keyspace(), ControlTables.LISTS),
                cause);
    }

    private List<Row> select(String selectors, int limit) {
        if (!tables.exist()) {
            return List.of();
        }
        List<Row> rows =
                run("SELECT id, format, " + selectors + " FROM " + cql + WHERE + " LIMIT " + limit, owner, name);
        for (Row row : rows) {
            if (row.getInt("format") > FORMAT) {
                throw new ConfigurationException(
                        "%s has a row of format %d for '%s', but this release reads up to %d. Upgrade Dateline."
                                .formatted(ControlTables.LISTS, row.getInt("format"), owner, FORMAT));
            }
        }
        return rows;
    }

    private void write(String id, String column, Object value, Duration life) {
        run(
                "UPDATE " + cql + " USING TTL ? SET format = ?, " + column + " = ?" + WHERE + " AND id = ?",
                Math.toIntExact(life.plusMillis(999).toSeconds()),
                FORMAT,
                value,
                owner,
                name,
                id);
    }

    private List<Row> run(String text, Object... values) {
        SimpleStatement statement = store.controlStatement(text, values).setIdempotent(true);
        return Futures.await(
                options == null
                        ? store.controlEvenLocally(ControlTables.LISTS, statement)
                        : store.control(ControlTables.LISTS, options.apply(statement)));
    }
}
