package io.dateline.internal.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.store.BatchRequest;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Timestamps;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One logical table's partitions of the journal's table. Entries lie in small segments, so that no read meets many
 * tombstones, and two index partitions list the segments. All methods but the asynchronous ones block.
 */
public final class JournalTable {
    public static final String NAME = "dateline_journal";

    private static final int BATCH_BYTES = 64 << 10;
    private static final int REQUESTS_AT_ONCE = 16;

    private final StoreClient store;
    private final String owner;
    private final String cql;

    /** The lists of segments. */
    enum Index {
        PENDING,
        PARKED
    }

    /**
     * A segment as an index lists it.
     *
     * @param id begins with the millisecond at which it was opened, in 13 digits
     * @param entries how many it was given; null while it may be given more
     */
    record Segment(String id, @Nullable Integer entries) {
        Instant opened() {
            return Instant.ofEpochMilli(Long.parseLong(id.substring(0, 13)));
        }
    }

    /** A stored change, with the reason why it is parked if it is. */
    record Entry(
            String id,
            int format,
            ByteBuffer body,
            @Nullable String reason,
            long writeTime) {}

    JournalTable(StoreClient store, String owner) {
        this.store = store;
        this.owner = owner;
        this.cql = Ddl.qualified(store.keyspace(), NAME);
    }

    /** A short gc_grace_seconds keeps the indexes quick. A row that comes back is only replayed again. */
    public static String createCql(String keyspace) {
        return "CREATE TABLE IF NOT EXISTS " + Ddl.qualified(keyspace, NAME)
                + " (name text, segment text, id text, format int, body blob, reason text, size int,"
                + " PRIMARY KEY ((name, segment), id)) WITH comment = 'dateline' AND gc_grace_seconds = 10800";
    }

    List<Segment> segments(Index index) {
        return survey("id, size", index.name()).stream()
                .map(row -> new Segment(requireNonNull(row.getString(0)), row.isNull(1) ? null : row.getInt(1)))
                .toList();
    }

    int count(String segment) {
        return survey("id", segment).size();
    }

    List<Entry> entries(String segment, int limit) {
        return entriesAfter(segment, "", limit);
    }

    List<Entry> entriesAfter(String segment, String id, int limit) {
        SimpleStatement select =
                select("id, format, body, reason, writetime(body)", segment, " AND id > ? LIMIT " + limit, id);
        return Futures.await(store.control(NAME, select)).stream()
                .map(row -> new Entry(
                        requireNonNull(row.getString(0)),
                        row.getInt(1),
                        requireNonNull(row.getByteBuffer(2)),
                        row.getString(3),
                        row.getLong(4)))
                .toList();
    }

    CompletableFuture<Void> listAsync(Index index, Segment segment, Deadline deadline) {
        Integer entries = segment.entries();
        List<@Nullable ByteBuffer> values = key(index.name(), segment.id());
        values.add(entries == null ? StoreClient.UNSET : CqlValues.integer(entries));
        return write(
                "INSERT INTO " + cql + " (name, segment, id, size) VALUES (?, ?, ?, ?)", List.of(values), deadline);
    }

    CompletableFuture<Void> addAsync(String segment, List<Entry> entries, Deadline deadline) {
        List<List<@Nullable ByteBuffer>> rows = new ArrayList<>();
        for (Entry entry : entries) {
            List<@Nullable ByteBuffer> values = key(segment, entry.id());
            values.add(CqlValues.integer(entry.format()));
            values.add(entry.body());
            values.add(entry.reason() == null ? StoreClient.UNSET : UTF_8.encode(entry.reason()));
            rows.add(values);
        }
        return write(
                "INSERT INTO " + cql + " (name, segment, id, format, body, reason) VALUES (?, ?, ?, ?, ?, ?)",
                rows,
                deadline);
    }

    /** Deletes entries, even those written by a clock that is ahead of this one. */
    void remove(String segment, List<Entry> entries, Deadline deadline) {
        List<List<@Nullable ByteBuffer>> rows = new ArrayList<>();
        for (Entry entry : entries) {
            List<@Nullable ByteBuffer> values = key(segment, entry.id());
            values.add(0, CqlValues.bigint(Math.max(entry.writeTime(), Timestamps.now())));
            rows.add(values);
        }
        Futures.await(write(
                "DELETE FROM " + cql + " USING TIMESTAMP ? WHERE name = ? AND segment = ? AND id = ?", rows, deadline));
    }

    void unlist(Index index, Segment segment, Deadline deadline) {
        Futures.await(write(
                "DELETE FROM " + cql + " WHERE name = ? AND segment = ? AND id = ?",
                List.of(key(index.name(), segment.id())),
                deadline));
    }

    /** A status can be had without a quorum. Gates and replays first make reads of their own that need one. */
    private List<Row> survey(String columns, String segment) {
        return Futures.await(store.controlEvenLocally(NAME, select(columns, segment, "")));
    }

    private SimpleStatement select(String columns, String segment, String suffix, String... more) {
        String select = "SELECT " + columns + " FROM " + cql + " WHERE name = ? AND segment = ?" + suffix;
        return store.controlStatement(
                        select,
                        Lists.concat(List.of(owner, segment), List.of(more)).toArray())
                .setIdempotent(true);
    }

    private List<@Nullable ByteBuffer> key(String segment, String id) {
        return new ArrayList<>(List.of(UTF_8.encode(owner), UTF_8.encode(segment), UTF_8.encode(id)));
    }

    /** Runs a statement for rows of one partition, in small batches. */
    private CompletableFuture<Void> write(String statement, List<List<@Nullable ByteBuffer>> rows, Deadline deadline) {
        long largest = rows.stream().mapToLong(row -> CqlValues.size(row)).max().orElse(1);
        int perBatch = (int) Math.max(1, Math.min(store.capabilities().batchRows(), BATCH_BYTES / largest));
        return Futures.forEach(
                Lists.chunks(rows, perBatch),
                REQUESTS_AT_ONCE,
                batch -> store.execute(NAME, () -> bind(statement, batch), deadline));
    }

    private CompletableFuture<Statement<?>> bind(String statement, List<List<@Nullable ByteBuffer>> rows) {
        BatchRequest batch = new BatchRequest(BatchType.UNLOGGED);
        rows.forEach(values -> batch.add(statement, values, true));
        return batch.bind(store, RequestOptions.of(store.capabilities().quorum(), null));
    }
}
