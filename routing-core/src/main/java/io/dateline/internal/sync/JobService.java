package io.dateline.internal.sync;

import io.dateline.sync.Job;
import java.util.List;

/** Starts and lists the jobs of some tables. */
public interface JobService {

    /** The caller gives the type that the request's kind has for its report. Blocks until the job is recorded. */
    <R> Job<R> start(JobRequest request, List<SyncTable> tables);

    /** The jobs on any of these tables, oldest first, as handles that name this operator in the audit log. Blocks. */
    List<Job<?>> list(List<SyncTable> tables, String by);

    /** Those that this process runs or ran. Does not block. */
    List<Job<?>> listOwn(SyncTable table, String by);
}
