package io.dateline.internal.shadow;

import static java.util.Objects.requireNonNull;

import io.dateline.DatelineException;
import io.dateline.Observer;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.membership.ShadowFigures;
import io.dateline.internal.store.Observation;
import io.dateline.migration.ShadowReport.Mismatch;
import io.dateline.migration.ShadowReport.Outcome;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a table's shadow reads have found. Counting takes no lock, since a caller's thread counts what is shed. */
public final class ShadowStatistics {
    private static final Logger LOG = LoggerFactory.getLogger(ShadowReads.class);
    private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);
    private static final int MISMATCHES_PER_READ = 5;

    private final String table;
    private final Observer observer;
    private final Clock clock;
    private final Map<Outcome, LongAdder> counts = new EnumMap<>(Outcome.class);
    private final RecentTimes legacy = new RecentTimes();
    private final RecentTimes target = new RecentTimes();
    private final Deque<Mismatch> mismatches = new ArrayDeque<>();
    private @Nullable String lastFailure;
    private Deadline quietUntil = Deadline.in(Duration.ZERO);

    public ShadowStatistics(String table, Observer observer, Clock clock) {
        this.clock = clock;
        this.table = table;
        this.observer = observer;
        Arrays.stream(Outcome.values()).forEach(outcome -> counts.put(outcome, new LongAdder()));
    }

    void count(Outcome outcome) {
        requireNonNull(counts.get(outcome)).increment();
    }

    void timed(long legacyNanos, long targetNanos) {
        synchronized (this) {
            legacy.add(legacyNanos);
            target.add(targetNanos);
        }
        Observation.tell(observer, listener -> listener.shadowed(table, legacyNanos, targetNanos));
    }

    /** A row that many reads find is listed once. */
    synchronized void mismatched(String partitions, Collection<Difference> differences) {
        Instant now = clock.instant();
        differences.stream().limit(MISMATCHES_PER_READ).forEach(found -> {
            mismatches.removeIf(earlier -> earlier.equals(at(earlier.at(), partitions, found)));
            mismatches.addFirst(at(now, partitions, found));
            if (mismatches.size() > ShadowFigures.MOST_MISMATCHES) {
                mismatches.removeLast();
            }
        });
        warn("the stores disagree: " + mismatches.getFirst());
    }

    synchronized void failed(RuntimeException error) {
        lastFailure = error instanceof DatelineException ? error.getMessage() : error.toString();
        count(Outcome.FAILED);
        warn("a replay failed: " + lastFailure);
    }

    public synchronized ShadowFigures figures() {
        Map<Outcome, Long> reads = new EnumMap<>(Outcome.class);
        counts.forEach((outcome, count) -> reads.put(outcome, count.sum()));
        return new ShadowFigures(reads, legacy.counts(), target.counts(), List.copyOf(mismatches), lastFailure);
    }

    private static Mismatch at(Instant time, String partitions, Difference found) {
        return new Mismatch(time, found.kind(), partitions, found.key(), found.columns());
    }

    private void warn(String finding) {
        if (quietUntil.hasPassed()) {
            quietUntil = Deadline.in(BETWEEN_WARNINGS);
            LOG.warn("Shadow reads of table {} (logged at most once a minute): {}", table, finding);
        }
    }
}
