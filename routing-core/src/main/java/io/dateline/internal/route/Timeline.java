package io.dateline.internal.route;

import static java.util.stream.Collectors.joining;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;

/** The phase of every instant of row time, as consecutive segments whose neighbours differ. */
public record Timeline(List<Segment> segments) {

    private static final IntervalMaps<Segment, Phase> MAPS =
            new IntervalMaps<>(Segment::times, Segment::phase, Segment::new);

    public static final Timeline LEGACY = new Timeline(List.of(new Segment(TimeRange.ALL, Phase.LEGACY)));

    public record Segment(TimeRange times, Phase phase) {}

    /** Drops empty segments, and joins neighbours of one phase. */
    public Timeline {
        segments = MAPS.joined(segments);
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
        return MAPS.during(segments, times);
    }

    /** Changes the phases within a range. */
    public Timeline with(TimeRange times, UnaryOperator<Phase> change) {
        return new Timeline(MAPS.with(segments, times, change));
    }

    /** This text is hashed into stored names and tokens, so it must not change. */
    @Override
    public String toString() {
        return segments.stream()
                .map(segment -> segment.phase() + " " + segment.times())
                .collect(joining(", "));
    }
}
