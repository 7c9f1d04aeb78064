package io.dateline.internal.sync.fleet;

import static java.util.Objects.requireNonNull;

import io.dateline.DatelineException;
import io.dateline.internal.control.membership.Membership;
import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.model.Lists;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.sync.JobRequest;
import io.dateline.sync.JobStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The record of one keyspace's jobs: one document that lists them, and beside it their requests and reports. Methods block. */
final class JobBoard {
    static final String TOPIC = "/jobs";

    private static final int ENDED_KEPT = 60;
    private static final Duration REPORT_LIFE = Duration.ofDays(90);

    private final ControlTables tables;
    private final Membership membership;
    private final SharedDocuments<Entries> documents;

    /** A job moves to the end of the list when it ends, so those that ended first are dropped first. Stored as JSON. */
    record Entries(List<JobEntry> jobs) {}

    JobBoard(ControlTables tables, Membership membership) {
        this.tables = tables;
        this.membership = membership;
        this.documents = tables.documents(Entries.class);
    }

    Optional<SharedDocuments.Versioned<Entries>> read() {
        return tables.exist() ? documents.read(TOPIC) : Optional.empty();
    }

    /** Adds a job, unless one that does the same is {@code running}. */
    SharedDocuments.Versioned<Entries> add(JobEntry entry, JobRequest request, Predicate<JobEntry> running) {
        requestOf(entry.id()).putWhole(request, Duration.ZERO);
        SharedDocuments.Versioned<Entries> after = update(jobs -> {
            if (jobs.stream()
                    .anyMatch(other -> other.id().equals(entry.id())
                            || (running.test(other) && other.digest().equals(entry.digest())))) {
                return jobs;
            }
            List<JobEntry> ended =
                    jobs.stream().filter(other -> other.ended() != null).toList();
            List<JobEntry> kept = new ArrayList<>(jobs);
            kept.removeAll(ended.subList(0, Math.max(0, ended.size() - ENDED_KEPT)));
            return Lists.concat(kept, List.of(entry));
        });
        if (after.value().jobs().stream().noneMatch(added -> added.id().equals(entry.id()))) {
            requestOf(entry.id()).clear();
        }
        return after;
    }

    /** Changes a job that has not ended. {@code change} may be run again, even on its own result. */
    SharedDocuments.Versioned<Entries> change(String id, UnaryOperator<JobEntry> change) {
        return update(jobs -> jobs.stream()
                .map(entry -> entry.id().equals(id) && entry.ended() == null ? change.apply(entry) : entry)
                .toList());
    }

    /** Ends a job, unless another instance has taken it since this attempt. A job that has failed has no report. */
    SharedDocuments.Versioned<Entries> end(String id, int attempt, JobStatus status, @Nullable Object report) {
        if (report != null) {
            reportOf(id, attempt).putWhole(JobReports.store(report), REPORT_LIFE);
        }
        Predicate<JobEntry> ends =
                entry -> entry.id().equals(id) && entry.ended() == null && entry.attempt() == attempt;
        SharedDocuments.Versioned<Entries> after = update(jobs -> Stream.concat(
                        jobs.stream().filter(ends.negate()),
                        jobs.stream().filter(ends).map(entry -> entry.endedAs(status)))
                .toList());
        if (after.value().jobs().stream().noneMatch(entry -> entry.id().equals(id) && entry.ended() == null)) {
            requestOf(id).clear();
        }
        return after;
    }

    /** Empty once the job has ended. */
    Optional<JobRequest> request(String id) {
        return requestOf(id).whole(JobRequest.class);
    }

    /** The report of a job that has ended, or an exception that says why it has none. */
    Object report(JobEntry entry) {
        JobStatus ended = requireNonNull(entry.ended());
        if (ended.state() == JobStatus.State.FAILED) {
            throw new DatelineException(ended.activity());
        }
        ControlList list = reportOf(entry.id(), entry.attempt());
        return list.whole(JobReports.Stored.class)
                .map(stored -> JobReports.load(stored, entry.label().kind(), list))
                .orElseThrow(() -> new DatelineException(
                        "The report of job %s is no longer kept. The audit log has its result.".formatted(entry.id())));
    }

    private SharedDocuments.Versioned<Entries> update(UnaryOperator<List<JobEntry>> change) {
        try {
            return documents.update(
                    TOPIC,
                    stored -> new Entries(change.apply(stored.map(Entries::jobs).orElse(List.of()))));
        } finally {
            membership.announce(TOPIC);
        }
    }

    private ControlList requestOf(String id) {
        return tables.list(ControlTables.FLEET, "request/" + id);
    }

    private ControlList reportOf(String id, int attempt) {
        return tables.list(ControlTables.FLEET, "report/" + id + "/" + attempt);
    }
}
