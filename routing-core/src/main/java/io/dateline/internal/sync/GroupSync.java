package io.dateline.internal.sync;

import static java.util.stream.Collectors.joining;

import io.dateline.InvalidRequestException;
import io.dateline.TableGroup;
import io.dateline.internal.control.moves.GroupMove;
import io.dateline.internal.control.moves.Mover;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.GroupStatus;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.Lifetime;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.PreflightReport;
import io.dateline.sync.RetirementReport;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The moves and jobs of several tables.
 *
 * @param members gives the tables as they are now
 * @param all whether the group stands for every table, and so leaves out those whose migration has ended
 * @param statuses gives their statuses, in the same order
 */
public record GroupSync(
        Supplier<List<SyncTable>> members, boolean all, Supplier<List<MigrationStatus>> statuses, JobSettings settings)
        implements TableGroup {

    @Override
    public List<String> tables() {
        return members.get().stream().map(SyncTable::name).toList();
    }

    @Override
    public TableGroup with(SyncOptions options) {
        return new GroupSync(members, all, statuses, settings.with(options));
    }

    @Override
    public TableGroup by(String operator) {
        return new GroupSync(members, all, statuses, settings.by(operator));
    }

    @Override
    public TableGroup stating(Lifetime lifetime) {
        return new GroupSync(members, all, statuses, settings.stating(lifetime));
    }

    @Override
    public SyncOptions options() {
        return settings.options();
    }

    @Override
    public GroupStatus status() {
        return GroupStatus.of(statuses.get());
    }

    @Override
    public Map<String, MovePlan> plan(Move move) {
        Map<String, MovePlan> plans = new LinkedHashMap<>(moveOf(move).plan());
        List<String> warnings = AccountSearch.inDryRun(
                members.get().stream()
                        .filter(table -> plans.containsKey(table.name()))
                        .map(SyncTable::catalogs)
                        .toList(),
                move.scope());
        plans.replaceAll((table, plan) -> plan.withWarnings(warnings));
        return plans;
    }

    @Override
    public Map<String, MovePlan> move(Move move) {
        return moveOf(move).record();
    }

    @Override
    public Map<String, MovePlan> move(Move move, Duration wait) {
        return moveOf(move).run(wait);
    }

    @Override
    public Job<Map<String, PreflightReport>> preflight(Scope scope) {
        return start(JobStatus.Kind.PREFLIGHT, scope);
    }

    @Override
    public Job<Map<String, SyncReport>> backfill(Scope scope) {
        return start(JobStatus.Kind.BACKFILL, scope);
    }

    @Override
    public Job<Map<String, SyncReport>> verify(Scope scope) {
        return start(JobStatus.Kind.VERIFY, scope);
    }

    @Override
    public Job<Map<String, SyncReport>> repair(Scope scope) {
        return start(JobStatus.Kind.REPAIR, scope);
    }

    @Override
    public Job<Map<String, SyncReport>> reverse(Scope scope) {
        return start(JobStatus.Kind.REVERSE, scope);
    }

    @Override
    public Job<MigrateReport> migrate(Scope scope, int... percents) {
        return start(JobStatus.Kind.MIGRATE, scope, percents);
    }

    @Override
    public Job<Map<String, RetirementReport>> checkRetirement() {
        return start(JobStatus.Kind.RETIREMENT, Scope.all());
    }

    @Override
    public Job<Map<String, RetirementReport>> retire() {
        return start(JobStatus.Kind.RETIRE, Scope.all());
    }

    @Override
    public List<Job<?>> jobs() {
        return settings.jobs().list(members.get(), settings.operator());
    }

    private GroupMove moveOf(Move asked) {
        Move move = asked.by() == null && !settings.operator().equals(JobSettings.UNNAMED)
                ? asked.by(settings.operator())
                : asked;
        Map<Mover, Move> moves = new LinkedHashMap<>();
        for (SyncTable table : migrating(
                table -> isMovable(table) && GroupScopes.of(table, move).isPresent())) {
            moves.put(table.samplingMover(), GroupScopes.of(table.table(), move).orElseThrow());
        }
        return new GroupMove(moves);
    }

    private <R> Job<R> start(JobStatus.Kind kind, Scope scope, int... percents) {
        boolean needsEveryTable = !EnumSet.of(
                        JobStatus.Kind.BACKFILL, JobStatus.Kind.VERIFY, JobStatus.Kind.REPAIR, JobStatus.Kind.REVERSE)
                .contains(kind);
        List<SyncTable> tables = new ArrayList<>();
        List<InvalidRequestException> refusals = new ArrayList<>();
        for (SyncTable table : migrating(table -> (kind != JobStatus.Kind.MIGRATE || isMovable(table))
                && GroupScopes.of(table, scope).isPresent())) {
            Scope own = GroupScopes.of(table.table(), scope).orElseThrow();
            // A malformed scope is refused whatever the job.
            var unused = ResolvedScope.of(table.table(), own);
            try {
                table.check(kind, own);
                tables.add(table);
            } catch (InvalidRequestException e) {
                refusals.add(e);
            }
        }
        if (tables.isEmpty() || (needsEveryTable && !refusals.isEmpty())) {
            throw new InvalidRequestException(
                    refusals.stream().map(Throwable::getMessage).collect(joining(" ")));
        }
        return settings.start(kind, tables, true, scope, percents);
    }

    /** A table whose route is fixed must not keep all the others from moving, least of all from a rollback. */
    private boolean isMovable(Table table) {
        return !all || table.spec().fixedRoutes() == null;
    }

    private List<SyncTable> migrating(Predicate<Table> concerned) {
        List<SyncTable> tables = members.get().stream()
                .filter(table -> !(all && table.shared().stays()) && concerned.test(table.table()))
                .toList();
        if (tables.isEmpty()) {
            throw new InvalidRequestException(
                    "None of the tables %s is left to migrate, or has rows of those dates.".formatted(tables()));
        }
        Collection<List<SyncTable>> byStore =
                Lists.groups(tables, table -> table.shared().plane()).values();
        if (byStore.size() > 1) {
            throw new InvalidRequestException(
                    "Tables can move as one only if one keyspace holds their routes. Name each of these groups by itself: %s."
                            .formatted(byStore.stream()
                                    .map(same ->
                                            same.stream().map(SyncTable::name).toList())
                                    .toList()));
        }
        return tables;
    }
}
