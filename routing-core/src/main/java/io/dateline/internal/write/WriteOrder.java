package io.dateline.internal.write;

import io.dateline.internal.catalog.SchemaRetries;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Has the writes that one thread begins take effect in the order of its calls, though it waits for none of them. Most
 * take their timestamps during the call. One that cannot, such as a large write or a delete that must find its rows,
 * holds up the thread's later writes until it has taken its last.
 */
public final class WriteOrder {
    @SuppressWarnings(
            "ThreadLocalUsage") // Each table has an order of its own, and a thread's next write clears its entry.
    private final ThreadLocal<@Nullable CompletableFuture<?>> unstamped = new ThreadLocal<>();

    private final Workers workers;

    /**
     * One write's place in the order. If a change of schema makes it run again, it keeps its timestamps. Each attempt is
     * one microsecond later than the last, since a list that is written twice at one time has its elements twice.
     */
    public static final class Place {
        private final CompletableFuture<Boolean> stamped = new CompletableFuture<>();
        private @Nullable Attempt last;

        /** For a write that is sent in one step. */
        Attempt stamp(int changes) {
            Attempt next;
            synchronized (this) {
                next = last == null
                        ? Attempt.now(changes + SchemaRetries.MOST_ATTEMPTS)
                        : new Attempt(last.first() + 1, last.begunNanos());
                last = next;
            }
            stamped.complete(true);
            return next;
        }
    }

    /** The first timestamp of one attempt, and when its time limit began on the monotonic clock. */
    record Attempt(long first, long begunNanos) {
        static Attempt now(int changes) {
            long begun = System.nanoTime();
            return new Attempt(Timestamps.reserve(changes), begun);
        }
    }

    public WriteOrder(Workers workers) {
        this.workers = workers;
    }

    /** Waits until a write that this thread begins now would come after its earlier ones. */
    public void awaitEarlier() {
        CompletableFuture<?> earlier = unstamped.get();
        if (earlier != null) {
            Futures.await(earlier);
            unstamped.remove();
        }
    }

    /** Begins a write on this thread, or later if an earlier one has yet to take its timestamps. */
    public CompletableFuture<Void> begin(Function<Place, CompletableFuture<Void>> write) {
        CompletableFuture<?> earlier = unstamped.get();
        Place place = new Place();
        CompletableFuture<Void> written =
                earlier == null ? write.apply(place) : workers.then(earlier, stamped -> write.apply(place));
        if (!place.stamped.isDone()) {
            written.whenComplete((done, error) -> place.stamped.complete(true));
            unstamped.set(place.stamped);
        } else if (earlier != null) {
            unstamped.remove();
        }
        return written;
    }
}
