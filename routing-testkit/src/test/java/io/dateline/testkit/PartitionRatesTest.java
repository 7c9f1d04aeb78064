package io.dateline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class PartitionRatesTest {
    final AtomicLong clock = new AtomicLong();
    final PartitionRates rates = new PartitionRates(100, clock::get);

    @Test
    void allowsABurstAndThenTheRate() {
        assertThat(drain("a")).isEqualTo(100);
        clock.addAndGet(Duration.ofMillis(250).toNanos());
        assertThat(drain("a")).isEqualTo(25);
        clock.addAndGet(Duration.ofHours(1).toNanos());
        assertThat(drain("a")).isEqualTo(100);
    }

    @Test
    void chargesNothingForARefusedRequest() {
        drain("a");
        assertThat(rates.tryTake(Map.of("a", 1L, "b", 50L))).isFalse();
        assertThat(drain("b")).isEqualTo(100);
    }

    @Test
    void admitsAnOversizedRequestOnCredit() {
        assertThat(rates.tryTake(Map.of("a", 150L))).isTrue();
        clock.addAndGet(Duration.ofSeconds(1).toNanos());
        assertThat(drain("a")).isEqualTo(50);
    }

    private int drain(String partition) {
        int taken = 0;
        while (rates.tryTake(Map.of(partition, 1L))) {
            taken++;
        }
        return taken;
    }
}
