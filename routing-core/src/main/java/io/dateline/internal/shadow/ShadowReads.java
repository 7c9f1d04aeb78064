package io.dateline.internal.shadow;

import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.plan.Router;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.read.Reader;
import io.dateline.internal.route.RouteSource;
import io.dateline.internal.route.Routes;
import io.dateline.migration.MirrorCounts;
import io.dateline.migration.ShadowReport.Outcome;
import io.dateline.migration.ShadowSettings;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The shadow reads of one table. A caller's thread only draws the sample and keeps references to its first rows.
 * Replays have threads and request queues of their own, and nothing ever waits for one: what cannot start is shed.
 */
public final class ShadowReads implements AutoCloseable {
    private static final Duration REST_AFTER_FAILURE = Duration.ofSeconds(1);

    private final ShadowSettings settings;
    private final SyncGates gates;
    private final RouteSource routes;
    private final Supplier<MirrorCounts> mirror;
    private final Workers workers;
    private final ShadowRunner replayer;
    private final ShadowStatistics findings;
    private final Semaphore replays;
    private final Semaphore rechecks;

    private volatile ShadowRoutes latest = new ShadowRoutes(Routes.LEGACY);
    private volatile Deadline rested = Deadline.in(Duration.ZERO);

    public ShadowReads(
            ShadowSettings settings,
            Reader reader,
            SyncGates gates,
            Supplier<MirrorCounts> mirror,
            ShadowStatistics findings,
            Workers workers) {
        this.settings = settings;
        this.gates = gates;
        this.routes = gates.routes();
        this.mirror = mirror;
        this.workers = workers;
        this.replayer = new ShadowRunner(reader, settings.timeout());
        this.findings = findings;
        this.replays = new Semaphore(settings.concurrency());
        // Rechecks mostly wait. Before a backfill nearly every read needs one, and they must not take every place.
        this.rechecks = new Semaphore(Math.max(1, settings.concurrency() / 4));
    }

    public boolean draws() {
        return ThreadLocalRandom.current().nextDouble(100) < settings.samplePercent();
    }

    /**
     * Draws the sample as a read begins; null if the read is not in it.
     *
     * @param drawn whether it has been drawn already
     */
    @SuppressWarnings("ReferenceEquality") // Routes are snapshots, and may have a million accounts to compare.
    public @Nullable Sample sample(BoundQuery query, Routes served, boolean drawn) {
        Routes current = routes.current();
        ShadowRoutes shadowed = latest;
        if (shadowed.fromLegacy() != current) {
            shadowed = new ShadowRoutes(current);
            latest = shadowed;
        }
        // A supplied legacy is moved in order to take reads off it, so only SHADOW_READ asks it.
        Predicate<Phase> sampled =
                !query.table().legacyKind().hasOwnWriters() ? ShadowRoutes::isCompared : Phase.SHADOW_READ::equals;
        return shadowed.any()
                        && (drawn || draws())
                        // Write times and TTLs may differ between stores that are equal.
                        && query.computed().isEmpty()
                        // A view may lag behind its table, and a vector search is approximate.
                        && !query.table().isView()
                        && query.search() == null
                        && new Router(query, current).phases().stream().anyMatch(sampled)
                ? new Sample(query, served, shadowed, this::offer)
                : null;
    }

    /** Abandons the replays under way. */
    @Override
    public void close() {
        replayer.close();
    }

    private void offer(Sample sample) {
        if (!rested.hasPassed() || mirror.get().breakerOpen() || !replays.tryAcquire()) {
            findings.count(Outcome.SHED);
            return;
        }
        workers.blocking().execute(() -> {
            try {
                findings.count(compare(sample));
            } catch (ShadowRunner.Shed e) {
                findings.count(Outcome.SHED);
            } catch (RuntimeException e) {
                rested = Deadline.in(REST_AFTER_FAILURE);
                findings.failed(e);
            } finally {
                replays.release();
            }
        });
    }

    private Outcome compare(Sample sample) {
        Comparison comparison = new Comparison(sample, replayer);
        if (comparison.agreesAtOnce(findings)) {
            return Outcome.MATCHED;
        }
        if (!rechecks.tryAcquire()) {
            return Outcome.UNCONFIRMED;
        }
        try {
            return comparison.recheck(settings, () -> isComparable(sample), findings, gates::recordMismatch);
        } catch (ShadowRunner.Shed e) {
            return Outcome.UNCONFIRMED;
        } finally {
            rechecks.release();
        }
    }

    /** Whether the target should have every acknowledged write by now. */
    @SuppressWarnings("ReferenceEquality")
    private boolean isComparable(Sample sample) {
        MirrorCounts counts = mirror.get();
        try {
            Routes current = routes.current();
            return counts.journal().entries() == 0
                    && !counts.breakerOpen()
                    && (current == sample.routes().fromLegacy()
                            || current.equals(sample.routes().fromLegacy()));
        } catch (DatelineException notServing) {
            return false;
        }
    }
}
