package io.dateline.internal.mirror;

import static java.util.Objects.requireNonNull;

import io.dateline.CorruptDataException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.mirror.JournalTable.Entry;
import io.dateline.internal.mirror.JournalTable.Index;
import io.dateline.internal.mirror.JournalTable.Segment;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Change;
import io.dateline.migration.JournalDepth;
import io.dateline.migration.ParkedWrite;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes that the target is owed and marks of rows that may differ, kept in legacy. Each instance fills a segment of its own, which it lists before the
 * first entry and seals after the last. So every acknowledged entry can be found, whenever its writer dies.
 */
public final class Journal {
    static final int SEGMENT_ENTRIES = 500;

    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
    private static final Duration SEGMENT_LIFE = Duration.ofSeconds(30);
    private static final int SEGMENTS_WORTH_COUNTING = 8;

    private final Supplier<Table> table;
    private final JournalTable rows;
    private final Duration timeLimit;
    private final Clock clock;
    private @Nullable OpenSegment open;
    private volatile boolean hadEntries;

    private final class OpenSegment {
        final String id = clock.millis() + "-" + UUID.randomUUID();
        final Deadline closes = Deadline.in(SEGMENT_LIFE);
        final CompletableFuture<Void> listed = rows.listAsync(Index.PENDING, new Segment(id, null), deadline());
        final List<CompletableFuture<Void>> writes = new ArrayList<>();
        int size;
    }

    /** Takes the name under which the table's rows are kept in the control tables. */
    public Journal(Supplier<Table> table, String owner, StoreClient legacy, Duration timeLimit, Clock clock) {
        this.clock = clock;
        this.table = table;
        this.rows = new JournalTable(legacy, owner);
        this.timeLimit = timeLimit;
    }

    CompletableFuture<Void> append(Table written, List<Change> changes, Deadline deadline) {
        return appendBodies(
                changes.stream()
                        .map(change -> ChangeFormat.encode(written, change))
                        .toList(),
                deadline);
    }

    CompletableFuture<Void> mark(List<Mark> marks) {
        return appendBodies(marks.stream().map(ChangeFormat::encode).toList(), deadline());
    }

    Duration ageOf(Segment segment) {
        return Duration.between(segment.opened(), clock.instant());
    }

    public JournalDepth depth() {
        List<Segment> segments = rows.segments(Index.PENDING);
        long entries = 0;
        Instant oldest = null;
        for (Segment segment : segments) {
            Integer given = segment.entries();
            int count = given == null || segments.size() <= SEGMENTS_WORTH_COUNTING ? rows.count(segment.id()) : given;
            entries += count;
            if (oldest == null && count > 0) {
                oldest = segment.opened();
            }
        }
        long parked = rows.segments(Index.PARKED).stream()
                .mapToLong(segment -> requireNonNull(segment.entries()))
                .sum();
        hadEntries = entries > 0;
        return new JournalDepth(entries, parked, oldest);
    }

    /** The depth for a gate. It looks twice, since one look can miss an entry on its way back from being parked. */
    public JournalDepth certainDepth() {
        JournalDepth first = depth();
        return first.equals(JournalDepth.EMPTY) ? depth() : first;
    }

    public List<ParkedWrite> parked(int limit) {
        List<ParkedWrite> parked = new ArrayList<>();
        for (Segment segment : rows.segments(Index.PARKED)) {
            if (parked.size() < limit) {
                rows.entries(segment.id(), limit - parked.size())
                        .forEach(entry -> parked.add(describe(segment, entry)));
            }
        }
        return parked;
    }

    /** Runs {@code first} once the entries are chosen, if there are any, and before one of them is moved. */
    public long retryParked(Runnable first) {
        return clearParked(
                first,
                entries -> Futures.await(
                        appendBodies(entries.stream().map(Entry::body).toList(), deadline())));
    }

    /** Runs {@code first} as {@link #retryParked} does. */
    public long discardParked(Runnable first) {
        return clearParked(first, entries -> {});
    }

    /** Ends this instance's segment, and waits for that. */
    public void close() {
        Futures.await(seal());
    }

    JournalTable rows() {
        return rows;
    }

    /**
     * Whether this instance has no open segment, and its latest look found no entry. A gate's look counts too, since a write
     * to the journal can land after its writer has died or given up, and then no instance announces it.
     */
    synchronized boolean seemsEmpty() {
        return open == null && !hadEntries;
    }

    synchronized CompletableFuture<?> sealIfOld() {
        return open != null && open.closes.hasPassed() ? seal() : Futures.done();
    }

    /** Copies entries of a segment to the parked list. Two instances that park the same ones make one copy. */
    void park(Segment from, List<Entry> entries) {
        Segment parked = new Segment(from.id() + "-" + entries.get(0).id(), entries.size());
        Futures.await(rows.addAsync(parked.id(), entries, deadline()));
        Futures.await(rows.listAsync(Index.PARKED, parked, deadline()));
    }

    Deadline deadline() {
        return Deadline.in(timeLimit);
    }

    private CompletableFuture<Void> appendBodies(List<ByteBuffer> bodies, Deadline deadline) {
        return Futures.all(Lists.chunks(bodies, SEGMENT_ENTRIES).stream()
                .map(chunk -> appendToOneSegment(chunk, deadline))
                .toList());
    }

    private synchronized CompletableFuture<Void> appendToOneSegment(List<ByteBuffer> bodies, Deadline deadline) {
        if (open != null
                && (open.size + bodies.size() > SEGMENT_ENTRIES
                        || open.closes.hasPassed()
                        || open.listed.isCompletedExceptionally())) {
            seal();
        }
        OpenSegment segment = open == null ? new OpenSegment() : open;
        open = segment;
        List<Entry> entries = new ArrayList<>();
        for (ByteBuffer body : bodies) {
            entries.add(
                    new Entry(String.format(Locale.ROOT, "%03d", segment.size++), ChangeFormat.VERSION, body, null, 0));
        }
        CompletableFuture<Void> written =
                segment.listed.thenCompose(listed -> rows.addAsync(segment.id, entries, deadline));
        segment.writes.add(written);
        return written;
    }

    private synchronized CompletableFuture<?> seal() {
        OpenSegment segment = open;
        open = null;
        if (segment == null) {
            return Futures.done();
        }
        return Futures.all(segment.writes)
                .handle((done, alreadyReported) -> new Segment(segment.id, segment.size))
                .thenCompose(full -> rows.listAsync(Index.PENDING, full, deadline()))
                .whenComplete((done, error) -> {
                    if (error != null) {
                        LOG.debug(
                                "Table {}: a journal segment was not sealed. It is replayed all the same: {}",
                                table.get().name(),
                                error.toString());
                    }
                });
    }

    private long clearParked(Runnable first, Consumer<List<Entry>> beforeRemoval) {
        List<Segment> segments = rows.segments(Index.PARKED);
        if (!segments.isEmpty()) {
            first.run();
        }
        long cleared = 0;
        for (Segment segment : segments) {
            List<Entry> entries = rows.entries(segment.id(), SEGMENT_ENTRIES);
            beforeRemoval.accept(entries);
            rows.remove(segment.id(), entries, deadline());
            rows.unlist(Index.PARKED, segment, deadline());
            cleared += entries.size();
        }
        return cleared;
    }

    private ParkedWrite describe(Segment segment, Entry entry) {
        String reason = String.valueOf(entry.reason());
        try {
            JournalRecord held = ChangeFormat.decode(table.get(), entry.body());
            return new ParkedWrite(
                    table.get().describe(held.key()), Instant.EPOCH.plus(held.issuedAt(), ChronoUnit.MICROS), reason);
        } catch (CorruptDataException e) {
            return new ParkedWrite("(unreadable)", segment.opened(), reason);
        }
    }
}
