package io.dateline.internal.control.upkeep;

import io.dateline.DatelineException;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.StoreReview;
import io.dateline.internal.control.membership.Member;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Keeps the catalog fresh, creates tables ahead, applies retention and reviews the stores, off the request path. */
public final class TargetUpkeep {

    private final SharedState shared;
    private final TableAgent agent;
    private final TargetCatalog target;
    private Deadline nextCheck;
    private Deadline routine;
    private RecordHead.@Nullable Target loaded;

    /** Takes what start-up gave the target, if it reached it. */
    public TargetUpkeep(SharedState shared, TableAgent agent, RecordHead.@Nullable Target provided) {
        this.shared = shared;
        this.agent = agent;
        this.target = shared.catalogs().target();
        this.loaded = provided;
        boolean retains = shared.table().spec().upkeep().retention() != null;
        this.nextCheck = Deadline.in(retains ? Duration.ZERO : shared.settings().upkeep());
        this.routine = Deadline.in(shared.plane().routine());
    }

    /** One round, which does only what is due or what new routes need. Gives the wait before the next. */
    public Duration turn() {
        RouteRecord state = agent.state();
        OptionalLong routedFrom =
                shared.stays() ? OptionalLong.empty() : state.map().routedFrom();
        boolean checks = nextCheck.hasPassed();
        boolean isDue = checks && (routine.hasPassed() || (routedFrom.isPresent() && target.hasWorkDue()));
        TableAgent.TargetView view = agent.target();
        if (routedFrom.isEmpty()) {
            agent.report(new TableAgent.TargetView(view.prepared(), view.floor(), null));
        } else if (isDue || view.problem() != null || isBehind(state, routedFrom.getAsLong())) {
            try {
                prepare(state, routedFrom.getAsLong(), isDue);
            } catch (DatelineException e) {
                agent.report(new TableAgent.TargetView(0, view.floor(), e.getMessage()));
                throw e;
            }
        }
        if (checks) {
            nextCheck = Deadline.in(shared.settings().upkeep());
        }
        if (isDue) {
            routine = Deadline.in(shared.plane().routine());
            if (state.head().target() != null && !shared.stays()) {
                StoreReview.ofEverything(shared, state).record(agent.id());
            }
        }
        return Duration.ofNanos(Math.max(0, nextCheck.remainingNanos()));
    }

    /** Rows enter HANDOVER only once every instance has just read the catalog, and so has every table they need. */
    private boolean isBehind(RouteRecord state, long routedFrom) {
        return routedFrom < state.head().providedFrom()
                || !Objects.equals(loaded, state.head().target())
                || (agent.target().prepared() < state.version() && state.map().any(Stage::awaitsPreparation));
    }

    private void prepare(RouteRecord state, long routedFrom, boolean isDue) {
        if (state.head().target() == null && shared.table().spec().fixedRoutes() == null) {
            // This instance's target may be only the default, which the routes were not meant for.
            throw new StoreException("The target has yet to be reached by an instance that has the fixed route", null);
        }
        if (routedFrom < state.head().providedFrom()) {
            RecordHead.Target provided = shared.provide(routedFrom);
            shared.records()
                    .update(current ->
                            current.map().any(Stage::routed) ? current.provided(shared.table(), provided) : current);
        }
        Side side = target.refresh();
        boolean expiring = isDue && target.raiseFloor();
        if (isDue) {
            side = target.provide(routedFrom);
        }
        if (state.map().any(stage -> stage.awaitsPreparation() && !stage.forced())) {
            // The move may have been recorded long ago.
            StoreReview.ofEverything(shared, state).record(agent.id());
        }
        loaded = state.head().target();
        agent.report(new TableAgent.TargetView(state.version(), side.tables().floor(), null));
        if (expiring) {
            Retention.dropBelow(side.tables().floor(), target, shared, Member.Progress::floor);
        }
    }
}
