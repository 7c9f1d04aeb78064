package io.dateline.internal.shadow;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** The latest query times. They age by number, not by the clock, so a quiet table keeps its figures. */
final class RecentTimes {
    private static final int GENERATION = 10_000;
    private static final int DIGITS = 2;

    private Histogram older = new Histogram(DIGITS);
    private Histogram newer = new Histogram(DIGITS);

    void add(long nanos) {
        if (newer.getTotalCount() == GENERATION) {
            older = newer;
            newer = new Histogram(DIGITS);
        }
        newer.recordValue(TimeUnit.NANOSECONDS.toMicros(nanos));
    }

    /** How many took each number of microseconds. */
    Map<Long, Long> counts() {
        Map<Long, Long> counts = new HashMap<>();
        for (Histogram times : List.of(older, newer)) {
            times.recordedValues()
                    .forEach(step ->
                            counts.merge(step.getValueIteratedTo(), step.getCountAtValueIteratedTo(), Long::sum));
        }
        return counts;
    }
}
