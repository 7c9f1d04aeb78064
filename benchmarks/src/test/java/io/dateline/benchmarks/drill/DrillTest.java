package io.dateline.benchmarks.drill;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.benchmarks.drill.Checker.Harm;
import io.dateline.benchmarks.drill.Checker.Violation;
import io.dateline.benchmarks.drill.History.Read;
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
        Drill.Result result = Drill.run(Setup.SHORT, 1, directory);

        assertThat(result.unfinished()).isNull();
        assertThat(result.violations()).isEmpty();
        assertThat(result.faults()).containsKeys("kill -9", "pause", "cut legacy", "stall target");
        assertThat(result.mutations(true)).isGreaterThan(10_000);

        // The same history must fail once the final state is emptied.
        List<Read> emptied = result.history().reads().stream()
                .filter(Read::atRest)
                .map(read ->
                        new Read(read.start(), read.end(), true, read.account(), read.from(), read.to(), List.of()))
                .toList();
        assertThat(Checker.check(new History(result.history().writes(), emptied)))
                .extracting(Violation::harm)
                .containsOnly(Harm.LOST);
    }
}
