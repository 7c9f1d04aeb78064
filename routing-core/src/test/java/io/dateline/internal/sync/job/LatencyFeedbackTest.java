package io.dateline.internal.sync.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.internal.store.Latency;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LatencyFeedbackTest {
    private final AtomicLong clock = new AtomicLong();
    private final LatencyFeedback feedback = new LatencyFeedback(clock::get);
    private final Latency legacy = new Latency();
    private final Latency target = new Latency();

    @BeforeEach
    void watchStoresThatTakeTenMilliseconds() {
        requests(legacy, 10);
        requests(target, 10);
        feedback.watch(legacy);
        feedback.watch(target);
    }

    @Test
    void ordinaryVariationSlowsNothing() {
        assertThat(after(20, 18, 10)).isEqualTo(1);
    }

    @Test
    void eitherStoreHalvesTheShareForEachWindowDownToAFloor() {
        assertThat(after(1, 50, 10)).isEqualTo(0.5);
        assertThat(after(1, 10, 50)).isEqualTo(0.25);
        assertThat(after(10, 10, 50)).isEqualTo(1.0 / 64);
        assertThat(after(19, 10, 10)).isEqualTo(1);
    }

    @Test
    void latencyThatStaysUpWithoutSyncBecomesUsual() {
        assertThat(after(200, 50, 10)).isEqualTo(1);
    }

    @Test
    void anApplicationThatFallsSilentIsNotWaitedFor() {
        after(10, 50, 10);
        double share = 0;
        for (int i = 0; i < 40; i++) {
            share = endWindow();
        }
        assertThat(share).isEqualTo(1);
    }

    private double after(int windows, int legacyMillis, int targetMillis) {
        double share = 0;
        for (int i = 0; i < windows; i++) {
            requests(legacy, legacyMillis);
            requests(target, targetMillis);
            share = endWindow();
        }
        return share;
    }

    private double endWindow() {
        clock.addAndGet(Duration.ofMillis(250).toNanos());
        return feedback.share();
    }

    private static void requests(Latency store, int millis) {
        IntStream.range(0, 10)
                .forEach(i -> store.record(Duration.ofMillis(millis).toNanos()));
    }
}
