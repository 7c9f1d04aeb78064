package io.dateline.sync;

import java.util.concurrent.CompletableFuture;

/**
 * Work that runs in the background, on whichever instance has it now. Thread-safe. The methods that steer it block until
 * that is recorded, and it takes effect within a poll.
 */
public interface Job<R> {

    String id();

    /** As of the last poll, if another instance has the job. Does not block. */
    JobStatus status();

    /** Starts no more pages until {@link #resume}. A job that holds the gate goes on holding it. */
    void pause();

    void resume();

    /** Ends the job once the pages under way are done. It reports what it did, and its ledger is kept. */
    void stop();

    /** Changes the most rows scanned each second, by all instances together; 0 for no limit. */
    void limitRate(long rowsPerSecond);

    /** Completes with the report. It fails only if the job could not run at all: failed units are in the report. */
    CompletableFuture<R> result();

    /** Waits for the report, and throws what {@link #result} failed with. */
    R await();
}
