package io.dateline.internal.mirror;

import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.mirror.JournalTable.Entry;
import io.dateline.internal.mirror.JournalTable.Index;
import io.dateline.internal.mirror.JournalTable.Segment;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.Deadline;
import io.dateline.internal.store.Futures;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import io.dateline.migration.JournalDepth;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Empties the journal into the target. Any number of instances may do so at once, since a repeat changes nothing. */
public final class Replayer {
    private static final int PAGE = 100;
    private static final Duration PASS = Duration.ofSeconds(5);
    /** Far longer than a segment is open, so that no clock is wrong by this much. */
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(15);

    private final Supplier<Table> present;
    private final Journal journal;
    private final JournalTable rows;
    private final Courier courier;
    private final RouteSource routes;
    private final AtomicLong replayed = new AtomicLong();
    private final AtomicLong discarded = new AtomicLong();
    private volatile JournalDepth lastDepth = JournalDepth.EMPTY;

    public Replayer(Supplier<Table> present, Journal journal, Courier courier, RouteSource routes) {
        this.present = present;
        this.journal = journal;
        this.rows = journal.rows();
        this.courier = courier;
        this.routes = routes;
    }

    /** Measures the journal, and remembers the result. */
    public JournalDepth survey() {
        JournalDepth depth = journal.depth();
        lastDepth = depth;
        return depth;
    }

    /** Whether this instance knows of no entry. */
    public boolean isIdle() {
        return lastDepth.entries() == 0 && !journal.hasOpenSegment();
    }

    /**
     * Replays for a few seconds at most.
     *
     * @param oldest the age past which an entry is discarded, since it could undo a delete whose tombstone has gone
     * @param beforeLoss run before any is
     * @return whether there was time for every segment
     */
    public boolean replay(Duration oldest, Runnable beforeLoss) {
        journal.sealIfOld();
        Deadline end = Deadline.in(PASS);
        List<Segment> segments = new ArrayList<>(rows.segments(Index.PENDING));
        Collections.shuffle(segments);
        for (Segment segment : segments) {
            if (end.hasPassed()) {
                return false;
            }
            int found;
            do {
                found = replayPage(segment, oldest, beforeLoss);
            } while (found == PAGE);
            if (segment.entries() != null
                    || segment.opened().plus(ABANDONED_AFTER).isBefore(Instant.now())) {
                rows.unlist(Index.PENDING, segment, journal.deadline());
            }
        }
        return true;
    }

    long replayed() {
        return replayed.get();
    }

    long discarded() {
        return discarded.get();
    }

    JournalDepth lastDepth() {
        return lastDepth;
    }

    private int replayPage(Segment segment, Duration oldest, Runnable beforeLoss) {
        Deadline deadline = journal.deadline();
        List<Entry> entries = rows.entries(segment.id(), PAGE);
        // Taken after the entries, so that rows in LEGACY here have been rolled back since they were written.
        Routes current = routes.current();
        Table table = present.get();
        long cutoff = Timestamps.now() - TimeUnit.MILLISECONDS.toMicros(oldest.toMillis());
        List<Change> changes = new ArrayList<>();
        List<Entry> sources = new ArrayList<>();
        Map<String, Entry> parked = new TreeMap<>();
        int tooOld = 0;
        for (Entry entry : entries) {
            if (entry.format() > ChangeFormat.VERSION) {
                throw new ConfigurationException(
                        table.name(),
                        "the journal has an entry of format %d, but this release reads up to %d. Upgrade Dateline."
                                .formatted(entry.format(), ChangeFormat.VERSION));
            }
            try {
                for (Change change : stillRouted(ChangeFormat.decode(table, entry.body()), current)) {
                    if (change.timestamp() < cutoff) {
                        tooOld++;
                    } else {
                        changes.add(change);
                        sources.add(entry);
                    }
                }
            } catch (CorruptDataException e) {
                parked.put(entry.id(), refused(entry, String.valueOf(e.getMessage())));
            }
        }
        if (tooOld > 0) {
            beforeLoss.run();
        }
        Map<Integer, String> refusals = changes.isEmpty() ? Map.of() : deliver(table, changes, deadline);
        refusals.forEach((i, reason) -> parked.put(sources.get(i).id(), refused(sources.get(i), reason)));
        if (!parked.isEmpty()) {
            journal.park(segment, List.copyOf(parked.values()));
        }
        rows.remove(segment.id(), entries, journal.deadline());
        replayed.addAndGet(changes.size() - refusals.size());
        discarded.addAndGet(tooOld);
        return entries.size();
    }

    /** What is left of a change once the rows that are back in LEGACY are left out. */
    private List<Change> stillRouted(Change change, Routes current) {
        return current
                .of(present.get(), change.key().subList(0, present.get().partitionSize()))
                .during(change.times())
                .stream()
                .filter(segment -> segment.phase() != Phase.LEGACY)
                .map(segment -> change instanceof Change.Delete delete
                        ? new Change.Delete(delete.key(), delete.range(), segment.times(), delete.timestamp())
                        : change)
                .toList();
    }

    /** If the server itself calls a request invalid, halves the changes until it is known which. */
    private Map<Integer, String> deliver(Table table, List<Change> changes, Deadline deadline) {
        try {
            return Futures.await(courier.deliver(table, changes, deadline));
        } catch (StoreException e) {
            if (!(e.getCause() instanceof InvalidQueryException)) {
                throw e;
            } else if (changes.size() == 1) {
                return Map.of(0, String.valueOf(e.getMessage()));
            }
            int half = changes.size() / 2;
            Map<Integer, String> refusals = new HashMap<>(deliver(table, changes.subList(0, half), deadline));
            deliver(table, changes.subList(half, changes.size()), deadline)
                    .forEach((i, reason) -> refusals.put(half + i, reason));
            return refusals;
        }
    }

    private static Entry refused(Entry entry, String reason) {
        return new Entry(entry.id(), entry.format(), entry.body(), reason, entry.writeTime());
    }
}
