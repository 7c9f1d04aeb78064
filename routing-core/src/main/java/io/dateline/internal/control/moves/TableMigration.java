package io.dateline.internal.control.moves;

import static java.util.Objects.requireNonNull;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.control.agent.SilentInstances;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.CopyJobs;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.InstanceFigures;
import io.dateline.internal.control.membership.Member;
import io.dateline.internal.control.membership.ShadowFigures;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.JournalDepth;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.MirrorCounts;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.ParkedWrite;
import io.dateline.migration.Scope;
import io.dateline.migration.ShadowReport;
import io.dateline.migration.UnroutableStatement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * What an operator can ask of a table's routes.
 *
 * @param warnings gives those of a dry run's scope
 * @param jobs gives the ids of the table's running jobs, without a request
 */
public record TableMigration(
        SharedState shared,
        TableAgent agent,
        Mover mover,
        Function<Scope, List<String>> warnings,
        Supplier<MirrorCounts> mirror,
        Supplier<ShadowFigures> shadow,
        Supplier<List<String>> jobs)
        implements Migration {

    private static final int MOST_LISTED = 10_000;

    @Override
    public String table() {
        return shared.table().spec().qualifiedName();
    }

    @Override
    public MovePlan plan(Move move) {
        return mover.rehearse(move, false).withWarnings(warnings.apply(move.scope()));
    }

    @Override
    public MovePlan move(Move move) {
        return requireNonNull(
                GroupMove.of(mover, move).record().get(shared.table().name()));
    }

    @Override
    public MovePlan move(Move move, Duration wait) {
        return requireNonNull(
                GroupMove.of(mover, move).run(wait).get(shared.table().name()));
    }

    @Override
    public MigrationStatus status() {
        Gates gates = Gates.view(shared, shared.records().read());
        RouteRecord state = gates.state();
        List<Stage> shadowed = state.map().stages(stage -> stage.phase() == Phase.SHADOW_READ).stream()
                .map(stage -> stage.headingFor(Phase.HANDOVER, false))
                .toList();
        Optional<Hold> shortage = shared.tables().store().replicas().spanDatacenters()
                ? shared.tables().shortage().map(reason -> new Hold(Hold.Gate.REPLICAS, reason))
                : Optional.empty();
        Optional<Hold> progress =
                shortage.or(() -> Mover.progress(gates, state.map().stages(stage -> true)));
        Optional<Hold> fixed = mover.fixed(gates);
        InstanceFigures figures = shared.members().figuresOf(gates.members()).stream()
                .reduce(new InstanceFigures(mirror.get(), shadow.get()), InstanceFigures::plus);
        boolean retired = !shared.table().legacyKind().hasRows();
        return new MigrationStatus(
                table(),
                state.version(),
                state.head().settledVersion() == state.version(),
                fixed.isPresent() || retired,
                state.map().any(Stage::moves),
                progress.or(() -> gates.beforeMove(ResolvedScope.ROUTED, shadowed).stream()
                                .findFirst())
                        .or(gates::dispute)
                        .orElse(null),
                StatusView.groups(shared.served(state).withStages(shared::aged)),
                StatusView.instances(gates.members(), agent.id()),
                shared.copyJobs().list().stream().map(CopyJobs.Job::name).toList(),
                shared.tables().exist() ? shared.journal().depth() : JournalDepth.EMPTY,
                figures.mirror(),
                figures.shadow().report(),
                shared.catalogs().migration() - (retired ? 1 : 0),
                NextSteps.of(shared, state, progress, fixed, jobs.get()));
    }

    @Override
    public List<MigrationStatus.Stretch> routeOf(String account) {
        return shared.served(agent.state())
                .of(shared.table().accounts().parse(account))
                .with(TimeRange.ALL, shared::aged)
                .stretches();
    }

    @Override
    public MirrorCounts mirrorCounts() {
        return mirror.get();
    }

    @Override
    public ShadowReport shadowReads() {
        return shadow.get().report();
    }

    @Override
    public String planEviction(String instance) {
        Member member = evictable(instance);
        return "Will evict instance %s, silent since %s, from every table. Be sure that it is dead: one that still serves can lose writes."
                .formatted(member.id(), Instant.ofEpochMilli(member.lastHeard()));
    }

    @Override
    public void evict(String instance, String by) {
        String id = evictable(instance).id();
        for (SharedState table : shared.plane().openTables()) {
            table.members().list().stream()
                    .filter(member -> member.id().equals(id))
                    .forEach(member -> new SilentInstances(table).remove(member, by, "an operator has evicted it"));
        }
        // For the tables that this instance does not serve, and for the evicted one if it is alive after all.
        shared.membership().evict(id);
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
        return clearParked(shared.journal()::retryParked, by, "retried", AuditEntry.Action.PARKED_RETRIED);
    }

    @Override
    public long discardParked(String by) {
        return clearParked(shared.journal()::discardParked, by, "discarded", AuditEntry.Action.PARKED_DISCARDED);
    }

    @Override
    public List<UnroutableStatement> unroutable() {
        return shared.unroutable().list();
    }

    @Override
    public int dismissUnroutable(String by) {
        int dismissed = shared.unroutable().dismiss();
        if (dismissed > 0 && shared.tables().exist()) {
            shared.audit(by, AuditEntry.Action.STATEMENTS_DISMISSED, dismissed + " unroutable statements");
        }
        return dismissed;
    }

    @Override
    public void handBack(String by) {
        new Retirement(shared).handBack(by);
    }

    private long clearParked(ToLongFunction<Runnable> clear, String by, String how, AuditEntry.Action action) {
        Runnable voiding = () -> shared.records()
                .update(current -> current.voiding(ResolvedScope.ROUTED, by, "parked writes are " + how));
        long count = shared.tables().exist() ? clear.applyAsLong(voiding) : 0;
        if (count > 0) {
            shared.membership().announce(shared.journalTopic());
            shared.records().update(current -> current.noting(by, action, count + " writes"));
        }
        return count;
    }

    private Member evictable(String instance) {
        List<Member> members = shared.members().list();
        Member member = members.stream()
                .filter(each -> each.id().equalsIgnoreCase(instance.strip()))
                .findFirst()
                .orElseThrow(() -> new InvalidRequestException(
                        table(),
                        "it has no instance '%s'. It has %s."
                                .formatted(
                                        instance,
                                        members.stream().map(Member::id).toList())));
        if (!member.silent()) {
            throw new InvalidRequestException(
                    table(),
                    "instance %s is alive: it was heard at %s. Shut it down instead."
                            .formatted(member.id(), Instant.ofEpochMilli(member.lastHeard())));
        }
        return member;
    }

    private int checked(int limit) {
        if (limit < 1 || limit > MOST_LISTED) {
            throw new InvalidRequestException(
                    table(), "a limit is from 1 to %d, not %d.".formatted(MOST_LISTED, limit));
        }
        return limit;
    }
}
