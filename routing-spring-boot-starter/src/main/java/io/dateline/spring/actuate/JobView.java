package io.dateline.spring.actuate;

import io.dateline.DatelineException;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.RetirementReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job, with its report once it has one. */
record JobView(JobStatus status, @Nullable Object report) {

    static JobView of(Job<?> job) {
        // The status comes first, so one that says "finished" is never without its report.
        JobStatus status = job.status();
        return new JobView(
                status, status.state().hasEnded() && status.state() != JobStatus.State.FAILED ? reportOf(job) : null);
    }

    /** The answer to a request that has started a job. */
    static Map<String, ?> started(Job<?> job) {
        return Map.of("job", of(job));
    }

    /** The answer to a request that has started a migration. Its warnings cannot wait for the report. */
    static Map<String, ?> started(Job<?> job, List<String> warnings) {
        return Map.of("job", of(job), "warnings", warnings);
    }

    /** One report that is no longer kept must not hide the other jobs of a list. */
    private static Object reportOf(Job<?> job) {
        try {
            return shown(job.await());
        } catch (DatelineException e) {
            return Map.of("error", String.valueOf(e.getMessage()));
        }
    }

    private static Object shown(Object report) {
        if (report instanceof Map<?, ?> byTable) {
            Map<String, Object> views = new LinkedHashMap<>();
            byTable.forEach((table, own) -> views.put(table.toString(), shown(own)));
            return views;
        }
        return report instanceof RetirementReport found ? RetirementView.of(found) : report;
    }
}
