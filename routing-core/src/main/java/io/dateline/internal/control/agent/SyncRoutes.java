package io.dateline.internal.control.agent;

import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;

/** This instance's routes as sync must see them, with each stage in its {@linkplain Stage#syncPhase phase for sync}. */
public final class SyncRoutes implements RouteSource {
    private final RouteSource served;
    private volatile Seen latest = new Seen(RouteMap.LEGACY, Routes.LEGACY);

    private record Seen(RouteMap map, Routes routes) {}

    SyncRoutes(RouteSource served) {
        this.served = served;
    }

    @Override
    public Routes current() {
        // This throws if the instance no longer serves.
        served.current();
        return latest.routes();
    }

    /** The lease has the routes as they are served. */
    @Override
    public Lease beginWrite() {
        return served.beginWrite();
    }

    /** Takes the instance's new routes. It visits every account, so it is not for a request's thread. */
    void follow(RouteMap map) {
        latest = seen(map);
    }

    public Routes of(RouteMap map) {
        return seen(map).routes();
    }

    @SuppressWarnings("ReferenceEquality") // a map is replaced only when the routes change
    private Seen seen(RouteMap map) {
        Seen known = latest;
        return known.map() == map ? known : new Seen(map, map.routes(Stage::syncPhase));
    }
}
