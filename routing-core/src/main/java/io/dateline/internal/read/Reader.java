package io.dateline.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dateline.Limits;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.SuppliedLegacy;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.plan.Plan;
import io.dateline.internal.plan.Planner;
import io.dateline.internal.plan.Router;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Computed;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.Topology;
import java.time.Clock;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The read path of one table: route, plan, then run. */
public final class Reader {
    private final Catalogs catalogs;
    private final Clock calendar;
    private final Limits limits;
    private final Workers workers;
    private final SuppliedRows.@Nullable Access supplied;
    private final Select.Factory selects = new Select.Factory();
    private final Sparseness.ByShape sparseness = new Sparseness.ByShape();

    public Reader(Catalogs catalogs, Clock calendar, Limits limits, Workers workers) {
        this.catalogs = catalogs;
        this.calendar = calendar;
        this.limits = limits;
        this.workers = workers;
        this.supplied = SuppliedLegacy.of(catalogs.table())
                .map(legacy -> new SuppliedRows.Access(legacy, workers))
                .orElse(null);
    }

    public BoundQuery bind(Query query) {
        return bind(catalogs.table(), query, List.of());
    }

    public BoundQuery bind(Table table, Query query, List<Computed> computed) {
        return BoundQuery.of(table, query, computed, limits);
    }

    /** Plans a read under these routes. No row is requested until one is asked for. */
    public CompletableFuture<Reading> open(BoundQuery query, Routes routes) {
        return open(query, routes, optionsOf(query.query()), UnaryOperator.identity());
    }

    public static RequestOptions optionsOf(Query query) {
        return RequestOptions.of(
                query.consistency().orElse(null), query.timeout().orElse(null));
    }

    /** Plans a read whose requests have other options than the query's, or go through another client of each store. */
    public CompletableFuture<Reading> open(
            BoundQuery query, Routes routes, RequestOptions options, UnaryOperator<StoreClient> through) {
        Map<Role, TimeRange> needs = new Router(query, routes).needs();
        if (supplied != null) {
            needs.remove(Role.LEGACY);
        }
        return workers.then(
                catalogs.covering(query.table(), needs),
                sides -> completedFuture(open(query, routes, options, through, sides)));
    }

    /** Plans a read of these target tables alone, whatever the routes and the catalog say. */
    public Reading openInTarget(BoundQuery query, Side target) {
        Routes routes = Routes.of(Timeline.LEGACY.with(TimeRange.ALL, any -> Phase.TARGET), Map.of());
        return open(query, routes, optionsOf(query.query()), UnaryOperator.identity(), Map.of(Role.TARGET, target));
    }

    private Reading open(
            BoundQuery query,
            Routes routes,
            RequestOptions options,
            UnaryOperator<StoreClient> through,
            Map<Role, Side> sides) {
        Map<Role, StoreClient> stores = new EnumMap<>(Role.class);
        Map<Role, PhysicalTables> tables = new EnumMap<>(Role.class);
        Map<Role, Topology> topologies = new EnumMap<>(Role.class);
        sides.forEach((role, side) -> {
            stores.put(role, through.apply(side.store()));
            tables.put(role, side.tables());
            topologies.put(role, side.store().topology());
        });
        if (supplied != null) {
            tables.put(Role.LEGACY, supplied.legacy().tables());
            topologies.put(Role.LEGACY, supplied.legacy());
        }
        Plan plan = new Planner(query, routes, tables, topologies, calendar.millis()).plan(limits);
        Requests requests =
                new Requests(stores, options, query.query().pageSize().orElse(Integer.MAX_VALUE));
        Pipeline pipeline = new Pipeline(plan, new Leaves(plan, selects, supplied, requests, limits), limits);
        return new Reading(plan, requests, pipeline, pipeline.build(sparseness), workers);
    }
}
