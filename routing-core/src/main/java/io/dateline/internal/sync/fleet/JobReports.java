package io.dateline.internal.sync.fleet;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.store.StoredJson;
import io.dateline.internal.sync.JobBody;
import io.dateline.sync.Counts;
import io.dateline.sync.FollowReport;
import io.dateline.sync.JobStatus;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.PreflightReport;
import io.dateline.sync.RetirementReport;
import io.dateline.sync.SyncReport;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a job's report into what is stored and audited, and back. */
final class JobReports {
    private JobReports() {}

    /** Each report's JSON, in order. A job that has one report for all its tables has no names. */
    record Stored(@Nullable List<String> tables, List<String> reports) {}

    static Stored store(Object report) {
        return report instanceof Map<?, ?> byTable
                ? new Stored(
                        byTable.keySet().stream().map(String::valueOf).toList(),
                        byTable.values().stream().map(StoredJson::write).toList())
                : new Stored(null, List.of(StoredJson.write(report)));
    }

    static Object load(Stored stored, JobStatus.Kind kind, ControlList from) {
        List<?> reports = stored.reports().stream()
                .map(json -> from.parse(json, JobBody.reportType(kind)))
                .toList();
        List<String> tables = stored.tables();
        if (tables == null) {
            return reports.get(0);
        }
        Map<String, Object> byTable = new LinkedHashMap<>();
        IntStream.range(0, tables.size()).forEach(i -> byTable.put(tables.get(i), reports.get(i)));
        return Collections.unmodifiableMap(byTable);
    }

    /** What one table's audit log says of a report. */
    static String summary(Object report, String table) {
        Object own = report instanceof Map<?, ?> byTable ? byTable.get(table) : report;
        if (own instanceof SyncReport sync) {
            return sync.verdict() + (sync.gateOpened() ? ", which opens the gate" : "") + "; " + summary(sync.counts())
                    + summary(sync.warnings());
        } else if (own instanceof MigrateReport migration) {
            return (migration.complete() ? "complete" : migration.stoppedBecause()) + summary(migration.warnings());
        } else if (own instanceof FollowReport follow) {
            return follow.passes() + " passes; " + summary(follow.counts());
        } else if (own instanceof PreflightReport preflight) {
            return "%d rows, %d problems"
                    .formatted(preflight.rows(), preflight.problems().size());
        }
        RetirementReport retirement = (RetirementReport) requireNonNull(own);
        return retirement.retired() ? "retired" : retirement.problems().size() + " problems";
    }

    private static String summary(List<String> warnings) {
        return warnings.isEmpty() ? "" : "; " + String.join(" ", warnings);
    }

    private static String summary(Counts counts) {
        return "%d rows copied, %d inserted, %d updated, %d deleted, %d unresolved"
                .formatted(counts.copied(), counts.inserted(), counts.updated(), counts.deleted(), counts.unresolved());
    }
}
