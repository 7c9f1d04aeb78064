package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Outcome;
import io.dateline.benchmarks.drill.History.Read;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.benchmarks.drill.History.Write;
import io.dateline.benchmarks.drill.Violation.Harm;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks a row that only conditional writes change, each from a version that its caller has read to the next. One write at
 * most makes each version, so every acknowledgement and every read must agree on which. No clock has a say in that.
 */
final class ConditionalRow implements Checker.RowChecker {
    private static final long NO_VERSION = -1;

    private final String name;
    private final Consumer<Violation> violations;
    private final NavigableMap<Long, List<Attempt>> attempts = new TreeMap<>();

    /** By version, the value of the write that is known to have made it. */
    private final Map<Long, Long> winners = new HashMap<>();

    private record Attempt(Write write, long value) {
        boolean mayHaveAppliedBy(long time) {
            return write.outcome() != Outcome.REFUSED && write.start() <= time;
        }
    }

    ConditionalRow(String name, Consumer<Violation> violations) {
        this.name = name;
        this.violations = violations;
    }

    @Override
    public void add(Write write, Edit edit) {
        attempts.computeIfAbsent(edit.version(), absent -> new ArrayList<>()).add(new Attempt(write, edit.value()));
    }

    /** Call it once, after the last write and before the first read. */
    void checkOutcomes() {
        attempts.forEach((version, rivals) -> {
            for (Attempt attempt : rivals) {
                Write write = attempt.write();
                if (write.acknowledged()) {
                    won(version, attempt.value());
                } else if (write.outcome() == Outcome.REFUSED
                        && rivals.stream().noneMatch(rival -> rival.mayHaveAppliedBy(write.end()))) {
                    report(
                            Harm.STALE,
                            "refused version %d at %d, which nobody else had made".formatted(version, write.end()));
                }
            }
        });
    }

    @Override
    public void check(Read read, @Nullable Row row) {
        long version = row == null ? NO_VERSION : row.cells().get(0);
        String shown = "showed version %d in the read from %d to %d".formatted(version, read.start(), read.end());
        if (row != null) {
            long value = row.cells().get(1);
            if (attempts.getOrDefault(version, List.of()).stream()
                    .anyMatch(attempt -> attempt.value() == value && attempt.mayHaveAppliedBy(read.end()))) {
                won(version, value);
            } else {
                report(Harm.STALE, shown + ", with the value " + value + ", which was refused or never sent");
            }
        }
        if (attempts.tailMap(version, false).values().stream()
                .flatMap(List::stream)
                .anyMatch(attempt -> attempt.write().acknowledgedBefore(read))) {
            report(
                    row == null || read.atRest() ? Harm.LOST : Harm.STALE,
                    shown + ", after a later one was acknowledged");
        }
    }

    private void won(long version, long value) {
        Long earlier = winners.put(version, value);
        if (earlier != null && earlier != value) {
            report(Harm.LOST, "was given version %d twice, by %d and by %d".formatted(version, earlier, value));
        }
    }

    private void report(Harm harm, String detail) {
        violations.accept(new Violation(harm, name + " " + detail));
    }
}
