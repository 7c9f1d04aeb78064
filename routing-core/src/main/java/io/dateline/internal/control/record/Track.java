package io.dateline.internal.control.record;

import io.dateline.Phase;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Timeline;
import io.dateline.migration.MigrationStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The stage of every instant of one account's row time, as consecutive spans whose neighbours differ. */
public record Track(List<Span> spans) {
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
    Stream<Span> during(TimeRange times) {
        return spans.stream()
                .filter(span -> span.times().overlaps(times))
                .map(span ->
                        new Span(Math.max(span.from(), times.from()), Math.min(span.to(), times.to()), span.stage()));
    }

    public Track with(TimeRange times, UnaryOperator<Stage> change) {
        List<Span> joined = new ArrayList<>();
        Consumer<Span> add = span -> {
            int last = joined.size() - 1;
            if (last >= 0 && joined.get(last).stage().equals(span.stage())) {
                joined.set(last, new Span(joined.get(last).from(), span.to(), span.stage()));
            } else {
                joined.add(span);
            }
        };
        during(TimeRange.before(times.from())).forEach(add);
        during(times).forEach(span -> add.accept(new Span(span.from(), span.to(), change.apply(span.stage()))));
        during(TimeRange.since(Math.max(times.from(), times.to()))).forEach(add);
        return new Track(List.copyOf(joined));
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

    /** The track without what an operator does not see. */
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
