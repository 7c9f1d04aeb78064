package io.dateline.internal.control.moves;

import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.StoreReview;
import io.dateline.internal.control.membership.Member;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.MovePlan;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plans and records the moves of one table, and waits for them. Methods block. */
public final class Mover {
    private final SharedState shared;
    private final Table table;
    private final TableAgent agent;
    private final SpotCheck spotCheck;

    public Mover(SharedState shared, TableAgent agent, SpotCheck spotCheck) {
        this.shared = shared;
        this.table = shared.table();
        this.agent = agent;
        this.spotCheck = spotCheck;
    }

    SharedState shared() {
        return shared;
    }

    /**
     * Plans a move by the stores as they are now.
     *
     * @param recording whether to record what is found there, which stays true even if the move is refused
     */
    public MovePlan rehearse(Move move, boolean recording) {
        ResolvedScope rows = ResolvedScope.of(table, move.scope());
        RouteRecord state = shared.records().read();
        Proposal proposal = new Proposal(table, move, rows, shared.served(state));
        Optional<Hold> refusal = shared.tables()
                .shortage()
                .map(reason -> new Hold(Gate.REPLICAS, reason))
                .or(() -> ended(state));
        if (refusal.isPresent()) {
            return proposal.plan(refusal, List.of());
        }
        Optional<Hold> targetDown = Optional.empty();
        StoreReview review = null;
        if (proposal.advances()) {
            try {
                shared.catalogs().target().refresh();
                review = StoreReview.ofEverything(shared, state);
            } catch (StoreException e) {
                targetDown = Optional.of(new Hold(Gate.TARGET, String.valueOf(e.getMessage())));
            }
        } else if (!move.force() && !proposal.changed().isEmpty()) {
            review = StoreReview.ofLegacy(shared);
        }
        RouteRecord reviewed =
                review == null ? state : recording ? review.record(agent.id()) : review.applyTo(state, agent.id());
        proposal = review == null ? proposal : new Proposal(table, move, rows, reviewed.map());
        MovePlan plan = assess(Gates.of(shared, reviewed), rows, proposal, targetDown);
        if (plan.hold() != null
                || move.force()
                || proposal.changed().stream().noneMatch(stage -> stage.advances() && stage.crossesGate())) {
            return plan;
        }
        return proposal.plan(sample(rows, reviewed, recording, null), List.of());
    }

    /** Gives the target the tables that a move needs, if it needs any. That may fail or take long, so a group does it first. */
    Optional<RecordHead.Target> prepare(Move move) {
        Proposal proposal = new Proposal(
                table,
                move,
                ResolvedScope.of(table, move.scope()),
                shared.records().read().map());
        if (!proposal.changed().isEmpty()) {
            shared.createTables();
            agent.join();
        }
        if (!proposal.advances()) {
            return Optional.empty();
        }
        RecordHead.Target provided = shared.provide(proposal.map().routedFrom().orElseThrow());
        // Notes the tables that were just made, so that it shows if they are made again.
        StoreReview.ofTables(shared).record(agent.id());
        return Optional.of(provided);
    }

    /** Records a move that has been {@linkplain #prepare prepared}, as part of a group if one is given. */
    void record(Move move, RecordHead.@Nullable Target provided, @Nullable String group) {
        ResolvedScope rows = ResolvedScope.of(table, move.scope());
        if (!shared.tables().exist()) {
            return;
        }

        shared.records().update(current -> {
            Proposal proposal = new Proposal(table, move, rows, current.map(), group);
            MovePlan plan = refuseIfHeld(assess(Gates.of(shared, current), rows, proposal, Optional.empty()));
            RouteRecord moved = shared.recorded(current).shapedBy(table).withMap(proposal.map());
            if (moved.version() == current.version()) {
                return current;
            }
            String skipped = plan.skipped().isEmpty()
                    ? ""
                    : ", skipping " + plan.skipped().stream().map(Hold::gate).toList();
            return (provided == null ? moved : moved.provided(table, provided))
                    .noting(
                            Objects.toString(move.by(), agent.id()),
                            move.force() ? AuditEntry.Action.FORCED_MOVE : AuditEntry.Action.MOVE,
                            move.inFull() + skipped);
        });
    }

    /** Waits until a move has ended. A rollback has ended once every instance that can still serve has its last step. */
    void await(Move move, Deadline deadline, Duration wait) {
        ResolvedScope rows = ResolvedScope.of(table, move.scope());
        ResolvedScope touched = move.kind() == Move.Kind.CUTOVER
                ? ResolvedScope.of(table, move.scope().from(Route.BEGINNING))
                : rows;
        long version = -1;
        List<Stage> stages = List.of();
        while (true) {
            RouteRecord state = shared.records().read();
            if (state.version() != version) {
                version = state.version();
                stages = state.map().stages(touched);
            }
            if (stages.stream().noneMatch(state::isUnderWay)
                    || (move.kind() == Move.Kind.ROLLBACK
                            && agent.isHeldBySilence()
                            && stages.stream().noneMatch(Stage::moves)
                            && Gates.view(shared, state).settling(stages, true).isEmpty())) {
                checkArrived(move, rows, state);
                return;
            }
            if (deadline.hasPassed()) {
                throw new MoveHeldException(
                        table.name(),
                        "the move is recorded, and goes on, but has not ended within " + wait,
                        progress(Gates.view(shared, state), stages)
                                .orElse(new Hold(Gate.SETTLING, "Its next step is being taken.")));
            }
            Futures.pause(shared.settings().poll().dividedBy(20));
        }
    }

    /** What rows that are under way are waiting for. */
    public static Optional<Hold> progress(Gates gates, List<Stage> stages) {
        return stages.stream()
                .filter(Stage::moves)
                .flatMap(stage -> gates.beforeStep(stage).stream())
                .findFirst()
                .or(() -> gates.settling(stages));
    }

    /** Why no move can be made at run time, if none can. */
    Optional<Hold> fixed(Gates gates) {
        Optional<String> holder = table.spec().fixedRoutes() != null && !shared.stays()
                ? Optional.of(agent.id())
                : gates.members().stream()
                        .filter(member -> member.registration().fixed() && !member.silent())
                        .map(Member::id)
                        .findFirst();
        return holder.map(id -> new Hold(
                Gate.FIXED,
                "The routes are fixed in the settings of instance %s. Change 'route' there, or remove it, which moves nothing."
                        .formatted(id)));
    }

    MovePlan refuseIfHeld(MovePlan plan) {
        if (plan.hold() != null) {
            throw new MoveHeldException(table.name(), "the move is refused, and no row has moved", plan.hold());
        }
        return plan;
    }

    /** A retired table has nowhere to go until its settings name a new place or layout. */
    private Optional<Hold> ended(RouteRecord state) {
        if (state.head().retired() == null && !shared.stays()) {
            return Optional.empty();
        }
        boolean namesLegacy =
                state.head().retired() == null && table.legacyKind().hasRows();
        return Optional.of(new Hold(
                namesLegacy ? Gate.LAYOUT : Gate.FIXED,
                "Legacy has been retired. " + NextSteps.toMigrateAgain(namesLegacy)));
    }

    /** A difference proves nothing while the journal has entries, so the sample is taken again if they go within a
     * grace period of the first that differed. */
    private Optional<Hold> sample(ResolvedScope rows, RouteRecord state, boolean recording, @Nullable Deadline begun) {
        // Other rows of the scope, which are past the gate or not heading for it, may differ for a reason.
        Routes proven = state.map().routes(stage -> stage.proof() == null ? Phase.LEGACY : stage.syncPhase());
        Supplier<Optional<Hold>> journal = () -> Gates.view(shared, state).journal();
        Optional<Hold> before = journal.get();
        Optional<String> difference;
        try {
            difference = spotCheck.difference(rows, proven);
        } catch (StoreException e) {
            return Optional.of(new Hold(Gate.TARGET, "A sample of the rows could not be compared. " + e.getMessage()));
        }
        Optional<Hold> owed = difference.flatMap(found -> before.or(journal));
        if (owed.isPresent()) {
            Deadline deadline = begun == null ? Deadline.in(shared.settings().grace()) : begun;
            while (!deadline.hasPassed()) {
                Futures.pause(shared.settings().poll());
                if (journal.get().isEmpty()) {
                    return sample(rows, state, recording, deadline);
                }
            }
            return owed;
        }
        if (difference.isPresent() && recording) {
            String reason = "a sample taken for a move found " + difference.get();
            shared.records().update(current -> current.voiding(ResolvedScope.ROUTED, agent.id(), reason));
        }
        return difference.map(found -> new Hold(
                Gate.VERIFICATION,
                ("The stores differ, although these rows were verified: a sample found %s. Stop any program that writes "
                                + "to either store without Dateline, then repair and verify.")
                        .formatted(found)));
    }

    private MovePlan assess(Gates gates, ResolvedScope rows, Proposal proposal, Optional<Hold> targetDown) {
        Optional<Hold> refusal = ended(gates.state()).or(() -> fixed(gates)).or(proposal::conflict);
        if (proposal.advances()) {
            refusal = refusal.or(() -> shared.unacknowledged().map(reason -> new Hold(Gate.BYPASS, reason)))
                    .or(() -> shared.unroutable()
                            .against(proposal.map())
                            .map(reason -> new Hold(Gate.UNROUTABLE, reason)))
                    .or(gates::unfitInstances)
                    .or(() -> targetDown)
                    .or(() -> gates.accessPaths().filter(hold -> hold.gate() != Gate.BUILDING));
        }
        // A later cutover moves the rows before it.
        ResolvedScope touched =
                proposal.changed().stream().allMatch(Stage::advances) ? rows : rows.during(TimeRange.ALL);
        return proposal.plan(refusal, gates.beforeMove(touched, proposal.changed()));
    }

    /** The rows are at rest. If the move would still change them, something ended it or took them elsewhere. */
    private void checkArrived(Move move, ResolvedScope rows, RouteRecord state) {
        boolean allBack = move.kind() != Move.Kind.ROLLBACK
                && state.map().tracks(rows).stream()
                        .anyMatch(track -> track.firstRouted().isEmpty())
                && (rows.routedOnly() || move.kind() == Move.Kind.CUTOVER);
        Proposal again = allBack ? null : new Proposal(table, move, rows, state.map());
        if (again == null || !again.changed().isEmpty()) {
            Hold overtaken = new Hold(Gate.CONFLICT, "Another change overtook it, as the audit log shows.");
            Hold hold = again == null
                    ? null
                    : assess(Gates.of(shared, state), rows, again, Optional.empty())
                            .hold();
            throw new MoveHeldException(
                    table.name(), "the move ended short of its goal", hold == null ? overtaken : hold);
        }
    }
}
