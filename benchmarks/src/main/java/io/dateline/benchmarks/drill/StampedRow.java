package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.History.ANY_HOLDER;
import static io.dateline.benchmarks.drill.History.NULL;
import static io.dateline.benchmarks.drill.History.PRESENT;

import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Outcome;
import io.dateline.benchmarks.drill.History.Read;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.benchmarks.drill.History.Write;
import io.dateline.benchmarks.drill.Violation.Harm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a row in which the later timestamp wins each cell. A read may show a write that began before the read ended,
 * unless that write had been replaced when the read began. Only an acknowledged write replaces another: one that ended
 * before it began, each by its own process's clock, or one that it has been seen to beat. So a write that failed may show
 * or not, and may come and go.
 */
final class StampedRow implements Checker.RowChecker {
    private static final long SECOND = 1_000_000;
    private static final Version UNWRITTEN =
            new Version(new Write(Long.MIN_VALUE, Long.MIN_VALUE, 0, Outcome.ACKNOWLEDGED, List.of()), NULL, 0);

    private final String name;
    private final long grace;
    private final Consumer<Violation> violations;
    private final List<Change> changes = new ArrayList<>();
    private final List<Cell> cells;

    /** Stands for the row's key: any value may leave it behind, and a delete removes it. */
    private final Cell key;

    /** How many of the changes have been given to the cells. */
    private int admitted;

    private record Change(Write write, Edit edit) {}

    private record Version(Write write, long value, int ttl) {
        long earliestStamp() {
            return write.start() + write.skew();
        }

        long latestStamp() {
            return write.end() + write.skew();
        }
    }

    private record Sighting(Version version, Read read) {}

    StampedRow(String name, int columns, Duration grace, Consumer<Violation> violations) {
        this.name = name;
        this.grace = grace.toNanos() / 1000;
        this.violations = violations;
        this.cells = IntStream.range(0, columns)
                .mapToObj(column -> new Cell("column " + column))
                .toList();
        this.key = new Cell("key");
    }

    @Override
    public void add(Write write, Edit edit) {
        changes.add(new Change(write, edit));
    }

    @Override
    public void check(Read read, @Nullable Row row) {
        while (admitted < changes.size() && changes.get(admitted).write().start() <= read.end()) {
            admit(changes.get(admitted++));
        }
        key.dropReplaced(read);
        cells.forEach(cell -> cell.dropReplaced(read));
        int holder = read.answer().holder();
        if (row == null) {
            // An index also leaves out the rows of other holders.
            LongPredicate hidden =
                    value -> value == NULL || (holder != ANY_HOLDER && History.holderOf(value) != holder);
            cells.forEach(cell -> cell.check(read, NULL, hidden));
            return;
        }
        for (int column = 0; column < row.cells().size(); column++) {
            long seen = row.cells().get(column);
            boolean wanted = holder == ANY_HOLDER || History.holderOf(seen) == holder;
            cells.get(column).check(read, seen, value -> wanted && value == seen);
        }
        if (row.cells().stream().allMatch(value -> value == NULL)) {
            key.check(read, PRESENT, value -> value == PRESENT);
        }
    }

    private void admit(Change change) {
        Edit edit = change.edit();
        for (int column = 0; column < cells.size(); column++) {
            if (edit.sets(column) || edit.clears(column)) {
                cells.get(column).open.add(new Version(change.write(), edit.leaves(column), edit.ttl()));
            }
        }
        if (edit.set() != 0 || edit.value() == NULL) {
            key.open.add(new Version(change.write(), edit.set() != 0 ? PRESENT : NULL, edit.ttl()));
        }
    }

    /** Expiries are kept to the second, and the stores' agree to within the grace period plus 3 s. */
    private boolean mayHaveExpired(Version version, Read read) {
        return version.ttl() > 0 && read.end() > version.write().start() + (version.ttl() - 1 - 3) * SECOND - grace;
    }

    private boolean mustHaveExpired(Version version, Read read) {
        long landed = version.write().end() + (version.write().acknowledged() ? 0 : grace);
        return version.ttl() > 0 && read.start() > landed + (version.ttl() + 3) * SECOND + grace;
    }

    private final class Cell {
        private final String part;

        /** Those that have not been replaced. Reads come in order, so one that has been is needed no more. */
        private final List<Version> open = new ArrayList<>(List.of(UNWRITTEN));

        /** Of the versions that were acknowledged before the last read, the one whose timestamp is sure to be latest. */
        private Version due = UNWRITTEN;

        /** The latest value to be read after it was acknowledged. It beat all that had ended by then. */
        private @Nullable Sighting winner;

        Cell(String part) {
            this.part = part;
        }

        /** Takes what the read showed, and which values would explain that. */
        void check(Read read, long seen, LongPredicate explains) {
            for (Version version : open) {
                if (version.write().start() > read.end() || isBeaten(version, read)) {
                    continue;
                }
                if (explains.test(version.value()) && !mustHaveExpired(version, read)) {
                    if (seen > 0 && version.write().acknowledgedBefore(read)) {
                        sighted(version, read);
                    }
                    return;
                } else if (explains.test(NULL) && mayHaveExpired(version, read)) {
                    return;
                }
            }
            violations.accept(new Violation(
                    harm(read, seen),
                    "%s, %s, showed %d in the read from %d to %d, where %s was due; it was written by %s"
                            .formatted(
                                    name,
                                    part,
                                    seen,
                                    read.start(),
                                    read.end(),
                                    describe(due.value(), due.write()),
                                    changes.stream()
                                            .filter(change ->
                                                    seen > 0 && change.edit().value() == seen)
                                            .map(change -> describe(seen, change.write()))
                                            .findFirst()
                                            .orElse("no one write"))));
        }

        void dropReplaced(Read read) {
            for (Version version : open) {
                if (version.write().acknowledgedBefore(read) && version.earliestStamp() > due.earliestStamp()) {
                    due = version;
                }
            }
            open.removeIf(version -> version.latestStamp() < due.earliestStamp());
        }

        private boolean isBeaten(Version version, Read read) {
            return winner != null
                    && winner.version().value() != version.value()
                    && winner.read().end() < read.start()
                    && version.write().acknowledgedBefore(winner.read());
        }

        private void sighted(Version version, Read read) {
            if (winner == null || winner.version().value() != version.value()) {
                winner = new Sighting(version, read);
            }
        }

        private Harm harm(Read read, long seen) {
            if (seen == NULL) {
                return Harm.LOST;
            }
            boolean written = changes.stream()
                    .anyMatch(change -> change.write().start() <= read.end()
                            && (seen == PRESENT
                                    ? change.edit().set() != 0
                                    : change.edit().value() == seen));
            if (!written) {
                return Harm.STALE;
            } else if (due.value() == NULL || mustHaveExpired(due, read)) {
                return Harm.RESURRECTED;
            }
            return read.atRest() ? Harm.LOST : Harm.STALE;
        }

        private static String describe(long value, Write write) {
            return "%d (%s, from %d to %d, skew %d)"
                    .formatted(value, write.outcome(), write.start(), write.end(), write.skew());
        }
    }
}
