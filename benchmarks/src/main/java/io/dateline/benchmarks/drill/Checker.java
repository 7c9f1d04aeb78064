package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.History.COLUMNS;
import static io.dateline.benchmarks.drill.History.NULL;

import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Kind;
import io.dateline.benchmarks.drill.History.Read;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.benchmarks.drill.History.Write;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks every cell of every read against the writes. A read may show a write that began before the read ended, unless
 * that write had been replaced when the read began. Only an acknowledged write replaces another: one that ended before
 * it began, or that it has been seen to beat. So a write that failed may show or not, and may come and go.
 */
final class Checker {
    /** Stands for the row's key: any put may leave it behind, and a delete removes it. */
    private static final int KEY = COLUMNS;

    private static final long PRESENT = -1;

    private final Map<Place, Cell> cells = new HashMap<>();
    private final List<Violation> violations = new ArrayList<>();

    enum Harm {
        /** An acknowledged value is missing, or an older one is in the final state. */
        LOST,
        /** A value or row shows after its acknowledged deletion. */
        RESURRECTED,
        /** A read gave an older value, or something that nobody wrote there. */
        STALE
    }

    record Violation(Harm harm, String detail) {}

    private record Place(int account, int slot, int column) {}

    private record Version(Write write, long value) {}

    private Checker() {}

    static List<Violation> check(History history) {
        Checker checker = new Checker();
        history.writes().stream().sorted(Comparator.comparingLong(Write::start)).forEach(checker::add);
        history.reads().stream().sorted(Comparator.comparingLong(Read::start)).forEach(checker::check);
        return checker.violations;
    }

    private void add(Write write) {
        for (Edit edit : write.edits()) {
            Version set = new Version(write, edit.value());
            Version cleared = new Version(write, NULL);
            for (int slot = edit.from(); slot < edit.to(); slot++) {
                for (int column = 0; column < COLUMNS; column++) {
                    if (edit.sets(column) || edit.clears(column)) {
                        cell(edit.account(), slot, column).versions.add(edit.sets(column) ? set : cleared);
                    }
                }
                if (edit.kind() != Kind.UPDATE || edit.set() != 0) {
                    cell(edit.account(), slot, KEY)
                            .versions
                            .add(edit.kind() == Kind.DELETE ? cleared : new Version(write, PRESENT));
                }
            }
        }
    }

    private void check(Read read) {
        int next = 0;
        for (int slot = read.from(); slot < read.to(); slot++) {
            Row row = next < read.rows().size() && read.rows().get(next).slot() == slot
                    ? read.rows().get(next++)
                    : null;
            for (int column = 0; column < COLUMNS; column++) {
                cell(read.account(), slot, column)
                        .check(read, row == null ? NULL : row.cells().get(column));
            }
            if (row != null && row.cells().stream().allMatch(value -> value == NULL)) {
                cell(read.account(), slot, KEY).check(read, PRESENT);
            }
        }
        if (next < read.rows().size()) {
            violations.add(new Violation(Harm.STALE, "rows are repeated, unordered or out of range in " + read));
        }
    }

    private Cell cell(int account, int slot, int column) {
        return cells.computeIfAbsent(new Place(account, slot, column), Cell::new);
    }

    private final class Cell {
        private final Place place;

        /** By the start of their writes, and then in each write's order. */
        private final List<Version> versions =
                new ArrayList<>(List.of(new Version(new Write(0, 0, true, List.of()), NULL)));

        /** The latest value to be read after it was acknowledged. It beat all that had ended by then. */
        private @Nullable Sighting winner;

        private record Sighting(Version version, Read read) {}

        Cell(Place place) {
            this.place = place;
        }

        void check(Read read, long seen) {
            Version due = null;
            boolean everWritten = false;
            for (int i = versions.size() - 1; i >= 0; i--) {
                Version version = versions.get(i);
                Write write = version.write();
                if (version.value() == seen && write.start() <= read.end()) {
                    everWritten = true;
                    if (!isReplaced(version, due) && !isBeaten(version, read)) {
                        saw(version, read);
                        return;
                    }
                }
                if (due == null && write.acknowledged() && write.end() < read.start()) {
                    due = version;
                }
            }
            Harm harm;
            if (!everWritten) {
                harm = Harm.STALE;
            } else if (seen != NULL && due != null && due.value() == NULL) {
                harm = Harm.RESURRECTED;
            } else {
                harm = seen == NULL || read.atRest() ? Harm.LOST : Harm.STALE;
            }
            violations.add(new Violation(
                    harm,
                    "%s showed %d in the read from %d to %d, where %s was due"
                            .formatted(place, seen, read.start(), read.end(), describe(due))));
        }

        @SuppressWarnings("ReferenceEquality") // the same call
        private static boolean isReplaced(Version version, @Nullable Version later) {
            return later != null
                    && (later.write() == version.write()
                            || later.write().start() > version.write().end());
        }

        private boolean isBeaten(Version version, Read read) {
            return winner != null
                    && winner.version().value() != version.value()
                    && winner.read().end() < read.start()
                    && version.write().acknowledged()
                    && version.write().end() < winner.read().start();
        }

        private void saw(Version version, Read read) {
            // A null, or a key, does not say which write it came from.
            if (version.value() > 0
                    && version.write().acknowledged()
                    && version.write().end() < read.start()
                    && (winner == null || winner.version().value() != version.value())) {
                winner = new Sighting(version, read);
            }
        }

        private static String describe(@Nullable Version version) {
            return version == null
                    ? "nothing"
                    : "%d, written from %d to %d,"
                            .formatted(
                                    version.value(),
                                    version.write().start(),
                                    version.write().end());
        }
    }
}
