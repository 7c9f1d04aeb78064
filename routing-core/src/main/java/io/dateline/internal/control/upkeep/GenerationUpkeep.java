package io.dateline.internal.control.upkeep;

import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import java.time.Duration;
import java.util.Objects;

/** Creates tables ahead and applies retention in the generation that the last migration left, whatever the routes say. */
public final class GenerationUpkeep {
    private final SharedState shared;
    private final TableAgent agent;
    private final TargetCatalog tables;
    private Deadline routine;

    public GenerationUpkeep(SharedState shared, TableAgent agent, TargetCatalog tables) {
        this.shared = shared;
        this.agent = agent;
        this.tables = tables;
        this.routine = Deadline.in(shared.plane().routine());
    }

    /** One round, which makes no request unless something is due. Gives the wait before the next. */
    public Duration turn() {
        boolean expiring = false;
        if (routine.hasPassed() || tables.hasWorkDue()) {
            expiring = tables.raiseFloor();
            tables.provideAhead();
            routine = Deadline.in(shared.plane().routine());
        }
        long floor = tables.loaded().orElseThrow().tables().floor();
        if (agent.reportEarlierFloor(floor)) {
            agent.poll();
        }
        if (expiring) {
            Retention.dropBelow(
                    floor,
                    tables,
                    shared,
                    progress -> Objects.requireNonNullElse(progress.earlierFloor(), Long.MIN_VALUE));
        }
        return shared.settings().upkeep();
    }
}
