package io.dateline.internal.sync;

import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.control.moves.GroupMove;
import io.dateline.internal.control.moves.Mover;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.job.Progress;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.sync.MigrateReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Takes batches of rows to READ_TARGET, in several tables at once. The routes and the ledger say what is left to do. */
final class Migrator {
    /** A sampled read or a change of schema can void a verification before the move has used it. */
    private static final int ATTEMPTS = 3;

    private static final int AUDIT_ENTRIES_SEARCHED = 1000;

    private final JobBody job;
    private final JobContext context;
    private final Progress progress;
    private final List<MigrateReport.Pass> done = new ArrayList<>();

    /** For each table, the number of the last audit entry from before the job's work. */
    private final Map<String, Long> began = new HashMap<>();

    Migrator(JobBody job) {
        this.job = job;
        this.context = job.context();
        this.progress = context.progress();
    }

    static void checkPercents(List<Integer> percents) {
        int previous = 0;
        for (int percent : percents) {
            if (percent <= previous || percent > 100) {
                throw new InvalidRequestException(
                        "batches are rising percentages from 1 to 100, such as 1, 10, 100, not %s."
                                .formatted(percents));
            }
            previous = percent;
        }
        if (!percents.isEmpty() && previous < 100) {
            throw new InvalidRequestException(
                    "The batches %s would leave %d%% of the accounts unmoved. End them with 100. To move only some accounts, narrow the scope."
                            .formatted(percents, 100 - previous));
        }
    }

    /** Takes each table's scope, by name. */
    MigrateReport migrate(Map<String, Scope> scopes, List<Integer> percents) {
        try {
            List<Batch> batches = new ArrayList<>();
            for (int percent : percents.isEmpty() ? List.of(100) : percents) {
                List<TableBatch> tables = share(scopes, percent);
                if (!tables.isEmpty()) {
                    batches.add(new Batch(batches.size() + 1, percent, tables));
                }
            }
            progress.plan(
                    batches.stream().flatMap(batch -> batch.steps().stream()).toList());
            batches.forEach(this::migrate);
            return new MigrateReport(true, List.copyOf(done), null, null, List.of());
        } catch (MoveHeldException e) {
            return new MigrateReport(
                    false, List.copyOf(done), e.getMessage(), e.hold().gate(), List.of());
        } catch (JobHaltedException | StoreException e) {
            return new MigrateReport(false, List.copyOf(done), e.getMessage(), null, List.of());
        }
    }

    private void migrate(Batch batch) {
        progress.begin(batch.mirroring());
        move(batch.tables(), Phase.DUAL_WRITE);
        try {
            for (TableBatch table : batch.tables()) {
                progress.begin(batch.copying(table));
                table.backfill();
            }
            throughGate(batch, Phase.READ_TARGET);
        } catch (JobHaltedException e) {
            // A pass that a rollback has ended advises running the job again, which would undo that rollback.
            batch.tables().forEach(table -> stopIfRolledBack(table.source()));
            throw e;
        }
    }

    /** For rows of which legacy has few or none, so that the repair does for a backfill. Throws where a gate holds. */
    void migrateEmpty(Map<String, Scope> scopes, Phase goal) {
        Batch batch = new Batch(1, 100, share(scopes, 100));
        progress.plan(batch.stepsThroughGate());
        throughGate(batch, goal);
    }

    /** A share of each scope's accounts, leaving out the tables of which that is none. */
    private List<TableBatch> share(Map<String, Scope> scopes, int percent) {
        List<TableBatch> batch = new ArrayList<>();
        for (SyncTable table : job.tables()) {
            Scope scope = scopes.get(table.name());
            if (scope == null) {
                continue;
            }
            int cohorts = (scope.percent() * percent + 99) / 100;
            List<String> accounts = scope.accounts().stream()
                    .filter(account -> Routes.cohortOf(table.table().accounts().parse(account)) < percent)
                    .toList();
            if (cohorts > 0 || !accounts.isEmpty()) {
                batch.add(new TableBatch(
                        table,
                        new Scope(cohorts, accounts, scope.except(), scope.from(), scope.to()),
                        job.passes(table),
                        done::add));
            }
        }
        return batch;
    }

    /** An instance that dies voids every verification, however often that happens, so it does not use up an attempt. */
    private void throughGate(Batch batch, Phase goal) {
        List<TableBatch> tables = batch.tables();
        progress.begin(batch.shadowing());
        move(tables, Phase.SHADOW_READ);
        List<Long> lost = lastLosses(tables);
        for (int failures = 1; ; failures++) {
            DatelineException failure = new JobHaltedException(PassGuard.CHANGED);
            if (tables.stream().allMatch(table -> prove(batch, table))) {
                try {
                    progress.begin(batch.switching());
                    move(tables, goal);
                    return;
                } catch (MoveHeldException e) {
                    if (tables.stream().allMatch(TableBatch::isProven)) {
                        throw e;
                    }
                    failure = e;
                }
            }
            List<Long> nowLost = lastLosses(tables);
            if (!nowLost.equals(lost)) {
                lost = nowLost;
                failures = 0;
            } else if (failures == ATTEMPTS) {
                throw failure;
            }
        }
    }

    private boolean prove(Batch batch, TableBatch table) {
        progress.begin(batch.verifying(table));
        return table.isProven() || table.prove();
    }

    /** Makes a move and waits for it. The wait begins afresh for each new reason to settle, such as another dead instance. A build is waited out. */
    private void move(List<TableBatch> batch, Phase phase) {
        Map<Mover, Move> moves = new LinkedHashMap<>();
        batch.forEach(table -> moves.put(
                table.source().mover(),
                Move.to(phase, table.scope()).by(job.request().by())));
        Set<Hold> awaited = new HashSet<>();
        while (true) {
            context.throttle().sleep(Duration.ZERO);
            batch.forEach(table -> stopIfRolledBack(table.source()));
            progress.describe("Moving " + batch.get(0).scope() + " to " + phase);
            try {
                context.stoppably(() -> new GroupMove(moves).run(batch.get(0).patience()));
                return;
            } catch (MoveHeldException e) {
                boolean passes = e.hold().gate() == Hold.Gate.BUILDING
                        || (e.hold().gate() == Hold.Gate.SETTLING && awaited.add(e.hold()));
                if (!passes) {
                    throw e;
                }
            }
        }
    }

    /** An operator's rollback outranks a job that began before it, whose next move would take the rows forward again. */
    private void stopIfRolledBack(SyncTable table) {
        List<AuditEntry> audit = auditOf(table);
        long start = began.computeIfAbsent(table.name(), name -> startIn(audit));
        Optional<AuditEntry> rollback = audit.stream()
                .filter(entry -> entry.number() > start && isRollback(entry))
                .findFirst();
        if (rollback.isPresent()) {
            throw new MoveHeldException(
                    table.name(),
                    "the migration has stopped",
                    new Hold(
                            Hold.Gate.CONFLICT,
                            "Rows have been rolled back since the job began, by %s. Start the job again if they should go forward."
                                    .formatted(rollback.get().by())));
        }
    }

    /** A job that belongs to one process has no entry for its start. One that was taken over may have too old an entry. */
    private long startIn(List<AuditEntry> audit) {
        return audit.stream()
                .filter(entry -> entry.action() == AuditEntry.Action.JOB_STARTED
                        && entry.detail().contains(job.id()))
                .findFirst()
                .or(() -> context.resumed() ? Optional.empty() : audit.stream().findFirst())
                .map(AuditEntry::number)
                .orElse(-1L);
    }

    /** The entry of a move begins with the text of {@link Move#toString}. */
    private static boolean isRollback(AuditEntry entry) {
        return (entry.action() == AuditEntry.Action.MOVE || entry.action() == AuditEntry.Action.FORCED_MOVE)
                && entry.detail().startsWith("roll ");
    }

    private static List<AuditEntry> auditOf(SyncTable table) {
        return table.shared().records().audit(AUDIT_ENTRIES_SEARCHED);
    }

    /** For each table, the number of the latest audit entry on an instance that was lost. */
    private static List<Long> lastLosses(List<TableBatch> batch) {
        return batch.stream()
                .map(table -> auditOf(table.source()).stream()
                        .filter(entry -> entry.action() == AuditEntry.Action.EVICTION)
                        .map(AuditEntry::number)
                        .findFirst()
                        .orElse(0L))
                .toList();
    }
}
