package io.dateline.internal.sync.job;

import io.dateline.migration.Scope;
import io.dateline.sync.Counts;
import io.dateline.sync.JobStatus;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** What does not change about a job. Stored as JSON. */
public record JobLabel(String id, List<String> tables, JobStatus.Kind kind, String scope, Instant startedAt) {

    public static JobLabel of(List<String> tables, JobStatus.Kind kind, Scope scope, Instant now) {
        String id = "%s-%08x"
                .formatted(
                        kind.name().toLowerCase(Locale.ROOT),
                        ThreadLocalRandom.current().nextInt());
        return new JobLabel(id, tables, kind, scope.toString(), now);
    }

    /** The status of a job of whose progress nothing is known. */
    public JobStatus status(JobStatus.State state, String activity) {
        return new JobStatus(
                id,
                String.join(", ", tables),
                kind,
                scope,
                state,
                activity,
                startedAt,
                0,
                0,
                0,
                null,
                0,
                0,
                null,
                null,
                false,
                Counts.NONE,
                null,
                List.of());
    }
}
