package io.dateline.internal.sync.fleet;

import io.dateline.sync.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * What a job's owner says of it in each heartbeat. Stored as JSON.
 *
 * @param status whose instances, after the first, are those that are asked to help
 * @param pass the name under which the units of the present pass are offered; null while none are
 */
record JobNote(JobStatus status, @Nullable String pass) {}
