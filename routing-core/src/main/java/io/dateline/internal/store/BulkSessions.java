package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.auth.AuthProvider;
import com.datastax.oss.driver.api.core.auth.Authenticator;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfig;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.config.DriverExecutionProfile;
import com.datastax.oss.driver.api.core.context.DriverContext;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.metadata.EndPoint;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.ssl.SslEngineFactory;
import com.datastax.oss.driver.internal.core.metadata.SniEndPoint;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.Scheduler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.net.ssl.SSLEngine;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Second sessions for bulk reads, each with the nodes, credentials and TLS of an application's session.
 *
 * <p>Cassandra pages by rows, so nothing in a request limits the size of its answer. On these sessions the driver
 * discards an answer that is longer than {@link #ANSWER_BYTES} as it arrives, and fails that request alone. It can do so
 * only with protocol v4 and no compression. A session is closed when it has been idle for a while.
 */
public final class BulkSessions {
    /** Enough for the largest row that Cassandra takes by default, and more in a process that has the room. */
    public static final long ANSWER_BYTES =
            Math.min(256 << 20, Math.max(17 << 20, Runtime.getRuntime().maxMemory() / 32));

    private static final Logger LOG = LoggerFactory.getLogger(BulkSessions.class);

    /** The context identifies a session through any wrappers. An empty value records a failure to connect. */
    private static final Cache<DriverContext, Optional<CqlSession>> OPEN = Caffeine.newBuilder()
            .expireAfter(new Retention())
            .scheduler(Scheduler.systemScheduler())
            .executor(Runnable::run)
            .removalListener((context, session, cause) -> {
                if (session != null) {
                    session.ifPresent(CqlSession::closeAsync);
                }
            })
            .build();

    private BulkSessions() {}

    /** A session stays while it is used. A failure is forgotten soon however often it is met, since it may be an outage. */
    private static final class Retention implements Expiry<DriverContext, Optional<CqlSession>> {
        private static final long IDLE_NANOS = Duration.ofMinutes(1).toNanos();
        private static final long FAILURE_NANOS = Duration.ofSeconds(10).toNanos();

        @Override
        public long expireAfterCreate(DriverContext context, Optional<CqlSession> session, long now) {
            return session.isPresent() ? IDLE_NANOS : FAILURE_NANOS;
        }

        @Override
        public long expireAfterUpdate(DriverContext context, Optional<CqlSession> session, long now, long left) {
            return expireAfterCreate(context, session, now);
        }

        @Override
        public long expireAfterRead(DriverContext context, Optional<CqlSession> session, long now, long left) {
            return session.isPresent() ? IDLE_NANOS : left;
        }
    }

    /** Blocks while it connects. Empty if the application's session cannot be imitated. */
    static Optional<CqlSession> beside(CqlSession application) {
        DriverContext context = application.getContext();
        Optional<CqlSession> bulk = OPEN.get(context, absent -> open(application));
        if (application.isClosed()) {
            OPEN.invalidate(context);
        }
        return bulk;
    }

    /** Makes the next read connect afresh, without waiting for the driver to reconnect. */
    static void discard(CqlSession application, CqlSession bulk) {
        OPEN.asMap().remove(application.getContext(), Optional.of(bulk));
    }

    private static Optional<CqlSession> open(CqlSession application) {
        try {
            CqlSession bulk = builder(application).build();
            application.closeFuture().thenRun(() -> discard(application, bulk));
            return Optional.of(bulk);
        } catch (RuntimeException e) {
            LOG.warn(
                    "Sync could not open connections of its own beside session {}. It will read a few rows at a time"
                            + " on that session, which is much slower.",
                    application.getName(),
                    e);
            return Optional.empty();
        }
    }

    private static CqlSessionBuilder builder(CqlSession application) {
        DriverContext context = application.getContext();
        List<Node> local = application.getMetadata().getNodes().values().stream()
                .filter(node -> node.getDistance() == NodeDistance.LOCAL)
                .toList();
        String datacenter = local.stream()
                .flatMap(node -> Optional.ofNullable(node.getDatacenter()).stream())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The session has no local node"));
        CqlSessionBuilder builder = CqlSession.builder()
                .withConfigLoader(new FixedConfig(settings(application)))
                .addContactEndPoints(local.stream().map(Node::getEndPoint).toList())
                .withLocalDatacenter(datacenter)
                .withNodeDistanceEvaluator(
                        (node, localDatacenter) -> isIgnored(application, node) ? NodeDistance.IGNORED : null);
        // Behind Astra's proxy, a node can be reached only by its host id.
        if (local.get(0).getEndPoint() instanceof SniEndPoint proxied) {
            InetSocketAddress proxy = proxied.resolve();
            builder.withCloudProxyAddress(InetSocketAddress.createUnresolved(proxy.getHostString(), proxy.getPort()));
        }
        context.getAuthProvider().ifPresent(provider -> builder.withAuthProvider(new BorrowedAuth(provider)));
        context.getSslEngineFactory().ifPresent(factory -> builder.withSslEngineFactory(new BorrowedTls(factory)));
        return builder;
    }

    private static boolean isIgnored(CqlSession application, Node node) {
        Node known = node.getHostId() == null
                ? null
                : application.getMetadata().getNodes().get(node.getHostId());
        return known != null && known.getDistance() == NodeDistance.IGNORED;
    }

    private static DriverExecutionProfile settings(CqlSession application) {
        return application
                .getContext()
                .getConfig()
                .getDefaultProfile()
                .withString(DefaultDriverOption.SESSION_NAME, application.getName() + "-dateline-sync")
                .withString(DefaultDriverOption.PROTOCOL_VERSION, "V4")
                .withString(DefaultDriverOption.PROTOCOL_COMPRESSION, "none")
                .withBytes(DefaultDriverOption.PROTOCOL_MAX_FRAME_LENGTH, ANSWER_BYTES)
                .withStringList(DefaultDriverOption.CONTACT_POINTS, List.of())
                .withBoolean(DefaultDriverOption.RECONNECT_ON_INIT, false)
                .withInt(DefaultDriverOption.CONNECTION_POOL_LOCAL_SIZE, 1)
                .withInt(DefaultDriverOption.NETTY_IO_SIZE, 2)
                .withInt(DefaultDriverOption.NETTY_ADMIN_SIZE, 1)
                .withBoolean(DefaultDriverOption.NETTY_DAEMON, true)
                .withInt(DefaultDriverOption.SESSION_LEAK_THRESHOLD, 0)
                .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, false)
                .withBoolean(DefaultDriverOption.METADATA_TOKEN_MAP_ENABLED, false)
                .withString(DefaultDriverOption.SPECULATIVE_EXECUTION_POLICY_CLASS, "NoSpeculativeExecutionPolicy")
                .withString(DefaultDriverOption.METRICS_FACTORY_CLASS, "NoopMetricsFactory")
                .withStringList(DefaultDriverOption.METRICS_SESSION_ENABLED, List.of())
                .withStringList(DefaultDriverOption.METRICS_NODE_ENABLED, List.of())
                .withStringList(DefaultDriverOption.METADATA_NODE_STATE_LISTENER_CLASSES, List.of())
                .withStringList(DefaultDriverOption.METADATA_SCHEMA_CHANGE_LISTENER_CLASSES, List.of());
    }

    /** A configuration of one profile, which is never reloaded. */
    private record FixedConfig(DriverExecutionProfile profile) implements DriverConfigLoader, DriverConfig {
        @Override
        public DriverConfig getInitialConfig() {
            return this;
        }

        @Override
        public DriverExecutionProfile getProfile(String name) {
            return profile;
        }

        @Override
        public Map<String, DriverExecutionProfile> getProfiles() {
            return Map.of(DriverExecutionProfile.DEFAULT_NAME, profile);
        }

        @Override
        public void onDriverInit(DriverContext context) {}

        @Override
        public CompletionStage<Boolean> reload() {
            return CompletableFuture.completedFuture(false);
        }

        @Override
        public boolean supportsReloading() {
            return false;
        }

        @Override
        public void close() {}
    }

    /** A session closes what it was given, and the application's session still needs its provider. */
    private record BorrowedAuth(AuthProvider provider) implements AuthProvider {
        @Override
        public Authenticator newAuthenticator(EndPoint endPoint, String serverAuthenticator) {
            return provider.newAuthenticator(endPoint, serverAuthenticator);
        }

        @Override
        public void onMissingChallenge(EndPoint endPoint) {
            provider.onMissingChallenge(endPoint);
        }

        @Override
        public void close() {}
    }

    private record BorrowedTls(SslEngineFactory factory) implements SslEngineFactory {
        @Override
        public SSLEngine newSslEngine(EndPoint endPoint) {
            return factory.newSslEngine(endPoint);
        }

        @Override
        public void close() {}
    }
}
