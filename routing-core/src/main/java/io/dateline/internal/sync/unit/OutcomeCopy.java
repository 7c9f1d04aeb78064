package io.dateline.internal.sync.unit;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Backoff;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.CqlRows;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.Expiry;
import io.dateline.internal.sync.rows.Lifetimes;
import io.dateline.internal.sync.rows.RowSizes;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Outcome;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Lifetime;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Copies an {@link Outcome} with the comparison and the repair that a job uses. Cells keep the write time that their source
 * gave them. A removal has none, and nor has a whole collection, so those get a time from just before the source was read.
 * That is later than the outcome, and earlier than any write that the read does not show.
 *
 * <p>Each round reads the copy before the source, and the last one finds that the copy has what the one before it wrote.
 */
final class OutcomeCopy {
    /** The time that is taken for each round is itself the safe one. */
    private static final Timing NO_GRACE = new Timing(Duration.ZERO, Duration.ZERO);

    private static final Backoff BETWEEN_ROUNDS = new Backoff(Duration.ofMillis(2), Duration.ofMillis(200));
    private static final Cell UNSEEN = new Cell(ByteBuffer.allocate(0), Cell.UNKNOWN, Expiry.NEVER);

    private final Table table;
    private final Outcome outcome;
    private final Supplier<Lifetime> stated;
    private final Deadline deadline;
    private final Side source;
    private final Side other;
    private final Destination destination;
    private final int keyPosition;
    private final Map<RowKey, Row> rows = new LinkedHashMap<>();
    private boolean exact = true;

    /** Cells are known by position, as in a {@link RowPair}. */
    private static final class Row {
        /** These are written whatever the copy has, since an older copy of them may be on its way. */
        final BitSet forced = new BitSet();

        final BitSet compared = new BitSet();

        /** What the last round read, if it wrote anything. */
        @Nullable
        RowPair repaired;
    }

    OutcomeCopy(Catalogs catalogs, Table table, Outcome outcome, Supplier<Lifetime> stated, Deadline deadline) {
        TimeRange times = Change.span(outcome.changes());
        this.table = table;
        this.outcome = outcome;
        this.stated = stated;
        this.deadline = deadline;
        this.source = Futures.await(catalogs.side(outcome.source(), table, times));
        this.other = Futures.await(catalogs.side(outcome.source().other(), table, times));
        this.destination = new Destination(table, other);
        this.keyPosition = table.size() - table.keySize();
    }

    /** Blocks, and gives what {@link Mender#copy} does. */
    boolean run() {
        outcome.changes().forEach(this::note);
        long floor = Math.max(source.tables().floor(), other.tables().floor());
        rows.keySet().removeIf(key -> table.timeOf(key) < floor);
        for (int round = 0; !rows.isEmpty(); round++) {
            if (deadline.hasPassed()) {
                throw new StoreException(
                        "Table %s: the stores did not come to agree on a row in time.".formatted(table.name()),
                        new TimeoutException());
            } else if (round > 1) {
                Futures.pause(BETWEEN_ROUNDS.jittered(round - 2));
            }
            CompletableFuture<Long> clock = round == 0 ? time() : null;
            Map<RowKey, @Nullable StoredRow> copies =
                    read(other, other.store().capabilities().quorum());
            rows.entrySet().removeIf(row -> hasArrived(row.getValue(), copies.get(row.getKey())));
            if (!rows.isEmpty()) {
                repair(copies, Futures.await(clock == null ? time() : clock));
            }
        }
        return exact;
    }

    private void note(Change change) {
        if (change instanceof Change.Delete delete) {
            BitSet every = new BitSet();
            every.set(0, table.size());
            if (delete.range().isRow(table)) {
                note(delete.partition().row(delete.range().prefix()), every, true);
            } else {
                // A row of the range may yet be on its way to the copy.
                exact = false;
                note(delete.key(), every, false);
                destination.forEachKey(
                        delete.partition(),
                        delete.range(),
                        delete.times(),
                        keys -> keys.forEach(key -> note(key, every, true)));
            }
            return;
        }
        BitSet columns = new BitSet();
        if (change instanceof Change.Put put) {
            IntStream.range(0, keyPosition)
                    .filter(i -> !StoreClient.isUnset(put.cells().get(i)))
                    .forEach(i -> columns.set(table.keySize() + i));
        } else {
            columns.set(((Change.Edit) change).column());
        }
        note(change.key(), columns, change instanceof Change.Put put && put.insert());
    }

    /** Static columns are a row of their own. */
    private void note(RowKey key, BitSet written, boolean withKey) {
        for (int column = table.keySize(); column < table.size(); column++) {
            boolean isStatic = table.column(column).kind() == Schema.Kind.STATIC;
            if ((written.get(column) || outcome.tested().get(column)) && (isStatic || key.isRow(table))) {
                note(isStatic ? key.partition().asRowKey() : key, column - table.keySize(), written.get(column));
            }
        }
        if (key.isRow(table)
                && (withKey || rows.containsKey(key) || !outcome.tested().isEmpty())) {
            note(key, keyPosition, withKey);
        }
    }

    private void note(RowKey key, int position, boolean written) {
        Row row = rows.computeIfAbsent(key, absent -> new Row());
        row.compared.set(position);
        if (written && outcome.applied()) {
            row.forced.set(position);
        }
    }

    /** Whether the copy shows what the last round wrote, or what a later write has copied since. */
    private boolean hasArrived(Row row, @Nullable StoredRow copy) {
        RowPair last = row.repaired;
        if (last == null) {
            return false;
        }
        RowPair now = new RowPair(table, NO_GRACE, outcome.source(), last.original(), copy, last.readAt());
        BitSet open = differing(now, row);
        open.stream().forEach(position -> {
            Cell held = now.copiedCell(position);
            Cell before = last.copiedCell(position);
            if (held != null
                    && held.writeTime() > last.readAt()
                    && (before == null || held.writeTime() > before.writeTime())) {
                open.clear(position);
            }
        });
        return open.isEmpty();
    }

    private void repair(Map<RowKey, @Nullable StoredRow> copies, long time) {
        Map<RowKey, @Nullable StoredRow> originals = read(
                source,
                Objects.requireNonNullElse(
                        outcome.serial(), source.store().capabilities().quorum()));
        Function<RowKey, RowPair> pairOf =
                key -> new RowPair(table, NO_GRACE, outcome.source(), originals.get(key), copies.get(key), time);
        rows.entrySet()
                .removeIf(row -> row.getValue().forced.isEmpty()
                        && differing(pairOf.apply(row.getKey()), row.getValue()).isEmpty());
        originals.keySet().retainAll(rows.keySet());
        if (originals.values().stream().anyMatch(Lifetimes::isOpen)) {
            Iterator<@Nullable StoredRow> resolved = new Lifetimes(
                            table, source, stated, NO_GRACE.expiryToleranceSeconds())
                    .resolve(new ArrayList<>(originals.values()))
                    .iterator();
            originals.replaceAll((key, open) -> resolved.next());
        }
        List<Change> changes = new ArrayList<>();
        rows.forEach((key, row) -> rewrite(key, row, pairOf.apply(key), changes));
        exact &= changes.stream().noneMatch(change -> change.stamp().timestamp() == time);
        destination.write(changes, deadline).values().stream().findFirst().ifPresent(refusal -> {
            throw new InvalidRequestException(refusal);
        });
    }

    private void rewrite(RowKey key, Row row, RowPair pair, List<Change> changes) {
        StoredRow original = pair.original();
        if (original != null && (original.damage() != null || original.has(Expiry.Basis.UNKNOWN))) {
            String reason = Objects.requireNonNullElse(
                    original.damage(),
                    Obstacle.unknownLifetime(outcome.source()).detail());
            throw new InvalidRequestException(
                    table.name(), "row %s cannot be copied. %s".formatted(table.describe(key), reason));
        } else if (original != null && original.has(Expiry.Basis.UNSTEADY)) {
            row.repaired = null;
            return;
        }
        BitSet positions = differing(pair, row);
        positions.or(row.forced);
        new Rewrites(table, destination)
                .repair(withForcedCells(key, row, pair), positions, row.repaired != null, changes);
        row.forced.clear();
        row.repaired = pair;
    }

    /**
     * The pair as if the copy had some older value wherever one must be replaced. A new row that no earlier removal can
     * hide is written as a backfill would write it.
     */
    private RowPair withForcedCells(RowKey key, Row row, RowPair pair) {
        StoredRow original = pair.original();
        if (pair.copy() == null && original != null && original.keyExpiry() == null && row.forced.get(keyPosition)) {
            return pair;
        }
        List<@Nullable Cell> cells = new ArrayList<>();
        for (int position = 0; position < keyPosition; position++) {
            Cell held = pair.copiedCell(position);
            Cell wanted = pair.originalCell(position);
            boolean newer = held != null && wanted != null && held.writeTime() > wanted.writeTime();
            cells.add(row.forced.get(position) && !newer ? UNSEEN : held);
        }
        return new RowPair(
                table,
                NO_GRACE,
                outcome.source(),
                original,
                new StoredRow(key, cells, Expiry.NEVER, null, null),
                pair.readAt());
    }

    /** The copy's lifetimes are not looked for, so a position that differs only in what is unknown counts as equal. */
    private static BitSet differing(RowPair pair, Row row) {
        BitSet differing = pair.differing();
        differing.and(row.compared);
        return pair.withKnownProblem(differing);
    }

    private Map<RowKey, @Nullable StoredRow> read(Side side, ConsistencyLevel level) {
        List<RowKey> keys = List.copyOf(rows.keySet());
        Iterator<@Nullable StoredRow> found = new CqlRows(table, side, level, new RowSizes())
                .lookUp(keys, RowSource.Detail.CELLS)
                .iterator();
        Map<RowKey, @Nullable StoredRow> byKey = new LinkedHashMap<>();
        keys.forEach(key -> byKey.put(key, found.next()));
        return byKey;
    }

    /**
     * A time that has passed, by the clock that stamps such writes. A node stamps conditional ones in milliseconds, with a
     * small count added. The last digits are drawn by chance, since a list that is written twice at one time doubles.
     */
    private CompletableFuture<Long> time() {
        if (outcome.serial() == null) {
            long reserved = Timestamps.reserve(1);
            return Timestamps.passed(reserved).thenApply(passed -> reserved);
        }
        return source.store()
                .clockMillis()
                .thenCompose(millis -> Futures.after(Duration.ofMillis(1))
                        .thenApply(passed ->
                                millis * 1000 + ThreadLocalRandom.current().nextInt(500, 1000)));
    }
}
