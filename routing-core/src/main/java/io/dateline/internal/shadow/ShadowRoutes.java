package io.dateline.internal.shadow;

import static java.util.Objects.requireNonNull;

import io.dateline.Phase;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A snapshot of the routes, beside what they will be once the rows in SHADOW_READ are read from the target. */
final class ShadowRoutes {
    private final Routes today;
    private final boolean any;
    private @Nullable Routes afterMove;

    ShadowRoutes(Routes today) {
        this.today = today;
        this.any = today.span(phase -> phase == Phase.SHADOW_READ).isPresent();
    }

    Routes today() {
        return today;
    }

    /** Whether any row is in SHADOW_READ. */
    boolean any() {
        return any;
    }

    /** The first call visits every account, so it is not for a caller's thread. */
    synchronized Routes afterMove() {
        if (afterMove == null) {
            Map<Timeline, Timeline> moved = new HashMap<>();
            today.distinct()
                    .forEach(timeline -> moved.put(
                            timeline,
                            timeline.with(
                                    TimeRange.ALL, phase -> phase == Phase.SHADOW_READ ? Phase.READ_TARGET : phase)));
            Map<String, Timeline> overrides = new HashMap<>(today.overrides());
            overrides.replaceAll((account, timeline) -> requireNonNull(moved.get(timeline)));
            afterMove = new Routes(
                    today.cohorts().stream()
                            .map(timeline -> requireNonNull(moved.get(timeline)))
                            .toList(),
                    overrides);
        }
        return afterMove;
    }
}
