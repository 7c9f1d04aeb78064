package io.dateline.internal.engine;

import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import io.dateline.Store;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.record.Definition;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.Role;
import io.dateline.internal.session.SessionTable;
import io.dateline.internal.session.TableDirectory;
import io.dateline.internal.session.TableDirectory.Name;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import io.dateline.migration.MigrationSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a guest has used, each opened again whenever the application stores another definition of it. Methods
 * block, and must be called on the one thread that it is given, except where they say otherwise.
 */
final class GuestTables {
    private static final Duration POLL = MigrationSettings.DEFAULT.poll();

    private final Store legacy;
    private final @Nullable Store target;
    private final Map<String, String> targetKeyspaces;
    private final Workers workers;
    private final PeriodicTasks tasks;
    private final Map<String, GuestTable.Stores> keyspaces = new HashMap<>();
    private final Map<Name, Followed> followed = new HashMap<>();
    private final Map<Name, PeriodicTasks.Handle> polls = new HashMap<>();
    private final Set<CompletableFuture<Void>> underWay = ConcurrentHashMap.newKeySet();
    private volatile Known known = new Known(Set.of(), new TableDirectory(Map.of()));
    private boolean closed;

    /** It is replaced whenever a table is opened. */
    record Known(Set<Name> names, TableDirectory directory) {}

    /** @param table null if Dateline cannot open it, or if it is a period table, which the table of the definition serves */
    private record Followed(
            @Nullable Definition definition, @Nullable GuestTable table) {}

    GuestTables(
            Store legacy,
            @Nullable Store target,
            Map<String, String> targetKeyspaces,
            Workers workers,
            Executor thread) {
        this.legacy = legacy;
        this.target = target;
        this.targetKeyspaces = targetKeyspaces;
        this.workers = workers;
        this.tasks = PeriodicTasks.on(thread);
    }

    /** Any thread may call this. */
    Known known() {
        return known;
    }

    /** Runs a request. No table that it may have been given is closed before it ends. Any thread may call this. */
    @SuppressWarnings("CollectionUndefinedEquality") // Each future stands for itself.
    <T> CompletableFuture<T> using(Supplier<CompletableFuture<T>> request) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        underWay.add(ended);
        return Futures.attempt(request).whenComplete((result, error) -> {
            underWay.remove(ended);
            ended.complete(null);
        });
    }

    /** Does nothing for a table that is open, or that does not exist. */
    void open(Name name) {
        if (!followed.containsKey(name)) {
            follow(name);
        }
    }

    /** Reads the table's definition, and opens the table if that is news. If this fails, the table is served as it was. */
    void follow(Name name) {
        if (closed) {
            throw new IllegalStateException("The session is closed.");
        }
        GuestTable.Stores stores = keyspaces.computeIfAbsent(name.keyspace(), this::storesOf);
        StoreClient store = stores.legacy().connect();
        Definition definition = Definition.covering(store, name.table()).orElse(null);
        Followed before = followed.get(name);
        if (before != null && Objects.equals(before.definition(), definition)) {
            return;
        }
        GuestTable table = null;
        if (definition == null) {
            if (!Futures.await(store.schema().tableNames()).contains(name.table())) {
                return;
            }
            table = GuestTable.undefined(stores, name.table(), workers).orElse(null);
        } else if (definition.table().equals(name.table())) {
            table = GuestTable.of(stores, definition, workers);
        } else {
            open(new Name(name.keyspace(), definition.table()));
        }
        followed.put(name, new Followed(definition, table));
        publish();
        if (definition != null && table == null) {
            stopPolling(name);
        } else {
            polls.computeIfAbsent(
                    name,
                    absent -> tasks.start("following the definition of table " + name.table(), POLL, () -> poll(name)));
        }
        if (before != null && before.table() != null) {
            Futures.all(List.copyOf(underWay))
                    .completeOnTimeout(
                            null, MigrationSettings.DEFAULT.writeDeadline().toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            before.table().close();
        }
    }

    void close() {
        closed = true;
        polls.values().forEach(PeriodicTasks.Handle::stop);
        List<CompletableFuture<Void>> closing = followed.values().stream()
                .map(Followed::table)
                .filter(Objects::nonNull)
                .map(table -> CompletableFuture.runAsync(table::close, workers.blocking()))
                .toList();
        followed.clear();
        Futures.await(Futures.all(closing));
    }

    private Duration poll(Name name) {
        try {
            if (!closed) {
                follow(name);
            }
            return POLL;
        } catch (RuntimeException e) {
            Followed last = followed.get(name);
            if (last != null && last.table() == null) {
                // No lease guards its statements, so the next one must look for itself.
                followed.remove(name);
                publish();
            }
            throw e;
        }
    }

    private void stopPolling(Name name) {
        PeriodicTasks.Handle poll = polls.remove(name);
        if (poll != null) {
            poll.stop();
        }
    }

    private void publish() {
        Map<Name, Supplier<SessionTable>> open = new HashMap<>();
        followed.forEach((name, each) -> {
            GuestTable table = each.table();
            if (table != null) {
                open.put(name, table::session);
            }
        });
        known = new Known(Set.copyOf(followed.keySet()), new TableDirectory(open));
    }

    private GuestTable.Stores storesOf(String keyspace) {
        String renamed = targetKeyspaces.get(keyspace);
        // The session's own level need not be the application's, and a guest replays the journal as any instance does.
        Store own = legacy.withConsistency(DefaultConsistencyLevel.LOCAL_QUORUM);
        Connector toLegacy = new Connector(Role.LEGACY, own.withKeyspace(Ddl.quote(keyspace)), null);
        Store inTarget = Objects.requireNonNullElse(target, own)
                .withKeyspace(Ddl.quote(Objects.requireNonNullElse(renamed, keyspace)));
        return new GuestTable.Stores(
                toLegacy, new Connector(Role.TARGET, inTarget, toLegacy), target != null || renamed != null);
    }
}
