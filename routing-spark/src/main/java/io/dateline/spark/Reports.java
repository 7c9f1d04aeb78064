package io.dateline.spark;

import io.dateline.sync.Counts;
import io.dateline.sync.Difference;
import io.dateline.sync.JobStatus;
import io.dateline.sync.SyncReport;
import java.time.Duration;
import java.util.Locale;
import java.util.StringJoiner;

/** What the job prints. */
final class Reports {
    private Reports() {}

    static String describe(JobStatus status) {
        if (status.units() == 0) {
            return status.activity();
        }
        Duration left = status.timeLeft();
        return String.format(
                Locale.ROOT,
                "%s: %d of %d units, %,d rows scanned%s",
                status.activity(),
                status.unitsDone(),
                status.units(),
                status.counts().scanned(),
                left == null ? "" : ", about " + (left.toMinutes() + 1) + " min left");
    }

    /** The last line is for scripts. */
    static String describe(SyncReport report) {
        StringJoiner lines = new StringJoiner("\n", "", "\n");
        for (Difference row : report.differences()) {
            lines.add(row.kind() + " " + row.key()
                    + (row.columns().isEmpty() ? "" : " " + row.columns())
                    + (row.detail() == null ? "" : " " + row.detail()));
        }
        Counts counts = report.counts();
        if (!counts.found().isEmpty()) {
            lines.add("Found: " + counts.found());
        }
        report.problems().forEach(problem -> lines.add("Problem: " + problem));
        report.warnings().forEach(warning -> lines.add("Warning: " + warning));
        return lines.add(String.format(
                        Locale.ROOT,
                        "verdict=%s gate-opened=%b units=%d resumed=%d scanned=%d copied=%d inserted=%d updated=%d deleted=%d unresolved=%d",
                        report.verdict(),
                        report.gateOpened(),
                        report.units(),
                        report.resumedUnits(),
                        counts.scanned(),
                        counts.copied(),
                        counts.inserted(),
                        counts.updated(),
                        counts.deleted(),
                        counts.unresolved()))
                .toString();
    }
}
