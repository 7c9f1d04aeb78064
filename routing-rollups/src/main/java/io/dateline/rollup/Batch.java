package io.dateline.rollup;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * The calls of one lane that are stored together, and share one result. It changes only under the backlog's lock, and
 * not after it has been taken to be flushed.
 */
final class Batch {

    /**
     * One account's day. Each total belongs to one lane, and a lane flushes one batch at a time. Lanes succeed and fail
     * apart, so that neither a date that is refused nor an account whose store is down holds up the others.
     */
    record Lane(String account, Instant day) {}

    final Lane lane;
    final Map<TotalKey, Long> increments = new HashMap<>();
    final CompletableFuture<Void> outcome = new CompletableFuture<>();

    /** What callers get. None of them can complete or cancel it for the others, and a call costs no memory. */
    final CompletionStage<Void> result = outcome.minimalCompletionStage();

    /** The sum of its calls, which no increment exceeds. */
    long events;

    /** Whether it is to be flushed as soon as its lane is free. */
    boolean due;

    Batch(Lane lane) {
        this.lane = lane;
    }

    static CompletableFuture<Void> allOf(List<Batch> batches) {
        return CompletableFuture.allOf(
                batches.stream().map(batch -> batch.outcome).toArray(CompletableFuture[]::new));
    }
}
