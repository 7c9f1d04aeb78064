package io.dateline.internal.shadow;

import static java.util.Objects.requireNonNull;

import io.dateline.Phase;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A snapshot of the routes, twice: with the rows that both stores should have read from legacy, and from the target. */
final class ShadowRoutes {
    private final Routes fromLegacy;
    private final boolean any;
    private @Nullable Routes fromTarget;

    /** Takes the routes as sync sees them, which show rows in READ_TARGET as in HANDOVER if legacy has every write. */
    ShadowRoutes(Routes fromLegacy) {
        this.fromLegacy = fromLegacy;
        this.any = fromLegacy.span(ShadowRoutes::isCompared).isPresent();
    }

    static boolean isCompared(Phase phase) {
        return phase == Phase.SHADOW_READ || phase == Phase.HANDOVER;
    }

    Routes fromLegacy() {
        return fromLegacy;
    }

    /** Whether any row is compared. */
    boolean any() {
        return any;
    }

    /** The first call visits every account, so it is not for a caller's thread. */
    synchronized Routes fromTarget() {
        if (fromTarget == null) {
            Map<Timeline, Timeline> moved = new HashMap<>();
            fromLegacy
                    .distinct()
                    .forEach(timeline -> moved.put(
                            timeline,
                            timeline.with(TimeRange.ALL, phase -> isCompared(phase) ? Phase.READ_TARGET : phase)));
            Map<String, Timeline> overrides = new HashMap<>(fromLegacy.overrides());
            overrides.replaceAll((account, timeline) -> requireNonNull(moved.get(timeline)));
            fromTarget = new Routes(
                    fromLegacy.cohorts().stream()
                            .map(timeline -> requireNonNull(moved.get(timeline)))
                            .toList(),
                    overrides);
        }
        return fromTarget;
    }
}
