package io.dateline.internal.engine;

import io.dateline.internal.model.Cells;
import io.dateline.internal.shadow.Sample;
import io.dateline.internal.store.Observation;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Tells the observer and the shadow reads how one read went. With neither interested, it does nothing. */
final class Trace {
    private final Observation observation;
    private final @Nullable Sample sample;
    private final AtomicBoolean ended = new AtomicBoolean();

    Trace(Observation observation, @Nullable Sample sample) {
        this.observation = observation;
        this.sample = sample;
    }

    void listed(List<Cells> rows) {
        if (end(null) && sample != null) {
            sample.listed(rows);
        }
    }

    /** Takes a stream's next row, or null at its end. */
    void streamed(@Nullable Cells row) {
        if (sample == null) {
            if (row == null) {
                end(null);
            }
            return;
        }
        // Any thread may close a stream, which hands the sample on.
        synchronized (this) {
            if (row != null && !ended.get()) {
                sample.add(row);
            } else if (end(null)) {
                sample.streamed(true);
            }
        }
    }

    synchronized void closed() {
        if (end(null) && sample != null) {
            sample.streamed(false);
        }
    }

    RuntimeException failed(RuntimeException error) {
        end(error);
        return error;
    }

    /** Only the first end of a read counts, and this says whether it was that one. */
    boolean end(@Nullable Throwable error) {
        boolean first = ended.compareAndSet(false, true);
        if (first) {
            observation.end(error);
        }
        return first;
    }
}
