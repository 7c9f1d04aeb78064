package io.dateline.internal.read;

import io.dateline.StoreException;
import io.dateline.internal.model.Cells;
import io.dateline.internal.store.Guardrails;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rows of a statement with an IN, which smaller statements give instead if a guardrail refuses it. */
final class SplitOnRefusal implements Source {
    private Source rows;

    /** Null once a row has been given, which the smaller statements would give again. */
    private @Nullable Supplier<Optional<Source>> smaller;

    /** Takes the same rows in the same order, by the limits that are then known; empty if the statement is within them. */
    SplitOnRefusal(Source rows, Supplier<Optional<Source>> smaller) {
        this.rows = rows;
        this.smaller = smaller;
    }

    @Override
    public void start() {
        rows.start();
    }

    @Override
    public @Nullable Cells poll() {
        try {
            Cells row = rows.poll();
            smaller = row == null ? smaller : null;
            return row;
        } catch (StoreException e) {
            if (smaller == null || !Guardrails.refusedIn(e)) {
                throw e;
            }
            rows = smaller.get().orElseThrow(() -> e);
            smaller = null;
            return rows.poll();
        }
    }

    /** A failure is left for the next poll to find. */
    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        CompletableFuture<?> pending = rows.blockedOn();
        return pending == null || smaller == null ? pending : pending.handle((page, error) -> true);
    }
}
