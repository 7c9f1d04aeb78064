package io.dateline.internal.read;

import io.dateline.Limits;
import io.dateline.Phase;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.plan.Plan;
import io.dateline.internal.plan.Planner;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.store.RequestOptions;
import java.util.Map;

/** Temporary. */
public final class SideReader {
    private SideReader() {}

    public static Reading open(BoundQuery query, Side side, RequestOptions options, Workers workers) {
        Routes routes = Routes.of(Timeline.LEGACY.with(TimeRange.ALL, any -> Phase.TARGET), Map.of());
        Plan plan = new Planner(
                        query,
                        routes,
                        Map.of(Role.TARGET, side.tables()),
                        Map.of(Role.TARGET, side.store().topology()),
                        workers.clock().millis())
                .plan(Limits.DEFAULT);
        Requests requests = new Requests(
                Map.of(Role.TARGET, side.store()),
                options,
                query.query().pageSize().orElse(Integer.MAX_VALUE));
        Pipeline pipeline = new Pipeline(plan, new Select.Factory(), null, requests);
        return new Reading(plan, requests, pipeline, pipeline.build(Limits.DEFAULT), workers);
    }
}
