package io.dateline.internal.control;

import io.dateline.Phase;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The routes as sync must see them where legacy is supplied. It stays the writer in READ_TARGET, and so the source,
 * which for a CQL legacy is what HANDOVER means.
 */
final class LegacyWrites implements RouteSource {
    private final RouteSource routes;
    private volatile Seen last = new Seen(Routes.LEGACY, Routes.LEGACY);

    private record Seen(Routes served, Routes synced) {}

    LegacyWrites(RouteSource routes) {
        this.routes = routes;
    }

    static Routes forSync(Routes served) {
        UnaryOperator<Timeline> change =
                timeline -> timeline.with(TimeRange.ALL, phase -> phase == Phase.READ_TARGET ? Phase.HANDOVER : phase);
        Map<String, Timeline> overrides = new HashMap<>(served.overrides());
        overrides.replaceAll((account, timeline) -> change.apply(timeline));
        return new Routes(served.cohorts().stream().map(change).toList(), overrides);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // a snapshot is replaced only when the routes change
    public Routes current() {
        Routes served = routes.current();
        Seen seen = last;
        if (seen.served() != served) {
            seen = new Seen(served, forSync(served));
            last = seen;
        }
        return seen.synced();
    }

    @Override
    public Lease beginWrite() {
        return routes.beginWrite();
    }
}
