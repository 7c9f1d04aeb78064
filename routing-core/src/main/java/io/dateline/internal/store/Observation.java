package io.dateline.internal.store;

import io.dateline.Observer;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Role;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One request on its way to an {@link Observer}. */
public final class Observation {
    /** Of a request that nothing observes. */
    public static final Observation NONE = new Observation(Observer.NONE, "", Observer.Operation.READ, Set.of(), 0);

    private static final Logger LOG = LoggerFactory.getLogger(Observation.class);

    private final Observer observer;
    private final String table;
    private final Observer.Operation operation;
    private final Set<Phase> phases;
    private final long start;

    private Observation(Observer observer, String table, Observer.Operation operation, Set<Phase> phases, long start) {
        this.observer = observer;
        this.table = table;
        this.operation = operation;
        this.phases = phases;
        this.start = start;
    }

    /** Asks for the phases of the request's rows only if something observes it. */
    public static Observation begin(
            Observer observer, String table, Observer.Operation operation, Supplier<Set<Phase>> phases) {
        return Observer.NONE.equals(observer)
                ? NONE
                : new Observation(observer, table, operation, phases.get(), System.nanoTime());
    }

    /** Calls the application's observer, whose faults must stay its own. */
    public static void tell(Observer observer, Consumer<Observer> news) {
        try {
            news.accept(observer);
        } catch (RuntimeException e) {
            LOG.warn("The observer failed", e);
        }
    }

    /** Takes what the request failed with, if it did. */
    public void end(@Nullable Throwable error) {
        Throwable cause = error == null ? null : Futures.unwrap(error);
        if (phases.isEmpty() || cause instanceof CancellationException) {
            return;
        }
        long nanos = System.nanoTime() - start;
        Observer.Stores stores =
                cause instanceof StoreException failure && failure.store() != null ? failure.store() : awaited();
        Observer.Request request =
                new Observer.Request(table, operation, stores, Collections.max(phases), cause != null);
        tell(observer, listener -> listener.finished(request, nanos));
    }

    private Observer.Stores awaited() {
        if (!awaits(Role.TARGET)) {
            return Observer.Stores.LEGACY;
        }
        return awaits(Role.LEGACY) ? Observer.Stores.BOTH : Observer.Stores.TARGET;
    }

    private boolean awaits(Role role) {
        for (Phase phase : phases) {
            if (operation == Observer.Operation.WRITE ? role.acknowledgesIn(phase) : role == Role.primaryIn(phase)) {
                return true;
            }
        }
        return false;
    }
}
