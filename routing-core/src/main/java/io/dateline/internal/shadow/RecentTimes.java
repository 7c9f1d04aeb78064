package io.dateline.internal.shadow;

import io.dateline.migration.ShadowReport;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** The latest query times. They age by number, not by the clock, so a quiet table keeps its figures. */
final class RecentTimes {
    private static final int GENERATION = 10_000;
    private static final int DIGITS = 2;
    private static final double MICROS_PER_MILLI = 1000;

    private Histogram older = new Histogram(DIGITS);
    private Histogram newer = new Histogram(DIGITS);

    void add(long nanos) {
        if (newer.getTotalCount() == GENERATION) {
            older = newer;
            newer = new Histogram(DIGITS);
        }
        newer.recordValue(TimeUnit.NANOSECONDS.toMicros(nanos));
    }

    ShadowReport.Percentiles percentiles() {
        Histogram both = new Histogram(DIGITS);
        both.add(older);
        both.add(newer);
        return new ShadowReport.Percentiles(
                both.getTotalCount(), at(both, 50), at(both, 90), at(both, 99), at(both, 99.9), at(both, 100));
    }

    private static double at(Histogram times, double percentile) {
        return times.getValueAtPercentile(percentile) / MICROS_PER_MILLI;
    }
}
