package io.dateline.internal.control.record;

import io.dateline.Phase;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.IntervalMaps;
import io.dateline.internal.route.Timeline;
import io.dateline.migration.MigrationStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The stage of every instant of one account's row time, as consecutive spans whose neighbours differ. Stored as JSON. */
public record Track(List<Span> spans) {
    private static final IntervalMaps<Span, Stage> MAPS =
            new IntervalMaps<>(Span::times, Span::stage, (times, stage) -> new Span(times.from(), times.to(), stage));

    static final Track LEGACY = of(Stage.LEGACY);

    public record Span(long from, long to, Stage stage) {
        public TimeRange times() {
            return new TimeRange(from, to);
        }
    }

    public static Track of(Stage stage) {
        return new Track(List.of(new Span(Long.MIN_VALUE, Long.MAX_VALUE, stage)));
    }

    /** The spans that overlap a range, cut to it. */
    public Stream<Span> during(TimeRange times) {
        return MAPS.during(spans, times).stream();
    }

    /** Changes the stages within a range. */
    public Track with(TimeRange times, UnaryOperator<Stage> change) {
        return new Track(MAPS.with(spans, times, change));
    }

    /** The earliest span that is past LEGACY, or on its way there. */
    public Optional<Span> firstRouted() {
        return spans.stream().filter(span -> span.stage().routed()).findFirst();
    }

    Timeline timeline(Function<Stage, Phase> phase) {
        return new Timeline(spans.stream()
                .map(span -> new Timeline.Segment(span.times(), phase.apply(span.stage())))
                .toList());
    }

    /** The track with each stage reduced to the parts that an operator is shown. */
    public Track visible() {
        return with(TimeRange.ALL, Stage::visible);
    }

    public List<MigrationStatus.Stretch> stretches() {
        return visible().spans().stream()
                .map(span -> new MigrationStatus.Stretch(
                        span.from() == Long.MIN_VALUE ? null : Instant.ofEpochMilli(span.from()),
                        span.to() == Long.MAX_VALUE ? null : Instant.ofEpochMilli(span.to()),
                        span.stage().phase(),
                        span.stage().moves() ? span.stage().goal() : null,
                        span.stage().verified()))
                .toList();
    }
}
