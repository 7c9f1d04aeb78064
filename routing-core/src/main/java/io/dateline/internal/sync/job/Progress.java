package io.dateline.internal.sync.job;

import io.dateline.sync.Counts;
import io.dateline.sync.JobStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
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
    private @Nullable Instant carriedUpTo;

    private record Sample(long nanos, long rows) {}

    public synchronized void describe(String doing) {
        activity = doing;
    }

    public synchronized void add(Counts more) {
        counts = counts.plus(more);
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
            pausedAt = clock();
        } else {
            passStart += System.nanoTime() - clock();
            pausedAt = null;
        }
    }

    public synchronized JobStatus status(
            Instant instant, JobLabel label, JobStatus.State state, boolean slowed, List<String> instances) {
        boolean running = state == JobStatus.State.RUNNING;
        long now = sample();
        int ran = unitsDone - unitsResumed;
        Duration timeLeft = ran == 0 || !(running || state == JobStatus.State.PAUSED)
                ? null
                : Duration.ofMillis(TimeUnit.NANOSECONDS.toMillis(clock() - passStart) * (units - unitsDone) / ran);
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
                unitsDone,
                units,
                timeLeft,
                running && slowed,
                counts,
                carriedUpTo == null ? null : Duration.between(carriedUpTo, instant),
                instances);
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
        return pausedAt == null ? System.nanoTime() : pausedAt;
    }
}
