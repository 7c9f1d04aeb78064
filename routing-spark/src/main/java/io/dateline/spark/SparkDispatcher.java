package io.dateline.spark;

import static java.util.Objects.requireNonNull;

import io.dateline.DatelineException;
import io.dateline.StoreException;
import io.dateline.spi.SyncWorker;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;

/**
 * Runs each unit as a Spark job of one task. So a unit reaches the ledger as soon as it ends, and Spark runs it again if
 * its executor is lost, which is safe because units are idempotent.
 */
final class SparkDispatcher implements SyncWorker.Dispatcher {
    private final JavaSparkContext spark;
    private final Site site;
    private final IdentityHashMap<SyncWorker.Pass, Broadcast<SyncWorker.Pass>> broadcasts = new IdentityHashMap<>();

    /** Its failures are values, since Spark would run a task again that threw. */
    private record UnitTask(Site site, Broadcast<SyncWorker.Pass> pass)
            implements Function<SyncWorker.Unit, SyncWorker.Outcome> {
        @Override
        public SyncWorker.Outcome call(SyncWorker.Unit unit) {
            try {
                return site.worker().run(pass.value(), unit);
            } catch (StoreException notOpened) {
                return failed(unit, notOpened);
            } catch (DatelineException refused) {
                return SyncWorker.haltJob("An executor ended the job. " + refused.getMessage());
            }
        }
    }

    SparkDispatcher(JavaSparkContext spark, Site site) {
        this.spark = spark;
        this.site = site;
    }

    @Override
    public SyncWorker.Outcome dispatch(SyncWorker.Pass pass, SyncWorker.Unit unit) {
        try {
            return spark.sc().isStopped() ? SyncWorker.haltJob("Spark has stopped.") : submit(pass, unit);
        } catch (SparkException e) {
            return failed(unit, e);
        }
    }

    /** Spark throws its checked exception without declaring it. */
    private SyncWorker.Outcome submit(SyncWorker.Pass pass, SyncWorker.Unit unit) throws SparkException {
        spark.setJobGroup(unit.id(), pass.name() + " " + unit.id(), true);
        return spark.parallelize(List.of(unit), 1)
                .map(new UnitTask(site, broadcast(pass)))
                .collect()
                .get(0);
    }

    /** A scope may list a million accounts. */
    private synchronized Broadcast<SyncWorker.Pass> broadcast(SyncWorker.Pass pass) {
        return broadcasts.computeIfAbsent(pass, spark::broadcast);
    }

    private static SyncWorker.Outcome failed(SyncWorker.Unit unit, Exception cause) {
        return unit.failed(
                requireNonNull(cause.getMessage()).lines().findFirst().orElse(""));
    }
}
