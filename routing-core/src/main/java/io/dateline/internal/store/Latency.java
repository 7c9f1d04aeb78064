package io.dateline.internal.store;

import java.util.concurrent.atomic.LongAdder;

/** Running totals of requests and of the time they took. Two readings give the mean between them. */
public final class Latency {
    private final LongAdder requests = new LongAdder();
    private final LongAdder nanos = new LongAdder();

    public record Reading(long requests, long nanos) {
        public Reading since(Reading earlier) {
            return new Reading(requests - earlier.requests, nanos - earlier.nanos);
        }

        public double meanNanos() {
            return (double) nanos / requests;
        }
    }

    public void record(long elapsedNanos) {
        nanos.add(elapsedNanos);
        requests.increment();
    }

    public Reading read() {
        return new Reading(requests.sum(), nanos.sum());
    }
}
