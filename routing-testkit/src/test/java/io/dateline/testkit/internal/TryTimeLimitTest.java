package io.dateline.testkit.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import net.jqwik.api.lifecycle.TryExecutionResult;
import org.junit.jupiter.api.Test;

class TryTimeLimitTest {
    @Test
    void aTryThatHangsIsInterruptedAndFails() {
        TryExecutionResult result = TryTimeLimit.within(1, () -> {
            while (!Thread.currentThread().isInterrupted()) {
                LockSupport.park();
            }
            return TryExecutionResult.satisfied();
        });

        assertThat(result.isFalsified()).isTrue();
        assertThat(result.throwable()).containsInstanceOf(TimeoutException.class);
        assertThat(Thread.currentThread().isInterrupted()).isFalse();
    }

    @Test
    void aTryThatEndsKeepsItsResult() {
        assertThat(TryTimeLimit.within(60, TryExecutionResult::invalid).isInvalid())
                .isTrue();
    }
}
