package io.dateline.internal.sync.survey;

import static java.util.stream.Collectors.joining;

import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.ScratchSpace;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.gates.AccessPathUses;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.sync.Lifetime;
import io.dateline.sync.PreflightReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Tries each kind of statement that a job's tables will need on their target, in scratch tables that it removes. The
 * tables are tried side by side, and what Dateline's own tables need is tried once for them all.
 */
public final class TargetTrial {

    private final ScratchSpace space;
    private final JobContext context;
    private final Workers workers;

    /** A table, the lifetime that is stated for its rows, and the statements that need its indexes and views. */
    public record Subject(Catalogs catalogs, Lifetime stated, AccessPathUses uses) {
        private Table table() {
            return catalogs.table();
        }

        private boolean mayCreate() {
            return table().spec().upkeep().createTables();
        }
    }

    /** What came of one table's trials. */
    public record Outcome(List<String> problems, PreflightReport.Trial summary) {}

    private TargetTrial(ScratchSpace space, JobContext context, Workers workers) {
        this.space = space;
        this.context = context;
        this.workers = workers;
    }

    /** Gives the outcomes by table. Blocks. */
    public static Map<String, Outcome> run(List<Subject> subjects, String jobId, JobContext context, Workers workers) {
        context.progress().describe("Trying statements on the target");
        subjects.forEach(subject -> subject.catalogs().refreshLegacy());
        Map<String, Outcome> outcomes = new HashMap<>();
        Lists.groups(subjects, subject -> subject.catalogs().target().store().keyspace())
                .values()
                .forEach(together -> {
                    StoreClient store = together.get(0).catalogs().target().store();
                    new TargetTrial(new ScratchSpace(store, jobId, workers.clock()), context, workers)
                            .run(together)
                            .forEach((table, log) -> outcomes.put(table, new Outcome(log.problems(), log.summary())));
                });
        return outcomes;
    }

    private Map<String, TrialLog> run(List<Subject> subjects) {
        TrialLog common = newLog();
        boolean wanted = subjects.stream().anyMatch(Subject::mayCreate);
        Optional<StoreException> undroppable = wanted ? space.refusalToDrop() : Optional.empty();
        boolean creates = wanted && undroppable.isEmpty();
        String otherwise = undroppable
                .map(refusal -> "a scratch table could not be dropped afterwards. " + refusal.getMessage())
                .orElse("create-tables is off, so preflight may not create a scratch table");
        List<Runnable> trials = new ArrayList<>();
        if (creates) {
            trials.add(new ControlTrials(space, common)::tryAll);
        } else {
            common.skip("Statements on Dateline's own tables", otherwise);
        }
        Map<String, TrialLog> logs = new HashMap<>();
        for (Subject subject : subjects) {
            TrialLog log = newLog();
            logs.put(subject.table().name(), log);
            if (subject.table().hasCounters()) {
                log.skip("Reads and writes of the table", "counters are not migrated");
                continue;
            }
            TableTrials table = new TableTrials(subject, space, workers, log);
            trials.add(creates && subject.mayCreate() ? table::tryAll : () -> table.tryReadsAlone(otherwise));
            if (subject.table().spec().upkeep().retention() != null) {
                undroppable.ifPresent(refusal ->
                        log.failed("DROP TABLE", "Allow it on the target, or remove the retention.", refusal));
            }
        }
        try {
            Futures.await(Futures.forEach(
                    trials,
                    space.store().capabilities().concurrentDdl(),
                    trial -> CompletableFuture.runAsync(trial, context.threads())));
        } finally {
            if (creates) {
                clear(common);
            }
        }
        logs.values().forEach(log -> log.addAll(common));
        return logs;
    }

    private void clear(TrialLog log) {
        try {
            List<ScratchSpace.Remnant> remnants = space.clear();
            if (!remnants.isEmpty()) {
                log.addProblem("Preflight could not remove its scratch tables. %s. Run, as a role that may: %s;"
                        .formatted(
                                remnants.get(0).failure().getMessage(),
                                remnants.stream()
                                        .map(ScratchSpace.Remnant::drop)
                                        .collect(joining("; "))));
            }
        } catch (StoreException e) {
            log.addProblem(
                    "Preflight could not remove its scratch tables. %s. One that is run half an hour from now will."
                            .formatted(e.getMessage()));
        }
    }

    private TrialLog newLog() {
        return new TrialLog(space.store().keyspace(), context.throttle()::isStopped);
    }
}
