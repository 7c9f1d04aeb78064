package io.dateline.internal.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.store.BatchRequest;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.StoredJson;
import io.dateline.internal.sync.unit.Digests;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Counts;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * The finished units of one pass, shared by every process. A head row names the pass's current run, and the run's
 * partition has a row for each unit. Deleting the head ends the run, and the rest expires.
 */
public final class Ledger {
    static final String TABLE = ControlTables.LEDGER;
    private static final int FORMAT = 1;
    private static final String HEAD = "head";
    private static final String DIGESTS = "/digests";
    private static final Duration KEPT = Duration.ofDays(90);
    private static final Duration TIME_LIMIT = Duration.ofSeconds(10);

    private final StoreClient store;
    private final String tableCql;
    private final String pass;
    private final String run;

    /** A run, and the version of the routes and the millisecond at which it began. A stored format. */
    record Head(String run, long routes, long at) {}

    /**
     * Joins the pass's unfinished run, or begins one. The table must exist.
     *
     * @param pass equal for passes that do the same to the same rows
     * @param stillHolds whether the work of an earlier run still counts
     */
    Ledger(StoreClient store, String pass, long routesVersion, long now, Predicate<Head> stillHolds) {
        this.store = store;
        this.tableCql = Ddl.qualified(store.keyspace(), TABLE);
        this.pass = pass;
        Head head = read(pass, Head.class).get(HEAD);
        if (head == null || !stillHolds.test(head)) {
            head = new Head(UUID.randomUUID().toString(), routesVersion, now);
            write(pass, HEAD, head);
        }
        this.run = head.run();
    }

    /** The counts of each finished unit that left out these {@linkplain Unit#proven groups}, by its {@linkplain Unit#id id}. */
    Map<String, Counts> finished(Set<Integer> proven) {
        return read(leavingOut(proven), Counts.class);
    }

    /** The same of the units of {@link Task#DIGEST}. */
    Map<String, DigestTotals.Entry> digests() {
        return read(run + DIGESTS, DigestTotals.Entry.class);
    }

    /** Notes a unit, unless a resumed run would have to repeat it. */
    void record(UnitResult result) {
        Digests digests = result.digests();
        if (digests != null) {
            write(
                    run + DIGESTS,
                    result.unit().id(),
                    new DigestTotals.Entry(result.counts().scanned(), digests));
        } else if (result.isFinal()) {
            write(leavingOut(result.unit().proven()), result.unit().id(), result.counts());
        }
    }

    /** Ends the run, so that the next begins afresh. */
    public void finish() {
        execute(
                "DELETE FROM " + tableCql + " USING TIMESTAMP ? WHERE name = ? AND entry = ?",
                Timestamps.reserve(1),
                pass,
                HEAD);
    }

    private String leavingOut(Set<Integer> proven) {
        return proven.isEmpty()
                ? run
                : run + "/"
                        + UUID.nameUUIDFromBytes(
                                new TreeSet<>(proven).toString().getBytes(UTF_8));
    }

    private <T> Map<String, T> read(String name, Class<T> type) {
        Map<String, T> entries = new HashMap<>();
        for (Row row : execute("SELECT entry, format, body FROM " + tableCql + " WHERE name = ?", name)) {
            if (row.getInt(1) > FORMAT) {
                throw new ConfigurationException(
                        "'%s' in %s has format %d, but this release reads up to %d. Upgrade Dateline."
                                .formatted(name, TABLE, row.getInt(1), FORMAT));
            }
            try {
                entries.put(row.getString(0), StoredJson.read(row.getString(2), type));
            } catch (IOException e) {
                throw new CorruptDataException(
                        "'%s' in %s cannot be read. Delete it to start afresh.".formatted(name, TABLE), e);
            }
        }
        return entries;
    }

    /** The statement is prepared, since a pass sends it for each of its units. */
    private void write(String name, String entry, Object body) {
        BatchRequest insert = new BatchRequest(BatchType.UNLOGGED);
        insert.add(
                "INSERT INTO " + tableCql
                        + " (name, entry, format, body) VALUES (?, ?, ?, ?) USING TIMESTAMP ? AND TTL ?",
                List.of(
                        UTF_8.encode(name),
                        UTF_8.encode(entry),
                        CqlValues.integer(FORMAT),
                        UTF_8.encode(StoredJson.write(body)),
                        CqlValues.bigint(Timestamps.reserve(1)),
                        CqlValues.integer(Math.toIntExact(KEPT.toSeconds()))),
                true);
        RequestOptions options = RequestOptions.of(store.capabilities().quorum(), TIME_LIMIT);
        Futures.await(store.background().execute(TABLE, () -> insert.bind(store, options), Deadline.in(TIME_LIMIT)));
    }

    private List<Row> execute(String cql, Object... values) {
        return Futures.await(
                store.control(TABLE, store.controlStatement(cql, values).setIdempotent(true)));
    }
}
