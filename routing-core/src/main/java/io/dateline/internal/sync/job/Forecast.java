package io.dateline.internal.sync.job;

import io.dateline.sync.Counts;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Estimates how long steps will take, from the scans that a job has timed. Not thread-safe. */
final class Forecast {
    private final long tables;

    /** For each table, its latest scan of one store and of both. */
    private final Map<@Nullable String, Map<Integer, Scan>> timed = new HashMap<>();

    /** The selectivity is the share of the scanned rows that were in the step's scope. */
    private record Scan(Step step, long nanos, double selectivity) {

        /** A scan that passed over most of its rows takes no longer for more accounts. */
        double nanosFor(Step other) {
            return nanos * Math.max(1, selectivity * other.percent() / step.percent()) * other.stores() / step.stores();
        }
    }

    Forecast(List<Step> planned) {
        tables = planned.stream()
                .map(Step::table)
                .filter(Objects::nonNull)
                .distinct()
                .count();
    }

    /** Takes how long a step's scan took or will take, and what it has counted. */
    void observe(Step step, long nanos, Counts counts) {
        Map<Integer, Scan> own = timed.computeIfAbsent(step.table(), first -> new LinkedHashMap<>());
        // Only a copy counts the rows that are in its scope.
        double selectivity = counts.copied() > 0
                ? (double) counts.copied() / counts.scanned()
                : own.isEmpty() ? 1 : likest(own, 1).selectivity();
        own.put(step.stores(), new Scan(step, nanos, selectivity));
    }

    /** A table that has not been timed is taken to be like the others. So this is empty until half of them have been. */
    OptionalLong nanosFor(List<Step> steps) {
        if (2L * timed.size() < tables) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(Math.round(steps.stream()
                .mapToDouble(step -> step.waiting().toNanos() + (step.table() == null ? 0 : scanning(step)))
                .sum()));
    }

    private double scanning(Step step) {
        Map<Integer, Scan> own = timed.get(step.table());
        return (own == null ? timed.values() : List.of(own))
                .stream()
                        .mapToDouble(scans -> likest(scans, step.stores()).nanosFor(step))
                        .average()
                        .orElseThrow();
    }

    private static Scan likest(Map<Integer, Scan> scans, int stores) {
        return scans.getOrDefault(stores, scans.values().iterator().next());
    }
}
