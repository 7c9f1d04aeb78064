package io.dateline.testkit;

import com.datastax.oss.driver.api.core.CqlSession;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A uniquely named keyspace, dropped on {@link #close()}. One that is never closed is gone when the JVM exits. */
public final class TestKeyspace implements AutoCloseable {
    private static final Set<TestKeyspace> OPEN = ConcurrentHashMap.newKeySet();

    private final CassandraNode node;
    private final String name;
    private @Nullable CqlSession session;

    private TestKeyspace(CassandraNode node, String name) {
        this.node = node;
        this.name = name;
    }

    /** Without the commit log, which only matters to a node that can be killed, tables are dropped unflushed. */
    static TestKeyspace create(CassandraNode node, String replication, boolean commitLog) {
        String name = "test_%016x".formatted(ThreadLocalRandom.current().nextLong());
        String create = "CREATE KEYSPACE IF NOT EXISTS %s WITH durable_writes = %s AND replication = %s"
                .formatted(name, commitLog, replication);
        node.session().execute(create);
        // A session waits for schema agreement only among the nodes that it knows to be up, which are the local ones.
        node.remoteCoordinators().forEach(remote -> remote.session().execute(create));
        TestKeyspace keyspace = new TestKeyspace(node, name);
        OPEN.add(keyspace);
        return keyspace;
    }

    static void dropAll(CassandraNode node) {
        OPEN.stream().filter(keyspace -> keyspace.node.equals(node)).forEach(TestKeyspace::close);
    }

    public String name() {
        return name;
    }

    public CassandraNode node() {
        return node;
    }

    /**
     * A session in which unqualified table names mean this keyspace; it is closed with the keyspace. Where names are
     * qualified, {@code node().session()} saves a connection.
     */
    public synchronized CqlSession session() {
        if (session == null) {
            session = node.sessionBuilder().withKeyspace(name).build();
        }
        return session;
    }

    @Override
    public synchronized void close() {
        if (session != null) {
            session.close();
        }
        if (OPEN.remove(this) && !node.isStopped()) {
            node.session().execute("DROP KEYSPACE IF EXISTS " + name);
        }
    }

    /** The name, so that {@code keyspace + ".position"} is a qualified table name. */
    @Override
    public String toString() {
        return name;
    }
}
