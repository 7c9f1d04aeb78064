package io.dateline.internal.engine;

import io.dateline.internal.concurrent.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The writes to one row, and what a read of it may give. */
final class History {
    private final List<Write> writes = new ArrayList<>(List.of(new Write(null, Futures.done())));

    /** A put, or with no value a delete. */
    private record Write(Integer value, CompletableFuture<Void> outcome) {}

    void add(Integer value, CompletableFuture<Void> outcome) {
        writes.add(new Write(value, outcome));
    }

    /** The last write that has been acknowledged, and every later one. */
    List<Integer> allowed() {
        List<Integer> allowed = new ArrayList<>();
        for (Write write : writes) {
            if (write.outcome().isDone() && !write.outcome().isCompletedExceptionally()) {
                allowed.clear();
            }
            allowed.add(write.value());
        }
        return allowed;
    }
}
