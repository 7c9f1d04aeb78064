package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Outcome;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.benchmarks.drill.History.Table;
import io.dateline.benchmarks.drill.Violation.Harm;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a drill ended.
 *
 * @param unfinished why the migration did not reach its end; null if it did
 */
record Result(
        History history,
        List<Violation> violations,
        Map<String, Integer> faults,
        @Nullable String unfinished) {
    boolean passed() {
        return unfinished == null && violations.isEmpty();
    }

    Map<Table, Long> acknowledged() {
        return edits(Outcome.ACKNOWLEDGED)
                .collect(Collectors.groupingBy(Edit::table, TreeMap::new, Collectors.counting()));
    }

    String summary() {
        return (unfinished == null ? "" : "UNFINISHED ")
                + "acknowledged=%d lost=%d resurrected=%d stale=%d faults=%d"
                        .formatted(
                                edits(Outcome.ACKNOWLEDGED).count(),
                                count(Harm.LOST),
                                count(Harm.RESURRECTED),
                                count(Harm.STALE),
                                faults.values().stream()
                                        .mapToInt(Integer::intValue)
                                        .sum());
    }

    List<String> details() {
        return List.of(
                "faults: " + faults,
                "acknowledged: %s in %d calls; failed or unanswered: %d; refused for their condition: %d"
                        .formatted(
                                acknowledged(),
                                history.writes().stream()
                                        .filter(History.Write::acknowledged)
                                        .count(),
                                edits(Outcome.UNKNOWN).count(),
                                edits(Outcome.REFUSED).count()),
                "checked %d reads of %d rows, which showed %d different values; %d reads went through the index"
                        .formatted(
                                history.reads().size(),
                                rowsRead().count(),
                                valuesSeen(),
                                history.reads().stream()
                                        .filter(read -> read.answer().holder() != History.ANY_HOLDER)
                                        .count()));
    }

    /** How many writes a read showed the value of. The rest were replaced first, or were deletes. */
    private long valuesSeen() {
        return rowsRead()
                .flatMap(row -> row.cells().stream())
                .filter(value -> value >= Calls.VALUES_PER_PROCESS)
                .distinct()
                .count();
    }

    private Stream<Row> rowsRead() {
        return history.reads().stream().flatMap(read -> read.answer().rows().stream());
    }

    private Stream<Edit> edits(Outcome outcome) {
        return history.writes().stream()
                .filter(write -> write.outcome() == outcome)
                .flatMap(write -> write.edits().stream());
    }

    private long count(Harm harm) {
        return violations.stream().filter(each -> each.harm() == harm).count();
    }
}
