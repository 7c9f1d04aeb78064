package io.dateline.benchmarks.drill;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Read;
import io.dateline.benchmarks.drill.History.Table;
import io.dateline.benchmarks.drill.History.Write;
import io.dateline.benchmarks.drill.Violation.Harm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class DrillTest {
    @Test
    void aShortDrillEndsInTargetWithNothingLost(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory)
            throws IOException {
        // This seed kills a process during the backfill, which goes on while the others wait out its lease.
        Result result = Drill.run(Drill.Options.parse("short", "17"), directory);
        History history = result.history();

        assertThat(result.unfinished()).isNull();
        assertThat(result.violations()).isEmpty();
        assertThat(result.faults()).containsKeys("kill -9", "pause", "cut legacy", "stall target");
        assertThat(result.acknowledged()).containsOnlyKeys(Table.values());
        assertThat(result.acknowledged().get(Table.EVENT)).isGreaterThan(10_000);

        // The same history must fail once the final state is emptied: in every table, the index and the added column.
        List<Read> emptied = history.reads().stream()
                .filter(Read::atRest)
                .map(DrillTest::emptied)
                .toList();
        List<Violation> missing = check(history.writes(), emptied);
        assertThat(missing).extracting(Violation::harm).containsOnly(Harm.LOST);
        for (String place : List.of("EVENT .* column 3,.*", "PERMIT .*", "CARGO .*", "TALLY .*")) {
            assertThat(missing).anyMatch(violation -> violation.detail().matches(place));
        }
        List<Read> throughIndex = emptied.stream()
                .filter(read -> read.answer().holder() != History.ANY_HOLDER)
                .toList();
        assertThat(check(history.writes(), throughIndex)).isNotEmpty();

        // It must also fail once the TTLs are forgotten, since values were seen to expire.
        List<Write> forEver =
                history.writes().stream().map(DrillTest::withoutTtls).toList();
        assertThat(check(forEver, history.reads())).isNotEmpty();
    }

    private static List<Violation> check(List<Write> writes, List<Read> reads) {
        return Checker.check(new History(writes, reads), Application.GRACE);
    }

    private static Read emptied(Read read) {
        Answer was = read.answer();
        return new Read(
                read.start(), read.end(), true, new Answer(was.table(), was.from(), was.to(), was.holder(), List.of()));
    }

    private static Write withoutTtls(Write write) {
        return new Write(
                write.start(),
                write.end(),
                write.skew(),
                write.outcome(),
                write.edits().stream().map(edit -> edit.expiringIn(0)).toList());
    }
}
