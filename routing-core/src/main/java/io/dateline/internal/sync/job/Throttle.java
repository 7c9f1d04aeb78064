package io.dateline.internal.sync.job;

import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.Pace;
import io.dateline.sync.SyncOptions;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** The pace of one job: its turns, its rate limit, its answer to {@link LatencyFeedback}, and pause and stop. */
public final class Throttle implements Pace {
    private static final long LONGEST_REST_NANOS = Duration.ofSeconds(5).toNanos();
    private static final int PAGES_PER_SECOND = 10;

    private final SyncOptions options;
    private final LatencyFeedback feedback;
    private final Progress progress;
    private final Semaphore turns;
    private long jobRate;
    private int shares = 1;
    private long rowsPerSecond;
    private long paidUntil = System.nanoTime();
    private boolean paused;
    private boolean stopped;

    Throttle(SyncOptions options, LatencyFeedback feedback, Progress progress) {
        this.options = options;
        this.feedback = feedback;
        this.progress = progress;
        this.turns = new Semaphore(options.parallelism(), true);
        this.jobRate = options.rowsPerSecond();
        this.rowsPerSecond = jobRate;
    }

    /** The pace of a unit that runs apart from its job, with an even share of the job's rate. */
    public static Pace ofOneUnit(SyncOptions job) {
        long share = job.rowsPerSecond() == 0 ? 0 : Math.max(1, job.rowsPerSecond() / job.parallelism());
        return new Throttle(
                job.withParallelism(1).withRowsPerSecond(share), new LatencyFeedback(System::nanoTime), new Progress());
    }

    @Override
    public synchronized int admit(int wanted) {
        waitUntil(() -> paidUntil);
        long rows = (long) (wanted * share());
        if (rowsPerSecond > 0) {
            rows = Math.min(rows, rowsPerSecond / PAGES_PER_SECOND / options.parallelism());
        }
        return (int) Math.max(1, rows);
    }

    @Override
    public synchronized void spent(int rows, Duration work) {
        progress.scanned(rows);
        long now = System.nanoTime();
        if (rowsPerSecond > 0) {
            // The page's own time counts towards its cost, but time spent idle earns nothing.
            long start = now - work.toNanos();
            paidUntil = (paidUntil - start > 0 ? paidUntil : start) + TimeUnit.SECONDS.toNanos(rows) / rowsPerSecond;
        }
        long rest = Math.min(LONGEST_REST_NANOS, (long) (work.toNanos() * (1 / share() - 1)));
        if (rest > 0) {
            waitUntil(() -> now + rest);
        }
    }

    @Override
    public void idle(Duration time) {
        turns.release();
        try {
            sleep(time);
        } finally {
            turns.acquireUninterruptibly();
        }
    }

    /**
     * Waits for a time, and then for as long as the job is paused.
     *
     * @throws JobHaltedException if it is stopped
     */
    public synchronized void sleep(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        waitUntil(() -> end);
    }

    /** A unit holds a turn except while it is {@linkplain #idle idle}. */
    Semaphore turns() {
        return turns;
    }

    public double share() {
        return options.yielding() ? feedback.share() : 1;
    }

    /** The most rows a second for the whole job; 0 for no limit. */
    public synchronized long rate() {
        return jobRate;
    }

    /** Sets the rate of the whole job. */
    public synchronized void setRate(long rows) {
        if (rows != jobRate) {
            jobRate = rows;
            paidUntil = System.nanoTime();
            setShares(shares);
            notifyAll();
        }
    }

    /** Takes the number of instances that work on the job, each of which gets an even share of its rate. */
    public synchronized void setShares(int instances) {
        shares = instances;
        rowsPerSecond = jobRate == 0 ? 0 : Math.max(1, jobRate / instances);
    }

    public synchronized void setPaused(boolean pause) {
        if (pause != paused) {
            paused = pause;
            progress.setPaused(pause);
            notifyAll();
        }
    }

    public synchronized void stop() {
        stopped = true;
        notifyAll();
    }

    public synchronized boolean isPaused() {
        return paused;
    }

    public synchronized boolean isStopped() {
        return stopped;
    }

    private synchronized void waitUntil(LongSupplier end) {
        try {
            while (!stopped && (paused || end.getAsLong() - System.nanoTime() > 0)) {
                TimeUnit.NANOSECONDS.timedWait(this, paused ? LONGEST_REST_NANOS : end.getAsLong() - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            stopped = true;
        }
        if (stopped) {
            throw new JobHaltedException("The job was stopped.");
        }
    }
}
