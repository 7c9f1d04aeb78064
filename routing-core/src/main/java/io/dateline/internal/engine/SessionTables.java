package io.dateline.internal.engine;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.internal.control.record.RecordedRoutes;
import io.dateline.internal.session.RoutedSession;
import io.dateline.internal.session.SessionTable;
import io.dateline.internal.session.TableDirectory;
import io.dateline.internal.store.Connector;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The session that routes, and the tables that it knows. Its methods block, and the engine calls them one at a time. */
final class SessionTables {
    private final CqlSession unrouted;
    private final RoutedSession session;
    private final Map<TableDirectory.Name, Supplier<SessionTable>> open = new HashMap<>();
    private final Map<TableDirectory.Name, String> moved = new HashMap<>();
    private final Set<String> keyspaces = new HashSet<>();
    private volatile TableDirectory directory = new TableDirectory(Map.of());

    /** Takes the store of the application's own session. */
    SessionTables(Connector own, Collection<OpenTable> tables, Supplier<CompletableFuture<Void>> closeEngine) {
        this.unrouted = own.session();
        this.session = new RoutedSession(unrouted, () -> directory, closeEngine);
        tables.forEach(this::add);
        own.keyspace().ifPresent(this::publish);
    }

    CqlSession session() {
        return session;
    }

    void add(OpenTable table) {
        table.keyspace().own().keyspace().ifPresent(keyspace -> {
            open.put(
                    new TableDirectory.Name(keyspace, table.spec().name()),
                    () -> table.served().session());
            publish(keyspace);
        });
    }

    private void publish(String keyspace) {
        if (!keyspaces.contains(keyspace)) {
            RecordedRoutes.needingRoutes(unrouted, CqlIdentifier.fromInternal(keyspace))
                    .forEach((table, reason) -> moved.put(new TableDirectory.Name(keyspace, table), reason));
            keyspaces.add(keyspace);
        }
        directory = new TableDirectory(open, moved, unrouted);
    }
}
