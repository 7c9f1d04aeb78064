package io.dateline.spark;

import static java.util.Objects.requireNonNull;

import io.dateline.DatelineException;
import io.dateline.StoreException;
import io.dateline.internal.sync.Assignment;
import io.dateline.internal.sync.Dispatcher;
import io.dateline.internal.sync.unit.JobHaltedException;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.sync.Counts;
import java.io.Serializable;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;

/**
 * Runs each unit as a Spark job of one task. So a unit reaches the ledger as soon as it ends, and Spark runs it again
 * if its executor is lost, which is safe because units are idempotent.
 */
final class SparkDispatcher implements Dispatcher {
    private final JavaSparkContext spark;
    private final Site site;
    private final IdentityHashMap<Assignment, Broadcast<Assignment>> broadcasts = new IdentityHashMap<>();

    /** Answers are values, since Spark would run a task again that threw. */
    private sealed interface Answer extends Serializable {}

    private record Ended(UnitResult result) implements Answer {}

    private record Halted(String reason) implements Answer {}

    private record UnitTask(Site site, Broadcast<Assignment> assignment) implements Function<Unit, Answer> {
        @Override
        public Answer call(Unit unit) {
            try {
                return new Ended(site.outpost().run(assignment.value(), unit));
            } catch (StoreException e) {
                return new Ended(failed(unit, e));
            } catch (DatelineException e) {
                return new Halted("An executor ended the job. " + e.getMessage());
            }
        }
    }

    SparkDispatcher(JavaSparkContext spark, Site site) {
        this.spark = spark;
        this.site = site;
    }

    @Override
    public UnitResult run(Assignment assignment, Unit unit) {
        if (spark.sc().isStopped()) {
            throw new JobHaltedException("Spark has stopped.");
        }
        Answer answer;
        try {
            answer = submit(assignment, unit);
        } catch (SparkException e) {
            return failed(unit, e);
        }
        if (answer instanceof Halted halted) {
            throw new JobHaltedException(halted.reason());
        }
        return ((Ended) answer).result();
    }

    /** Spark throws its checked exception without declaring it. */
    private Answer submit(Assignment assignment, Unit unit) throws SparkException {
        spark.setJobGroup(unit.id(), assignment.kind() + " " + unit.id(), true);
        return spark.parallelize(List.of(unit), 1)
                .map(new UnitTask(site, broadcast(assignment)))
                .collect()
                .get(0);
    }

    /** A scope may list a million accounts. */
    private synchronized Broadcast<Assignment> broadcast(Assignment assignment) {
        return broadcasts.computeIfAbsent(assignment, spark::broadcast);
    }

    private static UnitResult failed(Unit unit, Exception cause) {
        String reason = requireNonNull(cause.getMessage()).lines().findFirst().orElse("");
        return new UnitResult(
                unit,
                Counts.NONE,
                List.of(),
                null,
                null,
                "%s table %s: %s".formatted(unit.scanned(), unit.part().table(), reason));
    }
}
