package io.dateline.internal.engine;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.connection.ClosedConnectionException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** One instance's way to a store, which a test can break or slow without a connection of its own. */
final class Link {
    final CqlSession session;
    final AtomicInteger requests = new AtomicInteger();
    /** Those of the requests that read the definitions of tables. */
    final AtomicInteger schemaReads = new AtomicInteger();

    private final AtomicInteger late = new AtomicInteger();
    private final AtomicReference<CompletableFuture<?>> nextWriteWaitsFor = new AtomicReference<>();
    /** How often the instance has read the others' heartbeats, which it does once for each poll. */
    final AtomicInteger polls = new AtomicInteger();

    private volatile Duration storeClockAhead = Duration.ZERO;
    private volatile Predicate<Statement<?>> fails = statement -> false;

    Link(CqlSession real) {
        session = (CqlSession) Proxy.newProxyInstance(
                CqlSession.class.getClassLoader(), new Class<?>[] {CqlSession.class}, (proxy, method, arguments) -> {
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

    void cut() {
        fails = statement -> true;
    }

    /** Fails what Dateline asks of its own tables and of the schema, and lets rows through. */
    void cutControl() {
        fails = SimpleStatement.class::isInstance;
    }

    /** Fails Dateline's own statements that carry this text in a value. */
    void cutStatementsWith(String text) {
        fails = statement -> statement instanceof SimpleStatement simple
                && simple.getPositionalValues().stream()
                        .anyMatch(value -> String.valueOf(value).contains(text));
    }

    void restore() {
        fails = statement -> false;
    }

    /** Makes the store's clock seem to be ahead of this instance's. */
    void skewStoreClock(Duration ahead) {
        storeClockAhead = ahead;
    }

    /** Keeps the next write of rows on its way until a future completes. */
    void holdNextWrite(CompletableFuture<?> until) {
        nextWriteWaitsFor.set(until);
    }

    boolean isHolding() {
        return late.get() > 0;
    }

    private CompletionStage<AsyncResultSet> execute(CqlSession real, Statement<?> statement) {
        requests.incrementAndGet();
        if (statement instanceof SimpleStatement simple && simple.getQuery().contains("system_schema")) {
            schemaReads.incrementAndGet();
        }
        if (fails.test(statement)) {
            return failedFuture(new ClosedConnectionException("cut by the test"));
        }
        if (statement instanceof SimpleStatement simple && simple.getQuery().contains("now() AS")) {
            polls.incrementAndGet();
            String skewed = "maxTimeuuid(%d) AS"
                    .formatted(Instant.now().plus(storeClockAhead).toEpochMilli());
            return real.executeAsync(
                    storeClockAhead.isZero()
                            ? simple
                            : simple.setQuery(simple.getQuery().replace("now() AS", skewed)));
        }
        boolean write = statement instanceof BatchStatement
                || (statement instanceof BoundStatement bound
                        && !bound.getPreparedStatement().getQuery().startsWith("SELECT"));
        CompletableFuture<?> hold = write ? nextWriteWaitsFor.getAndSet(null) : null;
        if (hold == null) {
            return real.executeAsync(statement);
        }
        CompletableFuture<AsyncResultSet> landed = hold.thenCompose(released -> real.executeAsync(statement));
        late.incrementAndGet();
        return landed.whenComplete((result, error) -> late.decrementAndGet());
    }
}
