package io.dateline.internal.control;

import io.dateline.internal.catalog.LegacyCatalog;
import io.dateline.internal.store.Deadline;
import java.time.Duration;

/** Notices changes of schema off the request path. Each method is one round, and gives the wait before the next. */
final class SchemaUpkeep {
    private final Shared shared;
    private final Follower follower;
    private Deadline fullLook;
    private long routesSeen;

    SchemaUpkeep(Shared shared, Follower follower) {
        this.shared = shared;
        this.follower = follower;
        this.fullLook = Deadline.in(shared.settings().upkeep());
    }

    /** Now and then it looks although the schema's version is the same, in case it was misled by a node that lagged. */
    Duration followLegacy() {
        LegacyCatalog legacy = shared.catalogs().legacy();
        if (legacy != null && fullLook.hasPassed()) {
            legacy.refresh();
            fullLook = Deadline.in(shared.settings().upkeep());
        } else if (legacy != null) {
            legacy.follow();
        }
        return shared.settings().poll();
    }

    /** The target is left alone while every row is in LEGACY. */
    Duration followTarget() {
        State state = follower.state();
        if (state.map().any(Stage::routed)) {
            shared.catalogs().target().follow(state.version() != routesSeen);
            routesSeen = state.version();
        }
        return shared.settings().poll();
    }
}
