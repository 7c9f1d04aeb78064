package io.dateline.internal.control.membership;

import io.dateline.migration.ShadowReport;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What shadow reads have found, in a form that can be added up. Stored as JSON.
 *
 * @param legacy how many queries took each number of microseconds there, to two significant digits
 * @param mismatches newest first
 */
public record ShadowFigures(
        Map<ShadowReport.Outcome, Long> reads,
        Map<Long, Long> legacy,
        Map<Long, Long> target,
        List<ShadowReport.Mismatch> mismatches,
        @Nullable String lastFailure) {

    public static final int MOST_MISMATCHES = 50;

    private static final double MICROS_PER_MILLI = 1000;

    public ShadowReport report() {
        return new ShadowReport(
                Collections.unmodifiableMap(new TreeMap<>(reads)),
                percentiles(legacy),
                percentiles(target),
                mismatches,
                lastFailure);
    }

    ShadowFigures plus(ShadowFigures other) {
        Set<List<Object>> rows = new HashSet<>();
        return new ShadowFigures(
                sum(reads, other.reads),
                sum(legacy, other.legacy),
                sum(target, other.target),
                Stream.concat(mismatches.stream(), other.mismatches.stream())
                        .sorted(Comparator.comparing(ShadowReport.Mismatch::at).reversed())
                        .filter(found ->
                                rows.add(List.of(found.kind(), found.partitions(), found.key(), found.columns())))
                        .limit(MOST_MISMATCHES)
                        .toList(),
                lastFailure == null ? other.lastFailure : lastFailure);
    }

    private static <K> Map<K, Long> sum(Map<K, Long> one, Map<K, Long> other) {
        Map<K, Long> both = new HashMap<>(one);
        other.forEach((key, count) -> both.merge(key, count, Long::sum));
        return both;
    }

    private static ShadowReport.Percentiles percentiles(Map<Long, Long> counts) {
        Histogram times = new Histogram(2);
        counts.forEach(times::recordValueWithCount);
        DoubleUnaryOperator at = percentile -> times.getValueAtPercentile(percentile) / MICROS_PER_MILLI;
        return new ShadowReport.Percentiles(
                times.getTotalCount(),
                at.applyAsDouble(50),
                at.applyAsDouble(90),
                at.applyAsDouble(99),
                at.applyAsDouble(99.9),
                at.applyAsDouble(100));
    }
}
