package io.dateline.spring.actuate;

import io.dateline.Observer;
import io.dateline.migration.MirrorCounts;
import io.dateline.migration.ShadowReport;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Dateline's meters in one registry. None has an account among its tags, so their number is bounded. */
final class Meters implements Observer {
    private final MeterRegistry registry;
    private final Map<Request, Timer> requests = new ConcurrentHashMap<>();

    Meters(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public void finished(Request request, long nanos) {
        requests.computeIfAbsent(request, this::timer).record(nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void shadowed(String table, long legacyNanos, long targetNanos) {
        shadowTimer(table, Stores.LEGACY).record(legacyNanos, TimeUnit.NANOSECONDS);
        shadowTimer(table, Stores.TARGET).record(targetNanos, TimeUnit.NANOSECONDS);
    }

    /** Publishes a table's counts for as long as the caller holds the table. */
    void watch(ManagedTable table) {
        mirrored(table, "mirrored", MirrorCounts::mirrored);
        mirrored(table, "journaled", MirrorCounts::journaled);
        mirrored(table, "replayed", MirrorCounts::replayed);
        mirrored(table, "lost", MirrorCounts::lost);
        mirrorGauge(table, "dateline.mirror.pending", "Writes on their way to the target", MirrorCounts::pending);
        mirrorGauge(
                table,
                "dateline.mirror.breaker.open",
                "1 while a failing target is left alone",
                counts -> counts.breakerOpen() ? 1 : 0);
        mirrorGauge(
                table,
                "dateline.journal.entries",
                "Writes to replay, over all instances",
                counts -> counts.journal().entries());
        mirrorGauge(
                table,
                "dateline.journal.parked",
                "Writes that the target refused, over all instances",
                counts -> counts.journal().parked());
        timeGauge(table, "dateline.journal.age", "Age of the oldest write to replay", Meters::journalAge);
        for (ShadowReport.Outcome outcome : ShadowReport.Outcome.values()) {
            FunctionCounter.builder(
                            "dateline.shadow.reads",
                            table,
                            open -> open.migration().shadowReads().count(outcome))
                    .description("Sampled reads")
                    .tags(tags(table).and("outcome", lower(outcome)))
                    .register(registry);
        }
        for (JobStatus.Kind kind : JobStatus.Kind.values()) {
            jobGauge(
                    table,
                    kind,
                    "dateline.sync.active",
                    "Jobs under way",
                    jobs -> jobs.stream().filter(job -> !job.result().isDone()).count());
            jobGauge(
                    table,
                    kind,
                    "dateline.sync.rows",
                    "Rows scanned by the latest job",
                    jobs -> ofLatest(jobs, JobStatus::rows));
            jobGauge(
                    table,
                    kind,
                    "dateline.sync.progress",
                    "Finished share of the latest job's pass",
                    jobs -> ofLatest(jobs, job -> (double) job.unitsDone() / Math.max(1, job.units())));
        }
        timeGauge(table, "dateline.sync.lag", "Age of the oldest write that follow may not have carried", Meters::lag);
    }

    private Timer timer(Request request) {
        return Timer.builder("dateline.requests")
                .description("Reads and writes, as their callers waited for them")
                .tag("table", request.table())
                .tag("operation", lower(request.operation()))
                .tag("store", lower(request.stores()))
                .tag("phase", request.phase().name())
                .tag("outcome", request.failed() ? "error" : "success")
                .register(registry);
    }

    private Timer shadowTimer(String table, Stores store) {
        return Timer.builder("dateline.shadow.latency")
                .description("Each store's time over the same sampled queries")
                .tags("table", table, "store", lower(store))
                .register(registry);
    }

    private void mirrored(ManagedTable table, String outcome, ToDoubleFunction<MirrorCounts> count) {
        FunctionCounter.builder(
                        "dateline.mirror.writes",
                        table,
                        open -> count.applyAsDouble(open.migration().mirrorCounts()))
                .description("Writes for the target in DUAL_WRITE and SHADOW_READ")
                .tags(tags(table).and("outcome", outcome))
                .register(registry);
    }

    private void mirrorGauge(
            ManagedTable table, String name, String description, ToDoubleFunction<MirrorCounts> value) {
        Gauge.builder(name, table, open -> value.applyAsDouble(open.migration().mirrorCounts()))
                .description(description)
                .tags(tags(table))
                .register(registry);
    }

    private void jobGauge(
            ManagedTable table,
            JobStatus.Kind kind,
            String name,
            String description,
            ToDoubleFunction<List<Job<?>>> value) {
        Gauge.builder(name, table, open -> value.applyAsDouble(jobs(open, kind)))
                .description(description)
                .tags(tags(table).and("kind", lower(kind)))
                .register(registry);
    }

    private void timeGauge(ManagedTable table, String name, String description, ToDoubleFunction<ManagedTable> millis) {
        TimeGauge.builder(name, table, TimeUnit.MILLISECONDS, millis)
                .description(description)
                .tags(tags(table))
                .register(registry);
    }

    private static double journalAge(ManagedTable table) {
        Instant oldest = table.migration().mirrorCounts().journal().oldest();
        return oldest == null ? 0 : Duration.between(oldest, Instant.now()).toMillis();
    }

    /** Not a number while nothing follows, since 0 would say that the target is up to date. */
    private static double lag(ManagedTable table) {
        return jobs(table, JobStatus.Kind.FOLLOW).stream()
                .filter(job -> !job.result().isDone())
                .flatMap(job -> Stream.ofNullable(job.status().lag()))
                .mapToDouble(Duration::toMillis)
                .max()
                .orElse(Double.NaN);
    }

    private static List<Job<?>> jobs(ManagedTable table, JobStatus.Kind kind) {
        return table.sync().ownJobs().stream()
                .filter(job -> job.status().kind() == kind)
                .toList();
    }

    private static double ofLatest(List<Job<?>> jobs, ToDoubleFunction<JobStatus> value) {
        return jobs.isEmpty()
                ? 0
                : value.applyAsDouble(jobs.get(jobs.size() - 1).status());
    }

    private static Tags tags(ManagedTable table) {
        return Tags.of("table", table.name());
    }

    private static String lower(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
