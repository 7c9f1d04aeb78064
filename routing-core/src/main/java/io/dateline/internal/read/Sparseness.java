package io.dateline.internal.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.internal.plan.Plan;
import io.dateline.internal.query.Delivery;
import io.dateline.internal.query.Selection;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * How many of a plan's first steps had few rows in the last reads of one shape. It decides which requests are sent together,
 * and never which rows are read.  Thread-safe.
 */
final class Sparseness {
    /** A step with at most this many rows is sparse. It is also the most that a probe sorts in the client. */
    static final int FEW_ROWS = 200;

    /** A wrong guess costs a dense read more than it would save a sparse one, so this many reads in a row must agree. */
    private static final int READS = 3;

    private final AtomicIntegerArray latest = new AtomicIntegerArray(READS);
    private final AtomicInteger reads = new AtomicInteger();

    /** What sets the reads of one method of an application apart from the others, leaving out their values. */
    private record Shape(
            String table,
            long wanted,
            Delivery delivery,
            int keyColumns,
            boolean bounded,
            int filters,
            boolean continues) {}

    /** The sparseness of each shape of read on one table and its views. */
    static final class ByShape {
        private final Cache<Shape, Sparseness> shapes =
                Caffeine.newBuilder().maximumSize(1_000).executor(Runnable::run).build();

        Sparseness of(Plan plan) {
            Selection selection = plan.query().selection();
            return shapes.get(
                    new Shape(
                            plan.query().table().name(),
                            plan.wanted(),
                            plan.query().delivery(),
                            selection.keyValues().size(),
                            !selection.ranges().isEmpty()
                                    && selection.ranges().get(0).isBounded(),
                            selection.residual().size(),
                            plan.position() != null),
                    shape -> new Sparseness());
        }
    }

    int expectedSteps() {
        int least = Integer.MAX_VALUE;
        for (int read = 0; read < READS; read++) {
            least = Math.min(least, latest.get(read));
        }
        return least;
    }

    /** Takes the number of a read's first steps that it read to their end, and that were sparse. */
    void observe(int steps) {
        latest.set(Math.floorMod(reads.getAndIncrement(), READS), steps);
    }
}
