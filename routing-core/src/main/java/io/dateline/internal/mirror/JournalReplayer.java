package io.dateline.internal.mirror;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Periods;
import io.dateline.internal.mirror.JournalTable.Entry;
import io.dateline.internal.mirror.JournalTable.Index;
import io.dateline.internal.mirror.JournalTable.Segment;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;
import io.dateline.internal.write.Batching;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import io.dateline.migration.JournalDepth;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Empties the journal: it sends the writes that can be repeated to the target, and has all other rows mended. Any number
 * of instances may do so at once, since a repeat changes nothing.
 */
public final class JournalReplayer {
    private static final int PAGE = 100;
    private static final Duration PASS = Duration.ofSeconds(5);
    /** Far longer than a segment is open, so that no clock is wrong by this much. */
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(15);

    private final Supplier<Table> present;
    private final Journal journal;
    private final JournalTable rows;
    private final MirrorSender sender;
    private final Marker marker;
    private final Mender mender;
    private final RouteSource routes;
    private final AtomicReference<@Nullable DatelineException> mendingFailure = new AtomicReference<>();
    private final AtomicLong replayed = new AtomicLong();
    private final AtomicLong discarded = new AtomicLong();
    private volatile JournalDepth lastDepth = JournalDepth.EMPTY;

    public JournalReplayer(
            Supplier<Table> present,
            Journal journal,
            MirrorSender sender,
            Marker marker,
            Mender mender,
            RouteSource routes) {
        this.present = present;
        this.journal = journal;
        this.rows = journal.rows();
        this.sender = sender;
        this.marker = marker;
        this.mender = mender;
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
        return lastDepth.entries() == 0 && journal.seemsEmpty() && marker.isIdle();
    }

    /**
     * What an entry's age allows.
     *
     * @param repeatable the age past which its row is mended instead, since it could undo a delete whose tombstone has gone
     * @param oldest the age past which a write that would be repeated is discarded
     * @param inFlight how long after it was issued the write itself may still reach the target
     */
    public record Ages(Duration repeatable, Duration oldest, Duration inFlight) {
        boolean allowRepeating(Change change) {
            return Duration.of(Timestamps.now() - change.stamp().issuedAt(), ChronoUnit.MICROS)
                            .compareTo(repeatable)
                    < 0;
        }
    }

    /**
     * Replays for a few seconds at most.
     *
     * @param beforeLoss run before any entry is discarded
     * @return whether there was time for every segment
     * @throws DatelineException if a store fails. Mending needs every replica, so its failure does not stop the other entries
     */
    public boolean replay(Ages ages, Runnable beforeLoss) {
        // Awaited, so that this pass finds the segment sealed, and unlists it.
        Futures.await(journal.sealIfOld());
        mendingFailure.set(null);
        Deadline end = Deadline.in(PASS);
        List<Segment> segments = new ArrayList<>(rows.segments(Index.PENDING));
        Collections.shuffle(segments);
        for (Segment segment : segments) {
            if (end.hasPassed()) {
                return false;
            }
            boolean emptied = true;
            List<Entry> page;
            String after = "";
            do {
                Deadline deadline = journal.deadline();
                page = rows.entriesAfter(segment.id(), after, PAGE);
                emptied &= replayPage(segment, page, deadline, ages, beforeLoss);
                after = page.isEmpty() ? after : page.get(page.size() - 1).id();
            } while (page.size() == PAGE);
            if (emptied && (segment.entries() != null || journal.ageOf(segment).compareTo(ABANDONED_AFTER) > 0)) {
                rows.unlist(Index.PENDING, segment, journal.deadline());
            }
        }
        DatelineException failure = mendingFailure.get();
        if (failure != null) {
            throw failure;
        }
        return true;
    }

    long replayed() {
        return replayed.get();
    }

    long discarded() {
        return discarded.get();
    }

    public JournalDepth lastDepth() {
        return lastDepth;
    }

    /** Gives whether every entry has left the segment. The deadline was taken before the entries were read. */
    private boolean replayPage(
            Segment segment, List<Entry> entries, Deadline deadline, Ages ages, Runnable beforeLoss) {
        // Asked for after the entries were read, so that it has every column that their writers knew.
        Table table = present.get();
        Map<Entry, String> refused = new LinkedHashMap<>();
        Map<Entry, Change> owed = new LinkedHashMap<>();
        Map<Entry, Mark> marked = new LinkedHashMap<>();
        for (Entry entry : entries) {
            try {
                JournalRecord held = decode(table, entry);
                if (held instanceof Mark mark) {
                    marked.put(entry, mark);
                } else if (held instanceof JournalRecord.Owed write
                        && (!ages.allowRepeating(write.change()) || mayPrecedeItsTable(table, write.change()))) {
                    marked.put(entry, Mark.of(write.change(), ages.inFlight()));
                } else if (held instanceof JournalRecord.Owed write
                        && write.change().isRepeatable(table)) {
                    owed.put(entry, write.change());
                } else if (held instanceof JournalRecord.Owed write) {
                    marked.put(entry, Mark.of(write.change(), Duration.ZERO));
                }
            } catch (CorruptDataException e) {
                refused.put(entry, String.valueOf(e.getMessage()));
            }
        }
        refused.putAll(send(table, owed, deadline, ages.oldest(), beforeLoss));
        Set<Entry> later = mend(marked, refused);
        if (!refused.isEmpty()) {
            journal.park(
                    segment,
                    entries.stream()
                            .filter(refused::containsKey)
                            .map(entry -> refused(entry, requireNonNull(refused.get(entry))))
                            .toList());
        }
        rows.remove(
                segment.id(),
                entries.stream().filter(entry -> !later.contains(entry)).toList(),
                journal.deadline());
        return later.isEmpty();
    }

    /** A later delete of such a row may have left no tombstone, since the row's table may not have existed yet. */
    private static boolean mayPrecedeItsTable(Table table, Change change) {
        Periods periods =
                new Periods(table.spec().target().split(), table.spec().zone());
        return change instanceof Change.Put
                && periods.containing(change.times().from()).from()
                        > TimeUnit.MICROSECONDS.toMillis(change.stamp().issuedAt());
    }

    private JournalRecord decode(Table table, Entry entry) {
        if (entry.format() > ChangeFormat.VERSION) {
            throw new ConfigurationException(
                    table.name(),
                    "the journal has an entry of format %d, but this release reads up to %d. Upgrade Dateline."
                            .formatted(entry.format(), ChangeFormat.VERSION));
        }
        return ChangeFormat.decode(table, entry.body());
    }

    /** Gives the reason for each entry that the target refused. */
    private Map<Entry, String> send(
            Table table, Map<Entry, Change> owed, Deadline deadline, Duration oldest, Runnable beforeLoss) {
        // Taken after the entries, so that rows in LEGACY here have been rolled back since they were written.
        Routes current = routes.current();
        long cutoff = Timestamps.now() - TimeUnit.MICROSECONDS.convert(oldest);
        List<Change> changes = new ArrayList<>();
        List<Entry> sources = new ArrayList<>();
        int tooOld = 0;
        for (Map.Entry<Entry, Change> write : owed.entrySet()) {
            for (Change change : stillRouted(table, write.getValue(), current)) {
                if (change.stamp().issuedAt() < cutoff) {
                    tooOld++;
                } else {
                    changes.add(change);
                    sources.add(write.getKey());
                }
            }
        }
        if (tooOld > 0) {
            beforeLoss.run();
        }
        Map<Entry, String> refused = new HashMap<>();
        if (!changes.isEmpty()) {
            deliver(table, changes, deadline).forEach((i, reason) -> refused.put(sources.get(i), reason));
        }
        replayed.addAndGet(changes.size() - refused.size());
        discarded.addAndGet(tooOld);
        return refused;
    }

    /** Adds to {@code refused} the entries that cannot be mended, and gives those that must stay for now. */
    private Set<Entry> mend(Map<Entry, Mark> marked, Map<Entry, String> refused) {
        long now = Timestamps.now();
        List<Mark> due =
                marked.values().stream().filter(mark -> mark.dueAt() <= now).toList();
        Mender.Remainder left = new Mender.Remainder(Set.copyOf(due), Map.of());
        if (!due.isEmpty() && mendingFailure.get() == null) {
            try {
                left = mender.mend(due);
            } catch (DatelineException e) {
                mendingFailure.set(e);
            }
        }
        Set<Entry> later = new HashSet<>();
        for (Entry entry : marked.keySet()) {
            Mark mark = requireNonNull(marked.get(entry));
            String reason = left.refused().get(mark);
            if (reason != null) {
                refused.put(entry, reason);
            } else if (mark.dueAt() > now || left.later().contains(mark)) {
                later.add(entry);
            } else {
                replayed.incrementAndGet();
            }
        }
        return later;
    }

    /** What is left of a change once the rows that are back in LEGACY are left out. */
    private List<Change> stillRouted(Table table, Change change, Routes current) {
        return current.of(table, change.partition()).during(change.times()).stream()
                .filter(segment -> segment.phase() != Phase.LEGACY)
                .map(segment -> change instanceof Change.Delete delete ? delete.during(segment.times()) : change)
                .toList();
    }

    /** If the server itself calls a request invalid, halves the changes until it is known which. */
    private Map<Integer, String> deliver(Table table, List<Change> changes, Deadline deadline) {
        try {
            return Futures.await(sender.deliver(table, changes, Batching.BULK, deadline));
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
