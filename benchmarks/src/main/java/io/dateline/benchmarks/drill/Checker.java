package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Read;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.benchmarks.drill.History.Table;
import io.dateline.benchmarks.drill.History.Write;
import io.dateline.benchmarks.drill.Violation.Harm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a history row by row: what each read showed of a row, or that it left the row out, against the row's writes. */
final class Checker {
    private final Duration grace;
    private final Map<Table, Map<Integer, RowChecker>> rows = new EnumMap<>(Table.class);
    private final List<Violation> violations = new ArrayList<>();

    /** It is given all of a row's writes and then its reads, each in the order in which they began. */
    sealed interface RowChecker permits StampedRow, ConditionalRow {
        void add(Write write, Edit edit);

        /** Takes null if the read left the row out. */
        void check(Read read, @Nullable Row row);
    }

    private Checker(Duration grace) {
        this.grace = grace;
    }

    /** Takes the time within which a write that was sent lands, if it ever does. */
    static List<Violation> check(History history, Duration grace) {
        Checker checker = new Checker(grace);
        history.writes().stream().sorted(Comparator.comparingLong(Write::start)).forEach(checker::add);
        checker.rows.values().stream().flatMap(table -> table.values().stream()).forEach(row -> {
            if (row instanceof ConditionalRow conditional) {
                conditional.checkOutcomes();
            }
        });
        history.reads().stream().sorted(Comparator.comparingLong(Read::start)).forEach(checker::check);
        return checker.violations;
    }

    private void add(Write write) {
        for (Edit edit : write.edits()) {
            for (int number = edit.from(); number < edit.to(); number++) {
                row(edit.table(), number).add(write, edit);
            }
        }
    }

    private void check(Read read) {
        Answer answer = read.answer();
        int next = 0;
        for (int number = answer.from(); number < answer.to(); number++) {
            boolean shown =
                    next < answer.rows().size() && answer.rows().get(next).number() == number;
            row(answer.table(), number).check(read, shown ? answer.rows().get(next++) : null);
        }
        if (next < answer.rows().size()) {
            violations.add(new Violation(Harm.STALE, "rows are repeated, unordered or out of range in " + read));
        }
    }

    private RowChecker row(Table table, int number) {
        return rows.computeIfAbsent(table, absent -> new HashMap<>()).computeIfAbsent(number, absent -> {
            String name = "%s row %d (account %d)".formatted(table, number, table.account(number));
            return table == Table.TALLY
                    ? new ConditionalRow(name, violations::add)
                    : new StampedRow(name, table.columns, grace, violations::add);
        });
    }
}
