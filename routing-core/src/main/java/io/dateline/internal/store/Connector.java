package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.InvalidKeyspaceException;
import com.datastax.oss.driver.api.core.Version;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.ConfigurationException;
import io.dateline.DatelineException;
import io.dateline.Dialect;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.internal.model.Role;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Connects to a store when it is first needed, so that a store that no route needs may be down. */
public final class Connector {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final Role role;
    private final Store settings;
    private final @Nullable Connector legacy;
    private @Nullable CqlSession session;
    private volatile @Nullable StoreClient client;

    /** Takes the store whose keyspace name to use if this one states none. */
    public Connector(Role role, Store settings, @Nullable Connector legacy) {
        this.role = role;
        this.settings = settings;
        this.legacy = legacy;
    }

    /**
     * Blocks until connected.
     *
     * @throws StoreException if the store cannot be reached, in which case a later call tries again
     */
    public synchronized StoreClient connect() {
        if (client == null) {
            try {
                CqlSession connected = session();
                checkVersion(connected);
                Dialect dialect = settings.dialect() == null ? detect(connected) : settings.dialect();
                StoreClient made = new StoreClient(
                        role, settings, connected, keyspace().orElseGet(this::legacysKeyspace), dialect);
                if (role == Role.TARGET) {
                    made.checkProtocol();
                }
                client = made;
            } catch (DatelineException e) {
                throw e;
            } catch (InvalidKeyspaceException e) {
                throw new ConfigurationException(
                        "The %s store lacks its keyspace: %s. Create it, or correct its name."
                                .formatted(role, e.getMessage()),
                        e);
            } catch (RuntimeException e) {
                throw new StoreException("The %s store cannot be reached: %s".formatted(role, e), e, role.asStores());
            }
        }
        return client;
    }

    /** The store's session, which may have no keyspace. Blocks until it is connected, and throws what its supplier does. */
    public synchronized CqlSession session() {
        if (session == null) {
            CqlSession given = settings.session().get();
            session = given instanceof RoutingSession routing ? routing.unrouted() : given;
        }
        return session;
    }

    /** The keyspace that the settings or the session name. It connects only if the settings name none. */
    public Optional<String> keyspace() {
        return settings.keyspace() == null
                ? session().getKeyspace().map(CqlIdentifier::asInternal)
                : Optional.of(CqlIdentifier.fromCql(settings.keyspace().strip()).asInternal());
    }

    /** The client, if the store has been reached. Does not wait for an attempt that is under way. */
    public Optional<StoreClient> connected() {
        return Optional.ofNullable(client);
    }

    private String legacysKeyspace() {
        if (legacy == null) {
            throw new ConfigurationException("The %s store has no keyspace. Set its keyspace name.".formatted(role));
        }
        return legacy.connect().keyspace();
    }

    private void checkVersion(CqlSession connected) {
        Version oldest = Versions.of(connected).oldest();
        if (oldest.compareTo(Versions.MINIMUM) < 0) {
            throw new ConfigurationException(
                    "The %s store has a node of Cassandra %s, and Dateline needs %s or later. Upgrade the cluster first."
                            .formatted(role, oldest, Versions.MINIMUM));
        }
    }

    /** Both report the version of an old Cassandra, so they are known by their system tables. */
    private static Dialect detect(CqlSession session) {
        if (hasRow(
                session,
                "SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = 'system_schema_mcs'")) {
            return Dialect.KEYSPACES;
        }
        return hasRow(
                        session,
                        "SELECT table_name FROM system_schema.tables WHERE keyspace_name = 'system' AND table_name = 'scylla_local'")
                ? Dialect.SCYLLADB
                : Dialect.CASSANDRA;
    }

    /** The limit keeps the statement clear of a guardrail on page size. */
    private static boolean hasRow(CqlSession session, String cql) {
        SimpleStatement query = SimpleStatement.newInstance(cql + " LIMIT 1")
                .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE)
                .setTimeout(TIMEOUT);
        return session.execute(query).one() != null;
    }
}
