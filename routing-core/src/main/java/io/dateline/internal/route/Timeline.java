package io.dateline.internal.route;

import static java.util.stream.Collectors.joining;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** The phase of every instant of row time, as consecutive segments whose neighbours differ. */
public record Timeline(List<Segment> segments) {

    public static final Timeline LEGACY = new Timeline(List.of(new Segment(TimeRange.ALL, Phase.LEGACY)));

    public record Segment(TimeRange times, Phase phase) {}

    /** Drops empty segments, and joins neighbours of one phase. */
    public Timeline {
        List<Segment> joined = new ArrayList<>();
        for (Segment segment : segments) {
            if (segment.times().isEmpty()) {
                continue;
            }
            int last = joined.size() - 1;
            if (last >= 0 && joined.get(last).phase() == segment.phase()) {
                joined.set(last, new Segment(joined.get(last).times().span(segment.times()), segment.phase()));
            } else {
                joined.add(segment);
            }
        }
        segments = List.copyOf(joined);
    }

    /** The timeline of a route, which must suit the table. */
    public static Timeline of(Table table, Route route) {
        if (route.phase() == Phase.LEGACY) {
            return LEGACY;
        }
        Instant cutover = route.cutover();
        if (table.time() == null && cutover != null && !cutover.equals(Route.BEGINNING)) {
            throw new InvalidRequestException(
                    table.name(), "it has no time, so a cutover cannot divide it. Remove the cutover, or name a time.");
        }
        if (table.time() != null && cutover == null) {
            throw new InvalidRequestException(
                    table.name(),
                    "a route to %s needs a cutover: the date from which rows move, such as 2026-03-01."
                            .formatted(route.phase()));
        }
        long from = cutover == null ? Long.MIN_VALUE : cutover.toEpochMilli();

        return LEGACY.with(TimeRange.since(from), phase -> route.phase());
    }

    public Phase phaseAt(long millis) {
        for (Segment segment : segments) {
            if (millis < segment.times().to()) {
                return segment.phase();
            }
        }
        return segments.get(segments.size() - 1).phase();
    }

    /** The segments that overlap a range, cut to it. */
    public List<Segment> during(TimeRange times) {
        List<Segment> overlapping = new ArrayList<>(segments.size());
        for (Segment segment : segments) {
            if (segment.times().overlaps(times)) {
                overlapping.add(new Segment(segment.times().intersect(times), segment.phase()));
            }
        }
        return overlapping;
    }

    /** Changes the phases within a range. */
    public Timeline with(TimeRange times, UnaryOperator<Phase> change) {
        if (times.isEmpty()) {
            return this;
        }
        List<Segment> changed = during(TimeRange.before(times.from()));
        during(times).forEach(segment -> changed.add(new Segment(segment.times(), change.apply(segment.phase()))));
        changed.addAll(during(TimeRange.since(times.to())));
        return new Timeline(changed);
    }

    @Override
    public String toString() {
        return segments.stream()
                .map(segment -> segment.phase() + " " + segment.times())
                .collect(joining(", "));
    }
}
