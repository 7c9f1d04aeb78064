package io.dateline.internal.catalog;

import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.store.StoreClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** Asks each store for its schema's version once in a poll, however many tables want to know of a change. Thread-safe. */
public final class SchemaWatcher {
    private final Duration poll;
    private final PeriodicTasks tasks;
    private final Map<StoreClient, Watched> stores = new HashMap<>();

    private record Watched(Set<Runnable> listeners, PeriodicTasks.Handle task) {}

    public SchemaWatcher(Duration poll, PeriodicTasks tasks) {
        this.poll = poll;
        this.tasks = tasks;
    }

    /** The listener must return at once. Adding it again changes nothing. */
    public synchronized void add(StoreClient store, Runnable listener) {
        stores.computeIfAbsent(store, this::watch).listeners().add(listener);
    }

    /** A store that has no listener is left alone. */
    public synchronized void remove(Runnable listener) {
        stores.values().removeIf(watched -> {
            boolean last =
                    watched.listeners().remove(listener) && watched.listeners().isEmpty();
            if (last) {
                watched.task().stop();
            }
            return last;
        });
    }

    private Watched watch(StoreClient store) {
        Set<Runnable> listeners = new CopyOnWriteArraySet<>();
        SchemaWatch version = new SchemaWatch();
        return new Watched(
                listeners,
                tasks.start("asking the %s store for its schema's version".formatted(store.role()), poll, () -> {
                    version.ifChanged(store, () -> listeners.forEach(Runnable::run));
                    return poll;
                }));
    }
}
