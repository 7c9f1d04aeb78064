package io.dateline.internal.sync.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.sync.Counts;
import io.dateline.sync.JobStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StepTrackerTest {
    private static final Duration GRACE = Duration.ofSeconds(30);
    private static final List<Step> STEPS = List.of(
            Step.scanning(1, "Copy", "t", 10, 1, Duration.ZERO),
            Step.scanning(1, "Verify", "t", 10, 2, GRACE),
            Step.scanning(2, "Copy", "t", 100, 1, Duration.ZERO),
            Step.scanning(2, "Verify", "t", 100, 2, GRACE),
            Step.waiting(2, "Switch reads", Duration.ofSeconds(4)));

    private final StepTracker steps = new StepTracker(STEPS, 0);

    @Test
    void thereIsNoEstimateBeforeAScanHasBeenTimed() {
        steps.beginPass(0);
        assertThat(steps.timeLeft(seconds(1), OptionalLong.empty())).isNull();
    }

    /** A first copy of 8 s has 1 s left. One that read only its own rows is a tenth of a later one. */
    @ParameterizedTest
    @CsvSource({"100, 321", "1000, 105"})
    void theTimeLeftIsOfEveryStep(long scanned, long secondsLeft) {
        steps.beginPass(0);
        steps.add(new Counts(scanned, 100, 0, 0, 0, 0, Map.of()));
        assertThat(steps.timeLeft(seconds(7), OptionalLong.of(seconds(1)))).hasSeconds(secondsLeft);
    }

    @Test
    void aWaitCountsDownUntilItIsLongOverdue() {
        steps.begin(STEPS.get(2), 0);
        steps.beginPass(0);
        steps.beginNext(seconds(50));

        assertThat(steps.status()).isEqualTo(new JobStatus.Step(2, 2, 2, 3, "Verify t"));
        assertThat(steps.timeLeft(seconds(60), OptionalLong.of(0))).hasSeconds(20 + 100 + 4);
        assertThat(steps.timeLeft(seconds(90), OptionalLong.of(0))).hasSeconds(100 + 4);
        assertThat(steps.timeLeft(seconds(600), OptionalLong.of(0))).isNull();
    }

    @Test
    void oneSmallTableSaysNothingOfSeveralOthers() {
        StepTracker group = new StepTracker(
                Stream.of("a", "b", "c")
                        .map(table -> Step.scanning(1, "Copy", table, 100, 1, Duration.ZERO))
                        .toList(),
                0);
        group.beginPass(0);
        assertThat(group.timeLeft(seconds(1), OptionalLong.of(seconds(1)))).isNull();

        group.beginNext(seconds(2));
        group.beginPass(seconds(2));
        assertThat(group.timeLeft(seconds(10), OptionalLong.of(seconds(90)))).hasSeconds(90 + (2 + 98) / 2);
    }

    private static long seconds(long seconds) {
        return Duration.ofSeconds(seconds).toNanos();
    }
}
