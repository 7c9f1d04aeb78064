package io.dateline.internal.control;

import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;

/** This instance's routes as sync must see them, with each stage in its {@linkplain Stage#syncPhase phase for sync}. */
final class SyncRoutes implements RouteSource {
    private final Follower follower;
    private volatile Seen last = new Seen(RouteMap.LEGACY, Routes.LEGACY);

    private record Seen(RouteMap map, Routes routes) {}

    SyncRoutes(Follower follower) {
        this.follower = follower;
    }

    @Override
    public Routes current() {
        // This throws if the instance no longer serves.
        follower.routes().current();
        return of(follower.state().map());
    }

    /** The lease has the routes as they are served. */
    @Override
    public Lease beginWrite() {
        return follower.routes().beginWrite();
    }

    @SuppressWarnings("ReferenceEquality") // a map is replaced only when the routes change
    Routes of(RouteMap map) {
        Seen seen = last;
        if (seen.map() != map) {
            seen = new Seen(map, map.routes(Stage::syncPhase));
            last = seen;
        }
        return seen.routes();
    }
}
