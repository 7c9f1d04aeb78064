package io.dateline.internal.sync;

import io.dateline.internal.sync.unit.MissedWrite;
import io.dateline.internal.sync.unit.Task;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.sync.Counts;
import io.dateline.sync.Difference;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds up the units of a pass, wherever they ran, and gives the verdict. Thread-safe. */
public final class PassTotals {
    private final Task task;

    private final int mostExamples;
    private final List<Difference> differences = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private final Map<List<Object>, Integer> failures = new HashMap<>();
    private Counts counts = Counts.NONE;
    private @Nullable Difference echo;
    private @Nullable MissedWrite latestMissed;
    private int units;
    private int finished;
    private int resumed;

    public PassTotals(Task task, int mostExamples) {
        this.task = task;
        this.mostExamples = mostExamples;
    }

    /** Counts the units that the ledger has, and gives the others. */
    public synchronized List<Unit> resume(List<Unit> planned, Map<String, Counts> ledger) {
        units += planned.size();
        List<Unit> left = new ArrayList<>();
        for (Unit unit : planned) {
            Counts recorded = ledger.get(unit.id());
            if (recorded == null) {
                left.add(unit);
            } else {
                counts = counts.plus(recorded);
                finished++;
                resumed++;
            }
        }
        return left;
    }

    /** Counts units that only scanned, and how many of them the ledger had. */
    synchronized void addFinished(int number, int fromLedger, long scanned) {
        units += number;
        finished += number;
        resumed += fromLedger;
        counts = counts.plus(new Counts(scanned, 0, 0, 0, 0, 0, Map.of()));
    }

    public synchronized void add(UnitResult result) {
        counts = counts.plus(result.counts());
        result.differences().stream().limit(mostExamples - differences.size()).forEach(differences::add);
        echo = echo == null ? result.echo() : echo;
        latestMissed = MissedWrite.later(latestMissed, result.latestMissed());
        if (result.failure() == null) {
            finished++;
        } else if (failures.merge(tableOf(result.unit()), 1, Integer::sum) == 1) {
            problems.add(result.failure());
        }
    }

    /** The latest write among the rows that still differ. */
    synchronized @Nullable MissedWrite latestMissed() {
        return latestMissed;
    }

    /** Makes the verdict incomplete. */
    public synchronized void halted(String reason) {
        problems.add(reason);
    }

    /** How many units of the same physical table have failed. */
    public synchronized int failuresBeside(Unit unit) {
        return failures.getOrDefault(tableOf(unit), 0);
    }

    public synchronized SyncReport report() {
        if (echo != null && counts.unresolved() == 0) {
            counts = counts.plus(new Counts(0, 0, 0, 0, 0, 1, Map.of(echo.kind(), 1L)));
            Stream.of(echo).limit(mostExamples).forEach(differences::add);
        }
        Verdict verdict;
        if (finished < units || !problems.isEmpty()) {
            verdict = Verdict.INCOMPLETE;
        } else if (counts.unresolved() == 0) {
            verdict = task == Task.COPY ? Verdict.COPIED : Verdict.CLEAN;
        } else {
            boolean onlyUnsettled = counts.found().keySet().equals(Set.of(Difference.Kind.UNSETTLED));
            verdict = onlyUnsettled ? Verdict.INCOMPLETE : Verdict.DIFFERENT;
        }
        return new SyncReport(verdict, counts, differences, problems, units, resumed, false, List.of());
    }

    /** A difference as a message quotes it. Its detail, if it has one, often says what to do. */
    static String describe(Difference difference) {
        return difference.kind() + " " + difference.key()
                + (difference.columns().isEmpty() ? "" : " in " + String.join(", ", difference.columns()))
                + (difference.detail() == null ? "" : ": " + difference.detail().replaceFirst("\\.$", ""));
    }

    private static List<Object> tableOf(Unit unit) {
        return List.of(unit.scanned(), unit.part().table());
    }
}
