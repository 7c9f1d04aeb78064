package io.dateline.internal.control.moves;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.CopyJobs;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.gates.StoreReview;
import io.dateline.internal.control.membership.Registrations;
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
import io.dateline.migration.JournalDepth;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.MirrorCounts;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.MovePlan;
import io.dateline.migration.ParkedWrite;
import io.dateline.migration.ShadowReport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** What an operator can ask of a table's routes. */
public final class TableMigration implements Migration {
    private static final int MOST_LISTED = 10_000;

    private final SharedState shared;
    private final Table table;
    private final TableAgent agent;
    private final SpotCheck spotCheck;
    private final Supplier<MirrorCounts> counts;
    private final Supplier<ShadowReport> shadowReads;
    private final Runnable wake;

    /** Takes what makes this instance act on a change now, and not at its next poll. */
    public TableMigration(
            SharedState shared,
            TableAgent agent,
            SpotCheck spotCheck,
            Supplier<MirrorCounts> counts,
            Supplier<ShadowReport> shadowReads,
            Runnable wake) {
        this.shared = shared;
        this.table = shared.table();
        this.agent = agent;
        this.spotCheck = spotCheck;
        this.counts = counts;
        this.shadowReads = shadowReads;
        this.wake = wake;
    }

    @Override
    public String table() {
        return table.name();
    }

    @Override
    public MovePlan plan(Move move) {
        return rehearse(move, false);
    }

    @Override
    public MovePlan move(Move move) {
        MovePlan rehearsed = refuseIfHeld(rehearse(move, true));
        ResolvedScope rows = ResolvedScope.of(table, move.scope());
        RouteRecord read = shared.records().read();
        Proposal first = new Proposal(table, move, rows, read.map());
        if (first.map().equals(read.map())) {
            return rehearsed;
        }
        shared.tables().create();
        agent.join();
        RecordHead.Target provided =
                first.advances() ? shared.provide(first.map().routedFrom().orElseThrow()) : null;
        if (provided != null) {
            // Notes the tables that were just made, so that it shows if they are made again.
            StoreReview.ofTables(shared).record(agent.id());
        }
        shared.records().update(current -> {
            Gates gates = new Gates(shared, current);
            Proposal proposal = new Proposal(table, move, rows, current.map());
            MovePlan plan = refuseIfHeld(assess(gates, rows, proposal, Optional.empty()));
            RouteRecord moved = shared.recorded(current).shapedBy(table).withMap(proposal.map());
            if (moved.version() == current.version()) {
                return current;
            }
            return (provided == null ? moved : moved.provided(table, provided))
                    .noting(
                            Objects.toString(move.by(), agent.id()),
                            move.force() ? AuditEntry.Action.FORCED_MOVE : AuditEntry.Action.MOVE,
                            move
                                    + (plan.skipped().isEmpty()
                                            ? ""
                                            : ", skipping "
                                                    + plan.skipped().stream()
                                                            .map(Hold::gate)
                                                            .toList()));
        });
        wake.run();
        return rehearsed;
    }

    @Override
    public MovePlan move(Move move, Duration wait) {
        Deadline deadline = Deadline.in(wait);
        MovePlan plan = move(move);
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
            if (stages.stream().noneMatch(state::isUnderWay)) {
                checkArrived(move, rows, state);
                return plan;
            }
            if (deadline.hasPassed()) {
                throw new MoveHeldException(
                        table.name(),
                        "the move is recorded, and goes on, but has not ended within " + wait,
                        progress(new Gates(shared, state), stages)
                                .orElse(new Hold(Gate.SETTLING, "Its next step is being taken.")));
            }
            Futures.pause(shared.settings().poll().dividedBy(20));
        }
    }

    @Override
    public MigrationStatus status() {
        Gates gates = new Gates(shared, shared.records().read());
        RouteRecord state = gates.state();
        List<Stage> shadowed = state.map().stages(stage -> stage.phase() == Phase.SHADOW_READ).stream()
                .map(stage -> stage.headingFor(Phase.HANDOVER, false))
                .toList();
        return new MigrationStatus(
                table.name(),
                state.version(),
                state.head().settledVersion() == state.version(),
                fixed(gates).isPresent(),
                state.map().any(Stage::moves),
                progress(gates, state.map().stages(stage -> true))
                        .or(() -> gates.beforeMove(ResolvedScope.ROUTED, shadowed).stream()
                                .findFirst())
                        .or(gates::dispute)
                        .orElse(null),
                StatusView.groups(state.map().withStages(shared::aged)),
                StatusView.instances(gates.members(), agent.id()),
                shared.copyJobs().list().stream().map(CopyJobs.Job::name).toList(),
                shared.tables().exist() ? shared.journal().depth() : JournalDepth.EMPTY,
                counts.get(),
                shadowReads.get());
    }

    @Override
    public List<MigrationStatus.Stretch> routeOf(String account) {
        return agent.state()
                .map()
                .of(table.accounts().parse(account))
                .with(TimeRange.ALL, shared::aged)
                .stretches();
    }

    @Override
    public MirrorCounts mirrorCounts() {
        return counts.get();
    }

    @Override
    public ShadowReport shadowReads() {
        return shadowReads.get();
    }

    @Override
    public String planEviction(String instance) {
        Registrations.Member member = evictable(instance);
        return "Will evict instance %s, silent since %s. Be sure that it is dead: one that still serves can lose writes."
                .formatted(member.id(), Instant.ofEpochMilli(member.beat().at()));
    }

    @Override
    public void evict(String instance, String by) {
        Registrations.Member member = evictable(instance);
        agent.evict(
                member, by, "silent since " + Instant.ofEpochMilli(member.beat().at()));
        wake.run();
    }

    @Override
    public List<AuditEntry> audit(int limit) {
        return shared.records().audit(checked(limit));
    }

    @Override
    public List<ParkedWrite> parked(int limit) {
        checked(limit);
        return shared.tables().exist() ? shared.journal().parked(limit) : List.of();
    }

    @Override
    public long retryParked(String by) {
        // While the target had no table for a row, a later delete of it left no tombstone there.
        Runnable voiding = voiding(by, "parked writes are retried");
        long retried = shared.tables().exist() ? shared.journal().retryParked(voiding) : 0;
        noteParked(retried, by, AuditEntry.Action.PARKED_RETRIED);
        return retried;
    }

    @Override
    public long discardParked(String by) {
        Runnable voiding = voiding(by, "parked writes are discarded");
        long discarded = shared.tables().exist() ? shared.journal().discardParked(voiding) : 0;
        noteParked(discarded, by, AuditEntry.Action.PARKED_DISCARDED);
        return discarded;
    }

    /** What rows that are under way are waiting for. */
    public static Optional<Hold> progress(Gates gates, List<Stage> stages) {
        return stages.stream()
                .filter(Stage::moves)
                .flatMap(stage -> gates.beforeStep(stage).stream())
                .findFirst()
                .or(() -> gates.settling(stages));
    }

    /**
     * Plans a move by the stores as they are now.
     *
     * @param recording whether to record what is found there, which stays true even if the move is refused
     */
    private MovePlan rehearse(Move move, boolean recording) {
        ResolvedScope rows = ResolvedScope.of(table, move.scope());
        RouteRecord state = shared.records().read();
        Proposal proposal = new Proposal(table, move, rows, state.map());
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
        if (review != null) {
            state = recording ? review.record(agent.id()) : review.applyTo(state, agent.id());
            proposal = new Proposal(table, move, rows, state.map());
        }
        MovePlan plan = assess(new Gates(shared, state), rows, proposal, targetDown);
        if (plan.hold() != null
                || move.force()
                || proposal.changed().stream().noneMatch(stage -> stage.advances() && stage.crossesGate())) {
            return plan;
        }
        return proposal.plan(sample(rows, state, recording), List.of());
    }

    private Optional<Hold> sample(ResolvedScope rows, RouteRecord state, boolean recording) {
        // Other rows of the scope, which are past the gate or not heading for it, may differ for a reason.
        Routes proven = state.map().routes(stage -> stage.proof() == null ? Phase.LEGACY : stage.syncPhase());
        Optional<String> difference;
        try {
            difference = spotCheck.difference(rows, proven);
        } catch (StoreException e) {
            return Optional.of(new Hold(Gate.TARGET, "A sample of the rows could not be compared. " + e.getMessage()));
        }
        if (difference.isPresent() && recording) {
            voiding(agent.id(), "a sample taken for a move found " + difference.get())
                    .run();
        }
        return difference.map(found -> new Hold(
                Gate.VERIFICATION,
                ("The stores differ, although these rows were verified: a sample found %s. Stop any program that writes "
                                + "to either store without Dateline, then repair and verify.")
                        .formatted(found)));
    }

    private MovePlan assess(Gates gates, ResolvedScope rows, Proposal proposal, Optional<Hold> targetDown) {
        Optional<Hold> refusal = fixed(gates).or(proposal::conflict);
        if (proposal.advances()) {
            refusal = refusal.or(() -> shared.unacknowledged().map(reason -> new Hold(Gate.BYPASS, reason)))
                    .or(gates::upgrade)
                    .or(() -> targetDown);
        }
        // A later cutover moves the rows before it.
        ResolvedScope touched =
                proposal.changed().stream().allMatch(Stage::advances) ? rows : rows.during(TimeRange.ALL);
        return proposal.plan(refusal, gates.beforeMove(touched, proposal.changed()));
    }

    private Optional<Hold> fixed(Gates gates) {
        Optional<String> holder = table.spec().fixedRoutes() != null
                ? Optional.of(agent.id())
                : gates.members().stream()
                        .filter(member -> member.registration().fixed() && !member.isSilent())
                        .map(Registrations.Member::id)
                        .findFirst();
        return holder.map(id -> new Hold(
                Gate.FIXED,
                "The routes are fixed in the settings of instance %s. Change 'route' there, or remove it, which moves nothing."
                        .formatted(id)));
    }

    private MovePlan refuseIfHeld(MovePlan plan) {
        if (plan.hold() != null) {
            throw new MoveHeldException(table.name(), "the move is refused, and no row has moved", plan.hold());
        }
        return plan;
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
                    : assess(new Gates(shared, state), rows, again, Optional.empty())
                            .hold();
            throw new MoveHeldException(
                    table.name(), "the move ended short of its goal", hold == null ? overtaken : hold);
        }
    }

    private Registrations.Member evictable(String instance) {
        List<Registrations.Member> members = shared.members().list();
        Registrations.Member member = members.stream()
                .filter(each -> each.id().equalsIgnoreCase(instance.strip()))
                .findFirst()
                .orElseThrow(() -> new InvalidRequestException(
                        table.name(),
                        "it has no instance '%s'. It has %s."
                                .formatted(
                                        instance,
                                        members.stream()
                                                .map(Registrations.Member::id)
                                                .toList())));
        if (!member.isSilent()) {
            throw new InvalidRequestException(
                    table.name(),
                    "instance %s is alive: it was heard at %s. Shut it down instead."
                            .formatted(
                                    member.id(),
                                    Instant.ofEpochMilli(member.beat().at())));
        }
        return member;
    }

    private Runnable voiding(String by, String reason) {
        return () -> shared.records().update(current -> current.voiding(ResolvedScope.ROUTED, by, reason));
    }

    private void noteParked(long count, String by, AuditEntry.Action action) {
        if (count > 0) {
            shared.records().update(current -> current.noting(by, action, count + " writes"));
            wake.run();
        }
    }

    private int checked(int limit) {
        if (limit < 1 || limit > MOST_LISTED) {
            throw new InvalidRequestException(
                    table.name(), "a limit is from 1 to %d, not %d.".formatted(MOST_LISTED, limit));
        }
        return limit;
    }
}
