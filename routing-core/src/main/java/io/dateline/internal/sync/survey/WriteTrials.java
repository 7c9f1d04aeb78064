package io.dateline.internal.sync.survey;

import static io.dateline.internal.sync.survey.TrialLog.expect;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import io.dateline.DatelineException;
import io.dateline.Schema;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.sync.unit.Rewrites;
import io.dateline.internal.write.Batching;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.ConditionalWrite;
import io.dateline.internal.write.RowWrite;
import io.dateline.internal.write.StagedWrite;
import io.dateline.internal.write.Timestamps;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tries each kind of write on a scratch table, and reads back those whose effect a migration rests on. */
final class WriteTrials {

    private static final Duration TIME_LIMIT = Duration.ofSeconds(30);
    private static final int TTL = 3600;

    private final Table table;
    private final Side side;
    private final StoreClient store;
    private final MadeUpRows rows;
    private final ReadTrials reads;
    private final TrialLog log;
    private final RowKey key;

    /** The columns of a row, outside its key, that are one cell each. */
    private final List<Integer> cells;

    /** Whether rows can be written and read back, without which the effect of no other write can be told. */
    private boolean observable;

    WriteTrials(Side side, MadeUpRows rows, ReadTrials reads, TrialLog log) {
        this.table = side.tables().tables().get(0).logical();
        this.side = side;
        this.store = side.store();
        this.rows = rows;
        this.reads = reads;
        this.log = log;
        this.key = rows.key(0, 0);
        this.cells = columns(column ->
                isRegular(column) && !CqlValues.isMultiCell(table.column(column).type()));
    }

    /** Leaves rows in the table, to be read. */
    void tryInsertsAndUpdates() {
        log.attempt("an INSERT with a timestamp and a TTL", () -> {
            Change.Put put = rows.put(key, this::isRegular, true, TTL, now());
            copy(put);
            observable = canReadBack();
            if (observable) {
                StoredRow row = readBack();
                expect(row != null, "the row cannot be read afterwards");
                if (!cells.isEmpty()) {
                    Cell cell = cellOf(row, cells.get(0));
                    expect(
                            cell != null && cell.writeTime() == put.stamp().timestamp(),
                            "the cell has another write time");
                    expect(!requireNonNull(cell).expiry().isPermanent(), "the cell has no TTL");
                }
            }
        });
        log.attempt("an INSERT with unset values", () -> {
            copy(rows.put(key, column -> false, true, 0, now()));
            expect(
                    !observable || cells.isEmpty() || cellOf(readBack(), cells.get(0)) != null,
                    "an unset value cleared its cell");
        });
        log.attempt(
                "a write with an old timestamp",
                "Backfill keeps the write times of legacy's cells. Lift the target's limit on their age, such as the "
                        + "guardrail minimum_timestamp_fail_threshold.",
                () -> copy(rows.put(rows.key(1, 0), this::isRegular, true, 0, oldest())));
        if (!columns(this::isRegular).isEmpty()) {
            log.attempt("an UPDATE", () -> send(Batching.PARTITION, rows.put(key, this::isRegular, false, 0, now())));
        }
        if (!columns(column -> !isRegular(column)).isEmpty()) {
            log.attempt(
                    "a write of static columns",
                    () -> copy(rows.put(key.partition().asRowKey(), column -> !isRegular(column), false, 0, now())));
        }
        if (table.keySize() > table.partitionSize()) {
            log.attempt(
                    "sync's writes of many rows of a partition",
                    () -> copy(rows.keys(0).stream().map(this::insert).toArray(Change[]::new)));
        }
        log.attempt(
                "a logged batch", TrialLog.IF_SENT, () -> send(Batching.LOGGED, insert(key), insert(rows.key(1, 0))));
        columns(column -> CqlValues.isMultiCell(table.column(column).type())).forEach(this::tryElements);
        log.attempt("a conditional write", TrialLog.IF_SENT, () -> {
            RowWrite row = new RowWrite(List.of(insert(rows.key(2, 0))), new BitSet(), List.of());
            Futures.await(ConditionalWrite.decideAlone(
                    table,
                    side,
                    row,
                    RequestOptions.DEFAULT.withSerialConsistency(
                            store.capabilities().serial()),
                    Deadline.in(TIME_LIMIT)));
        });
    }

    void tryDeletes() {
        tryDelete("a DELETE of a row", KeyRange.of(key.clustering()));
        if (table.keySize() > table.partitionSize()) {
            KeyRange.Bound first = new KeyRange.Bound(key.clustering().get(0), true);
            tryDelete("a DELETE of a range of rows", new KeyRange(Clustering.NONE, first, first));
            tryDelete("a DELETE of a partition", KeyRange.ALL);
        }
    }

    private void tryDelete(String kind, KeyRange range) {
        log.attempt(kind, () -> {
            if (observable) {
                copy(insert(key));
            }
            copy(Change.Delete.of(table, key.partition(), range, now()));
            expect(!observable || readBack() == null, "the row is still there");
        });
    }

    private void tryElements(int column) {
        DataType type = table.column(column).type();
        String name = table.column(column).name();
        ByteBuffer value = rows.value(column, 1);
        log.attempt("sync's writes of the elements of " + name, () -> {
            copy(edit(column, Change.Edit.Operation.CLEAR, null, null));
            copy(edit(column, Change.Edit.Operation.ADD, null, value));
        });
        log.attempt("changes to single elements of " + name, TrialLog.IF_SENT, () -> {
            List<@Nullable ByteBuffer> parts = CqlValues.split(type, value);
            if (type instanceof ListType) {
                copy(edit(column, Change.Edit.Operation.PREPEND, null, value));
            }
            if (type instanceof MapType) {
                copy(edit(column, Change.Edit.Operation.PUT, parts.get(0), parts.get(1)));
            } else if (!(type instanceof SetType)) {
                copy(edit(column, Change.Edit.Operation.PUT, CqlValues.integer(0), parts.get(0)));
            }
            if (type instanceof ListType || type instanceof SetType) {
                copy(edit(column, Change.Edit.Operation.REMOVE, null, value));
            }
        });
    }

    private Change edit(
            int column, Change.Edit.Operation operation, @Nullable ByteBuffer selector, @Nullable ByteBuffer value) {
        RowKey row = isRegular(column) ? key : key.partition().asRowKey();
        return new Change.Edit(
                row, TimeRange.at(table.timeOf(row)), column, operation, selector, value, TTL, false, now());
    }

    private Change insert(RowKey row) {
        return rows.put(row, this::isRegular, true, 0, now());
    }

    /** As sync writes. */
    private void copy(Change... changes) {
        send(Batching.BULK, RequestOptions.of(store.capabilities().quorum(), null), changes);
    }

    /** As the application writes. */
    private void send(Batching batching, Change... changes) {
        send(batching, RequestOptions.DEFAULT, changes);
    }

    private void send(Batching batching, RequestOptions options, Change... changes) {
        Futures.await(new StagedWrite(table, side, List.of(changes), batching).send(options, Deadline.in(TIME_LIMIT)));
    }

    /** A refusal of the read is no fault of the write's, and the trial of that read reports it. */
    private boolean canReadBack() {
        try {
            readBack();
            return true;
        } catch (DatelineException e) {
            log.skip("Whether writes have their effect", "rows cannot be read back");
            return false;
        }
    }

    private @Nullable StoredRow readBack() {
        return reads.lookUp(List.of(key)).get(0);
    }

    private @Nullable Cell cellOf(@Nullable StoredRow row, int column) {
        return row == null ? null : row.cells().get(column - table.keySize());
    }

    private List<Integer> columns(IntPredicate wanted) {
        return IntStream.range(table.keySize(), Math.min(table.size(), table.keySize() + MadeUpRows.MANY))
                .filter(wanted)
                .boxed()
                .toList();
    }

    private boolean isRegular(int column) {
        return table.column(column).kind() == Schema.Kind.REGULAR;
    }

    private static Change.Stamp now() {
        long now = Timestamps.reserve(1);
        return new Change.Stamp(now, now);
    }

    private Change.Stamp oldest() {
        long now = Timestamps.now();
        return new Change.Stamp(Rewrites.oldestTime(store.capabilities(), now), now);
    }
}
