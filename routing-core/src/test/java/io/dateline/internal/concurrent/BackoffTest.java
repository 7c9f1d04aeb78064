package io.dateline.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private final Backoff backoff = new Backoff(Duration.ofMillis(20), Duration.ofMillis(100));

    @Test
    void pausesDoubleUpToTheLongestAndStayThere() {
        assertThat(IntStream.range(0, 4)
                        .mapToObj(earlier -> backoff.pause(earlier).toMillis()))
                .containsExactly(20L, 40L, 80L, 100L);
        assertThat(IntStream.range(4, 200).mapToObj(backoff::pause)).containsOnly(backoff.longest());
    }

    @Test
    void jitterTakesAtMostHalfOfAPause() {
        assertThat(IntStream.range(0, 200).mapToObj(i -> backoff.jittered(1)))
                .allSatisfy(pause -> assertThat(pause).isBetween(Duration.ofMillis(20), Duration.ofMillis(40)));
    }
}
