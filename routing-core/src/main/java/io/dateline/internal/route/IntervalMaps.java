package io.dateline.internal.route;

import io.dateline.internal.model.TimeRange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The operations of a map from row time to values. Such a map is a list of intervals in ascending order, none of which
 * is empty or has the same value as its neighbour. Each kind of map has its own type of interval, which these functions
 * take apart and make.
 *
 * @param <I> the type of an interval
 * @param <V> the type of its value
 */
public record IntervalMaps<I, V>(
        Function<I, TimeRange> timesOf, Function<I, V> valueOf, BiFunction<TimeRange, V, I> interval) {

    /** Drops empty intervals, and joins neighbours that have equal values. */
    public List<I> joined(List<I> intervals) {
        List<I> joined = new ArrayList<>(intervals.size());
        for (I next : intervals) {
            TimeRange times = timesOf.apply(next);
            if (times.isEmpty()) {
                continue;
            }
            V value = valueOf.apply(next);
            int last = joined.size() - 1;
            if (last >= 0 && valueOf.apply(joined.get(last)).equals(value)) {
                joined.set(last, interval.apply(timesOf.apply(joined.get(last)).span(times), value));
            } else {
                joined.add(next);
            }
        }
        return List.copyOf(joined);
    }

    /** The intervals that overlap a range, cut to it. */
    public List<I> during(List<I> intervals, TimeRange range) {
        List<I> overlapping = new ArrayList<>(intervals.size());
        for (I each : intervals) {
            TimeRange times = timesOf.apply(each);
            if (times.overlaps(range)) {
                overlapping.add(interval.apply(times.intersect(range), valueOf.apply(each)));
            }
        }
        return overlapping;
    }

    /** The map with its values changed within a range. */
    public List<I> with(List<I> intervals, TimeRange range, UnaryOperator<V> change) {
        if (range.isEmpty()) {
            return intervals;
        }
        List<I> changed = during(intervals, TimeRange.before(range.from()));
        for (I inside : during(intervals, range)) {
            changed.add(interval.apply(timesOf.apply(inside), change.apply(valueOf.apply(inside))));
        }
        changed.addAll(during(intervals, TimeRange.since(range.to())));
        return joined(changed);
    }
}
