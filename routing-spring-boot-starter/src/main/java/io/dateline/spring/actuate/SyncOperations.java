package io.dateline.spring.actuate;

import io.dateline.Phase;
import io.dateline.migration.Hold;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.Lifetime;
import io.dateline.sync.RetirementReport;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The endpoint's operations on one table's sync jobs, which run in the instance that was asked. */
record SyncOperations(ManagedTable table, Arguments arguments) {
    private static final String OPTIONS = "rowsPerSecond parallelism splits examples yielding followInterval lifetime";

    /** The gates that {@code migrate} cannot open by copying, verifying and waiting. */
    private static final Set<Hold.Gate> STOP_MIGRATE =
            Set.of(Hold.Gate.FIXED, Hold.Gate.CONFLICT, Hold.Gate.BYPASS, Hold.Gate.TARGET, Hold.Gate.PARKED);

    /** A job, with its report once it has one. */
    record JobView(JobStatus status, @Nullable Object report) {
        static JobView of(Job<?> job) {
            // The status comes first, so one that says "finished" is never without its report.
            JobStatus status = job.status();
            Object report = job.result().handle((result, failure) -> result).getNow(null);
            return new JobView(status, report instanceof RetirementReport found ? RetirementView.of(found) : report);
        }
    }

    Map<String, ?> show() {
        arguments.only("job");
        return views(named().orElseGet(table.sync()::jobs));
    }

    Map<String, ?> start(BiFunction<Sync, Scope, Job<?>> kind) {
        arguments.only(Arguments.SCOPE, OPTIONS);
        return started(kind.apply(sync(), arguments.scope(table.zone(), true)));
    }

    Map<String, ?> checkRetirement() {
        arguments.only(OPTIONS);
        return started(sync().checkRetirement());
    }

    Map<String, ?> migrate(boolean dryRun) {
        arguments.only(Arguments.SCOPE, "batches dryRun", OPTIONS);
        Scope scope = arguments.scope(table.zone(), false);
        int[] batches = arguments.percents("batches");
        Sync sync = sync();
        if (!dryRun) {
            return started(sync.migrate(scope, batches));
        }
        MovePlan move = table.migration().plan(Move.to(Phase.READ_TARGET, scope));
        String summary = "Copy and verify %s, and move them to READ_TARGET%s."
                .formatted(
                        scope, batches.length == 0 ? "" : ", in batches of " + Arrays.toString(batches) + " percent");
        Hold hold = move.hold() != null && STOP_MIGRATE.contains(move.hold().gate()) ? move.hold() : null;
        return Map.of("dryRun", true, "plan", new MovePlan(summary, move.paths(), hold, List.of()));
    }

    Map<String, ?> steer(Consumer<Job<?>> order) {
        arguments.only("job");
        return apply(order);
    }

    Map<String, ?> limitRate() {
        arguments.only("job rowsPerSecond").required("rowsPerSecond");
        int rate = count("rowsPerSecond").orElseThrow();
        return apply(job -> job.limitRate(rate));
    }

    /** Applies to the job that is named or, with none named, to all that are under way. */
    private Map<String, ?> apply(Consumer<Job<?>> order) {
        List<Job<?>> jobs = named().orElseGet(() -> table.sync().jobs().stream()
                .filter(job -> !job.result().isDone())
                .toList());
        if (jobs.isEmpty()) {
            throw new NotFound("This instance is running no job on table %s. Ask the instance that started it."
                    .formatted(table.name()));
        }
        jobs.forEach(order);
        return views(jobs);
    }

    private Optional<List<Job<?>>> named() {
        return arguments
                .text("job")
                .map(id -> List.of(table.sync()
                        .job(id)
                        .orElseThrow(() -> new NotFound(
                                "This instance has no job '%s' on table %s. Ask the instance that started it."
                                        .formatted(id, table.name())))));
    }

    private Sync sync() {
        SyncOptions usual = table.sync().options();
        return arguments
                .text("lifetime")
                .map(Lifetime::parse)
                .map(table.sync()::stating)
                .orElse(table.sync())
                .by(arguments.operator())
                .with(new SyncOptions(
                        count("rowsPerSecond").map(Long::valueOf).orElse(usual.rowsPerSecond()),
                        arguments.text("yielding").isPresent() ? arguments.flag("yielding") : usual.yielding(),
                        count("parallelism").orElse(usual.parallelism()),
                        count("splits").orElse(usual.splits()),
                        count("examples").orElse(usual.examples()),
                        arguments.duration("followInterval").orElse(usual.followInterval())));
    }

    private Optional<Integer> count(String name) {
        return arguments.number(name, 0, Integer.MAX_VALUE);
    }

    private static Map<String, ?> started(Job<?> job) {
        return Map.of("job", JobView.of(job));
    }

    private static Map<String, ?> views(List<Job<?>> jobs) {
        return Map.of("jobs", jobs.stream().map(JobView::of).toList());
    }
}
