package io.dateline.internal.sync.job;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One step of a job, with what it is expected to cost.
 *
 * @param batch from 1
 * @param table the one that it scans; null if it only waits
 * @param percent the share of the job's accounts that it scans
 * @param stores how many of the two it scans
 * @param waiting how long it should wait for the instances, before any scan
 */
public record Step(int batch, String name, @Nullable String table, int percent, int stores, Duration waiting) {

    public static Step waiting(int batch, String name, Duration time) {
        return new Step(batch, name, null, 0, 0, time);
    }

    public static Step scanning(int batch, String verb, String table, int percent, int stores, Duration waiting) {
        return new Step(batch, verb + " " + table, table, percent, stores, waiting);
    }
}
