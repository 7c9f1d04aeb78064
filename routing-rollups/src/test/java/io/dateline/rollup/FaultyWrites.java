package io.dateline.rollup;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Deque;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Makes writes of counts time out, in each of the three ways that a write can. */
final class FaultyWrites {

    enum Fault {
        NONE,
        /** The write is stored. */
        ANSWER_LOST,
        /** The write never arrives. */
        WRITE_LOST,
        /** The write arrives when {@link #deliverLate} is called, after any that were sent since. */
        WRITE_LATE
    }

    volatile Function<BoundStatement, Fault> choice = write -> Fault.NONE;
    final AtomicInteger timeouts = new AtomicInteger();
    private final Deque<Runnable> late = new ConcurrentLinkedDeque<>();

    CqlSession around(CqlSession real) {
        return (CqlSession) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {CqlSession.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("executeAsync") && arguments[0] instanceof Statement<?> statement) {
                        return execute(real, statement);
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    /** Delivers the held writes, the oldest last. */
    void deliverLate() {
        for (Runnable write = late.pollLast(); write != null; write = late.pollLast()) {
            write.run();
        }
    }

    private CompletionStage<AsyncResultSet> execute(CqlSession real, Statement<?> statement) {
        Object first =
                statement instanceof BatchStatement batch ? batch.iterator().next() : statement;
        Fault fault = first instanceof BoundStatement bound && isCount(bound) ? choice.apply(bound) : Fault.NONE;
        if (fault == Fault.NONE) {
            return real.executeAsync(statement);
        }
        timeouts.incrementAndGet();
        if (fault == Fault.WRITE_LATE) {
            late.add(() -> real.execute(statement));
        }
        CompletionStage<?> sent = fault == Fault.ANSWER_LOST ? real.executeAsync(statement) : completedFuture(null);
        return sent.thenCompose(done -> failedFuture(new DriverTimeoutException("injected")));
    }

    private static boolean isCount(BoundStatement statement) {
        String cql = statement.getPreparedStatement().getQuery();
        return cql.startsWith("INSERT") && cql.contains("window_start");
    }
}
