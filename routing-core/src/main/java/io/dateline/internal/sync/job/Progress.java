package io.dateline.internal.sync.job;

import static java.util.Objects.requireNonNull;

import io.dateline.sync.Counts;
import io.dateline.sync.JobStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What a job has done so far, for its status. Thread-safe. */
public final class Progress {
    private static final long RATE_WINDOW_NANOS = Duration.ofSeconds(5).toNanos();

    private String activity = "Starting";
    private Counts counts = Counts.NONE;
    private long rows;
    private Sample older = new Sample(System.nanoTime(), 0);
    private Sample newer = older;
    private int units;
    private int unitsDone;
    private int unitsResumed;
    private long passStart;
    private @Nullable Long pausedAt;
    private long pausedFor;
    private final long start = clock();
    private @Nullable StepTracker steps;
    private @Nullable Instant carriedUpTo;

    private record Sample(long nanos, long rows) {}

    public synchronized void describe(String doing) {
        activity = doing;
    }

    /** Takes the steps that the job has before it, and begins the first. */
    public synchronized void plan(List<Step> planned) {
        steps = planned.isEmpty() ? null : new StepTracker(planned, clock());
    }

    public synchronized void begin(Step step) {
        requireNonNull(steps).begin(step, clock());
    }

    public synchronized void beginNext() {
        requireNonNull(steps).beginNext(clock());
    }

    public synchronized void add(Counts more) {
        counts = counts.plus(more);
        if (steps != null) {
            steps.add(more);
        }
    }

    public synchronized Counts counts() {
        return counts;
    }

    public synchronized void carried(Instant upTo) {
        carriedUpTo = upTo;
    }

    public synchronized @Nullable Instant carriedUpTo() {
        return carriedUpTo;
    }

    public synchronized void beginPass(int toRun, int resumed) {
        units = toRun + resumed;
        unitsDone = resumed;
        unitsResumed = resumed;
        passStart = clock();
        if (steps != null) {
            steps.beginPass(passStart);
        }
    }

    synchronized void unitEnded() {
        unitsDone++;
    }

    synchronized void scanned(int more) {
        sample();
        rows += more;
    }

    /** Counts a unit that another instance ran. */
    public synchronized void unitEndedElsewhere(long rowsScanned) {
        sample();
        rows += rowsScanned;
        unitsDone++;
    }

    synchronized void setPaused(boolean paused) {
        if (paused) {
            pausedAt = System.nanoTime();
        } else if (pausedAt != null) {
            pausedFor += System.nanoTime() - pausedAt;
            pausedAt = null;
        }
    }

    public synchronized JobStatus status(
            Instant instant,
            JobLabel label,
            JobStatus.State state,
            boolean slowed,
            long rateLimit,
            List<String> instances) {
        boolean running = state == JobStatus.State.RUNNING;
        long now = sample();
        StepTracker underWay = running || state == JobStatus.State.PAUSED ? steps : null;
        Duration timeLeft = underWay == null ? null : underWay.timeLeft(clock(), leftOfPass());
        return new JobStatus(
                label.id(),
                String.join(", ", label.tables()),
                label.kind(),
                label.scope(),
                state,
                activity,
                label.startedAt(),
                rows,
                running ? Math.round((rows - older.rows()) * 1e9 / Math.max(1, now - older.nanos())) : 0,
                rateLimit,
                underWay == null ? null : underWay.status(),
                unitsDone,
                units,
                timeLeft,
                timeLeft == null ? null : percentDone(timeLeft),
                running && slowed,
                counts,
                carriedUpTo == null ? null : Duration.between(carriedUpTo, instant),
                instances);
    }

    private OptionalLong leftOfPass() {
        int ran = unitsDone - unitsResumed;
        if (unitsDone == units) {
            return OptionalLong.of(0);
        }
        return ran == 0 ? OptionalLong.empty() : OptionalLong.of((clock() - passStart) / ran * (units - unitsDone));
    }

    /** A job that has not ended is never done. */
    private int percentDone(Duration timeLeft) {
        double spent = clock() - start + 1.0;
        return (int) Math.min(99, 100 * spent / (spent + timeLeft.toNanos()));
    }

    private long sample() {
        long now = System.nanoTime();
        if (now - newer.nanos() >= RATE_WINDOW_NANOS) {
            older = newer;
            newer = new Sample(now, rows);
        }
        return now;
    }

    /** Stands still during a pause. */
    private long clock() {
        return (pausedAt == null ? System.nanoTime() : pausedAt) - pausedFor;
    }
}
