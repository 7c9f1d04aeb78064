package io.dateline.testkit.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import net.jqwik.api.lifecycle.AroundTryHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.TryExecutionResult;
import net.jqwik.api.lifecycle.TryExecutor;
import net.jqwik.api.lifecycle.TryLifecycleContext;

/**
 * Gives each try of a jqwik property the time limit of a Jupiter test, since jqwik has none. The limit is on the try so
 * that a long search needs no setting. A module turns it on by naming it as a {@code LifecycleHook} service.
 */
public final class TryTimeLimit implements AroundTryHook {
    private static final String SETTING = "junit.jupiter.execution.timeout.default";

    @Override
    public PropagationMode propagateTo() {
        return PropagationMode.ALL_DESCENDANTS;
    }

    @Override
    public TryExecutionResult aroundTry(TryLifecycleContext context, TryExecutor aTry, List<Object> parameters) {
        String seconds = System.getProperty(SETTING);
        return seconds == null
                ? aTry.execute(parameters)
                : within(Long.parseLong(seconds.strip()), () -> aTry.execute(parameters));
    }

    /** The try stays on its thread, where jqwik keeps its state, and is interrupted when its time is up. */
    static TryExecutionResult within(long seconds, Supplier<TryExecutionResult> aTry) {
        Thread runner = Thread.currentThread();
        CompletableFuture<Boolean> inTime = new CompletableFuture<Boolean>().completeOnTimeout(false, seconds, SECONDS);
        TimeoutException timeout = new TimeoutException("The try took more than " + seconds + " s (" + SETTING + ")");
        CompletableFuture<Void> alarm = inTime.thenAccept(ended -> {
            if (!ended) {
                timeout.setStackTrace(runner.getStackTrace());
                runner.interrupt();
            }
        });
        TryExecutionResult result;
        try {
            result = aTry.get();
        } finally {
            inTime.complete(true);
            alarm.join();
        }
        if (inTime.join()) {
            return result;
        }
        Thread.interrupted();
        return TryExecutionResult.falsified(timeout);
    }
}
