package io.dateline.internal.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A half-open range of row time, in epoch milliseconds. The extreme values stand for "unbounded". */
public record TimeRange(long from, long to) {

    public static final TimeRange ALL = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);

    public static TimeRange at(long millis) {
        return new TimeRange(millis, millis + 1);
    }

    public static TimeRange since(long from) {
        return new TimeRange(from, Long.MAX_VALUE);
    }

    public static TimeRange before(long to) {
        return new TimeRange(Long.MIN_VALUE, to);
    }

    /** The fewest ranges that hold the same times, ascending. */
    public static List<TimeRange> union(List<TimeRange> ranges) {
        List<TimeRange> union = new ArrayList<>();
        for (TimeRange range : ranges.stream()
                .sorted(Comparator.comparingLong(TimeRange::from))
                .toList()) {
            int last = union.size() - 1;
            union.add(
                    last >= 0 && union.get(last).to >= range.from
                            ? union.remove(last).span(range)
                            : range);
        }
        return union;
    }

    public boolean isEmpty() {
        return from >= to;
    }

    public boolean contains(long millis) {
        return from <= millis && millis < to;
    }

    public boolean overlaps(TimeRange other) {
        return Math.max(from, other.from) < Math.min(to, other.to);
    }

    public TimeRange intersect(TimeRange other) {
        return new TimeRange(Math.max(from, other.from), Math.min(to, other.to));
    }

    /** The smallest range that holds both. */
    public TimeRange span(TimeRange other) {
        return new TimeRange(Math.min(from, other.from), Math.max(to, other.to));
    }

    @Override
    public String toString() {
        return "[" + (from == Long.MIN_VALUE ? "beginning" : Instant.ofEpochMilli(from)) + ", "
                + (to == Long.MAX_VALUE ? "end" : Instant.ofEpochMilli(to)) + ")";
    }
}
