package io.dateline.internal.catalog;

import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.store.StoreClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/**
 * Asks each store for its schema's version once in a poll, however many tables want to know of a change. They are not told
 * of changes to other keyspaces. Thread-safe.
 */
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
        KeyspaceWatch keyspace = new KeyspaceWatch(store);
        return new Watched(
                listeners,
                tasks.start("asking the %s store for its schema's version".formatted(store.role()), poll, () -> {
                    if (keyspace.hasNews()) {
                        listeners.forEach(Runnable::run);
                    }
                    return poll;
                }));
    }

    private static final class KeyspaceWatch {
        private final StoreClient store;
        private final SchemaWatch version = new SchemaWatch();
        private @Nullable SchemaListing last;
        private int turnsWithNews;

        KeyspaceWatch(StoreClient store) {
            this.store = store;
        }

        /** True twice for each change, since a listener may first ask a node that has yet to hear of it. */
        boolean hasNews() {
            turnsWithNews = Math.max(0, turnsWithNews - 1);
            version.ifChanged(store, () -> {
                SchemaListing listing = SchemaListing.read(store, name -> true);
                turnsWithNews = listing.equals(last) ? turnsWithNews : 2;
                last = listing;
            });
            return turnsWithNews > 0;
        }
    }
}
