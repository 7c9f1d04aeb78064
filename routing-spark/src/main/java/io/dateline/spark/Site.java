package io.dateline.spark;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.spi.SyncWorker;
import java.io.Serializable;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * A table and its stores, as sent to executors. Each JVM opens it once, and keeps it open for all its tasks.
 *
 * @param configuration the file's text, unresolved, so that a secret from the environment never travels
 */
record Site(String configuration, String table) implements Serializable {
    private static final Map<Site, Open> OPEN = new ConcurrentHashMap<>();

    private record Open(SyncWorker worker, Queue<CqlSession> sessions) {}

    SyncWorker worker() {
        return OPEN.computeIfAbsent(this, Site::open).worker();
    }

    void close() {
        Open open = OPEN.remove(this);
        if (open != null) {
            open.worker().close();
            open.sessions().forEach(CqlSession::close);
        }
    }

    @Override
    public String toString() {
        return table;
    }

    private Open open() {
        StoreSettings.Both settings = StoreSettings.parse(configuration);
        Queue<CqlSession> sessions = new ConcurrentLinkedQueue<>();
        Supplier<CqlSession> target = settings.target().hasCluster()
                ? connecting(settings.target(), sessions)
                : sessions::element; // legacy's, which connects first
        try {
            SyncWorker worker = SyncWorker.open(
                    settings.legacy().store(connecting(settings.legacy(), sessions)),
                    settings.target().store(target),
                    table);
            return new Open(worker, sessions);
        } catch (RuntimeException e) {
            sessions.forEach(CqlSession::close);
            throw e;
        }
    }

    private static Supplier<CqlSession> connecting(StoreSettings store, Queue<CqlSession> sessions) {
        return () -> {
            CqlSession session = store.connect();
            sessions.add(session);
            return session;
        };
    }
}
