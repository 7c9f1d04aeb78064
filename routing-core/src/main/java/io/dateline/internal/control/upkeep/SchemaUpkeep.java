package io.dateline.internal.control.upkeep;

import io.dateline.internal.catalog.LegacyCatalog;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import java.time.Duration;

/** Notices changes of schema off the request path. Each method is one round, and gives the wait before the next. */
public final class SchemaUpkeep {
    private final SharedState shared;
    private final TableAgent agent;
    private Deadline fullLook;
    private long routesSeen;

    public SchemaUpkeep(SharedState shared, TableAgent agent) {
        this.shared = shared;
        this.agent = agent;
        this.fullLook = Deadline.in(shared.settings().upkeep());
    }

    /** Now and then it looks although the schema's version is the same, in case it was misled by a node that lagged. */
    public Duration followLegacy() {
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
    public Duration followTarget() {
        RouteRecord state = agent.state();
        if (state.map().any(Stage::routed)) {
            shared.catalogs().target().follow(state.version() != routesSeen);
            routesSeen = state.version();
        }
        return shared.settings().poll();
    }
}
