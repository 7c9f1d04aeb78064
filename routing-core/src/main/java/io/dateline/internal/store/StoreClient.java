package io.dateline.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.servererrors.UnavailableException;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import com.datastax.oss.driver.internal.core.cql.Conversions;
import com.datastax.oss.driver.internal.core.time.ServerSideTimestampGenerator;
import com.datastax.oss.protocol.internal.ProtocolConstants;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.ConfigurationException;
import io.dateline.Dialect;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Role;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connected store. Its futures complete on driver threads, so what follows them must be brief. */
public final class StoreClient {

    /** The value that leaves a bound column untouched. It equals any empty value, so test it with {@link #isUnset}. */
    public static final ByteBuffer UNSET = ProtocolConstants.UNSET_VALUE;

    private static final Duration CONTROL_TIMEOUT = Duration.ofSeconds(10);

    private final Role role;
    private final CqlSession session;
    private final String keyspace;
    private final Capabilities capabilities;
    private final @Nullable ConsistencyLevel consistency;
    private final Guardrails guardrails;
    private final Limiter limiter;
    private final Semaphore schemaChanges;
    private final Topology topology;
    private final Store settings;
    private final Latency latency = new Latency();
    private boolean forBulkWork;
    private @Nullable StoreClient background;

    /** The driver's own cache is weak, and forgets statements that are in use. */
    private final Cache<String, CompletableFuture<PreparedStatement>> prepared =
            Caffeine.newBuilder().maximumSize(20_000).executor(Runnable::run).build();

    private @Nullable StoreClient apart;
    private volatile @Nullable StoreClient bulkReader;

    StoreClient(Role role, Store settings, CqlSession session, String keyspace, Dialect dialect) {
        this(role, settings, session, keyspace, dialect, new Guardrails(role, settings));
    }

    /** Another client of the same store, which shares what has been learnt of it. */
    private StoreClient(StoreClient first, Store settings, CqlSession session) {
        this(first.role, settings, session, first.keyspace, first.capabilities.dialect(), first.guardrails);
    }

    private StoreClient(
            Role role, Store settings, CqlSession session, String keyspace, Dialect dialect, Guardrails guardrails) {
        this.guardrails = guardrails;
        this.role = role;
        this.session = session;
        this.keyspace = keyspace;
        this.capabilities = Capabilities.of(dialect);
        this.consistency = settings.consistency() == null && role == Role.TARGET
                ? ConsistencyLevel.LOCAL_QUORUM
                : settings.consistency();
        this.settings = settings;
        this.limiter = new Limiter(settings.concurrency());
        this.schemaChanges = new Semaphore(capabilities.concurrentDdl(), true);
        this.topology = new Ring(session, CqlIdentifier.fromInternal(keyspace), capabilities, guardrails);
    }

    @SuppressWarnings("ReferenceEquality")
    public static boolean isUnset(@Nullable ByteBuffer value) {
        return value == UNSET;
    }

    public Role role() {
        return role;
    }

    public CqlSession session() {
        return session;
    }

    /** The keyspace's exact, unquoted name. */
    public String keyspace() {
        return keyspace;
    }

    public Capabilities capabilities() {
        return capabilities;
    }

    public Topology topology() {
        return topology;
    }

    /** The limits as they are known now. Each refusal by a guardrail lowers them before its request fails. */
    public ReadLimits limits() {
        return guardrails.limits();
    }

    /** Runs blocking reads that are planned by the limits, and again if the store refuses an IN that kept to them. */
    public <T> T withinLimits(Function<ReadLimits, T> reads) {
        while (true) {
            ReadLimits planned = limits();
            try {
                return reads.apply(planned);
            } catch (StoreException e) {
                if (!Guardrails.refusedIn(e) || limits().equals(planned)) {
                    throw e;
                }
            }
        }
    }

    /** A permit for each change of schema that may be under way, whichever tables they are for. */
    Semaphore schemaChanges() {
        return schemaChanges;
    }

    Guardrails guardrails() {
        return guardrails;
    }

    public Replicas replicas() {
        return new Replicas(session, capabilities);
    }

    public StoreSchema schema() {
        return new StoreSchema(this, settings.activeTimeout());
    }

    /** How long this client's data requests have taken. */
    public Latency latency() {
        return latency;
    }

    /**
     * A client on the same session for bulk work, with an eighth of this one's bound. It has its own queue and its own
     * {@link #latency}, so its requests neither hold up the application's nor pass for them.
     */
    public synchronized StoreClient background() {
        if (background == null) {
            Store share = settings.withConcurrency(Math.max(1, settings.concurrency() / 8));
            background = new StoreClient(this, share, session);
            background.forBulkWork = true;
        }
        return background;
    }

    /**
     * A client like this one on a {@linkplain BulkSessions session for bulk reads}, to be asked for again before each
     * read. Blocks while it connects, and is empty if it cannot. Other stores than Cassandra end a page at 1 MB
     * themselves, and are read through this client. So are the few rows that one of the application's requests has written.
     */
    public Optional<StoreClient> bulkReader() {
        if (capabilities.dialect() != Dialect.CASSANDRA || !forBulkWork) {
            return Optional.of(this);
        }
        return BulkSessions.beside(session).map(bulk -> {
            StoreClient reader = bulkReader;
            if (reader == null || !reader.session.equals(bulk)) {
                reader = new StoreClient(this, settings, bulk);
                reader.forBulkWork = true;
                bulkReader = reader;
            }
            return reader;
        });
    }

    /** Gives up a {@link #bulkReader} that reaches no node. */
    public void discard(StoreClient reader) {
        BulkSessions.discard(session, reader.session);
    }

    /** The level to read data at, given the request's wish; null for the session's default. */
    public @Nullable ConsistencyLevel readLevel(@Nullable ConsistencyLevel wanted) {
        return capabilities.forRead(wanted == null ? consistency : wanted);
    }

    public @Nullable ConsistencyLevel writeLevel(@Nullable ConsistencyLevel wanted) {
        return capabilities.forWrite(wanted == null ? consistency : wanted);
    }

    /** Prepares the CQL if need be, and binds serialized values to its markers. */
    public CompletableFuture<BoundStatementBuilder> bind(String cql, List<? extends @Nullable ByteBuffer> values) {
        return prepare(cql).thenApply(ready -> bind(ready, values));
    }

    public static BoundStatementBuilder bind(PreparedStatement statement, List<? extends @Nullable ByteBuffer> values) {
        BoundStatementBuilder builder = statement.boundStatementBuilder();
        for (int i = 0; i < values.size(); i++) {
            builder = builder.setBytesUnsafe(i, values.get(i));
        }
        return builder;
    }

    CompletableFuture<PreparedStatement> prepare(String cql) {
        CompletableFuture<PreparedStatement> statement = prepared.getIfPresent(cql);
        if (statement == null || statement.isCompletedExceptionally()) {
            statement = session.prepareAsync(cql).toCompletableFuture();
            prepared.put(cql, statement);
        }
        return statement;
    }

    /**
     * Sends a data request under the store's concurrency bound, retrying as {@link Call} describes.
     *
     * @param statement called for each attempt
     * @return fails with a {@link StoreException} that names this store and {@code table}
     */
    public CompletableFuture<AsyncResultSet> execute(
            String table, Supplier<CompletableFuture<? extends Statement<?>>> statement, Deadline deadline) {
        return new Call(this, limiter, table, statement, deadline).start();
    }

    /** Has the store check a statement and describe it, without keeping it among the prepared ones. */
    public CompletableFuture<PreparedStatement> describe(String table, String cql) {
        return session.prepareAsync(cql)
                .toCompletableFuture()
                .exceptionallyCompose(error -> failedFuture(failure(table, Futures.unwrap(error))));
    }

    /** The time on some node's clock, in milliseconds since the epoch. */
    public CompletableFuture<Long> clockMillis() {
        return control("(clock)", fromAnyNode("SELECT now() FROM system.local"))
                .thenApply(
                        rows -> Uuids.unixTimestamp(requireNonNull(rows.get(0).getUuid(0))));
    }

    /** A statement on a node's own tables. */
    public SimpleStatement fromAnyNode(String cql) {
        return controlStatement(cql).setConsistencyLevel(ConsistencyLevel.ONE).setIdempotent(true);
    }

    /** Whether the application leaves it to the nodes to stamp its writes. */
    public boolean stampsWrites() {
        return session.getContext().getTimestampGenerator() instanceof ServerSideTimestampGenerator;
    }

    /** False if the application waits for its requests, which then keep to its time-outs. */
    public boolean isForBulkWork() {
        return forBulkWork;
    }

    /** Zero if there is none. */
    Duration timeoutOf(Statement<?> statement) {
        Duration own = statement.getTimeout();
        return own != null
                ? own
                : Conversions.resolveExecutionProfile(statement, session.getContext())
                        .getDuration(DefaultDriverOption.REQUEST_TIMEOUT);
    }

    int pageSizeOf(Statement<?> statement) {
        return statement.getPageSize() > 0
                ? statement.getPageSize()
                : Conversions.resolveExecutionProfile(statement, session.getContext())
                        .getInt(DefaultDriverOption.REQUEST_PAGE_SIZE);
    }

    Statement<?> withAllowedPage(Statement<?> statement) {
        int most = limits().pageRows();
        return most == Integer.MAX_VALUE || pageSizeOf(statement) <= most ? statement : statement.setPageSize(most);
    }

    /** Whether the session's protocol can leave a bound value unset, which every write past LEGACY needs. */
    public boolean hasUnsetValues() {
        return session.getContext().getProtocolVersion().getCode() >= ProtocolVersion.V4.getCode();
    }

    /** Refuses a session that lacks {@linkplain #hasUnsetValues unset values}. */
    public void checkProtocol() {
        if (!hasUnsetValues()) {
            throw new ConfigurationException(
                    ("The %s store's session uses protocol %s, and rows can leave LEGACY only with V4 or later. Remove "
                                    + "advanced.protocol.version from that session's driver settings, or set it to V4.")
                            .formatted(role, session.getContext().getProtocolVersion()));
        }
    }

    /** Whether requests are waiting for the concurrency bound. */
    public boolean isBusy() {
        return limiter.hasQueue();
    }

    /** A client like this one with a queue of its own, so that its requests never stand before this one's. */
    public synchronized StoreClient apart() {
        if (apart == null) {
            Store alike = new Store(() -> session, keyspace, null, consistency, limiter.ceiling(), Duration.ZERO);
            apart = new StoreClient(this, alike, session);
        }
        return apart;
    }

    /** A statement on Dateline's own tables, at quorum and serial levels. */
    public SimpleStatement controlStatement(String cql, @Nullable Object... values) {
        return SimpleStatement.newInstance(cql, values)
                .setConsistencyLevel(capabilities.quorum())
                .setSerialConsistencyLevel(capabilities.serial())
                .setTimeout(CONTROL_TIMEOUT);
    }

    /** Runs a statement outside the concurrency bound so that load cannot starve it, and reads all its pages. See {@link ControlCall}. */
    public CompletableFuture<List<Row>> control(String table, Statement<?> statement) {
        return new ControlCall(this, table, statement, Boolean.TRUE.equals(statement.isIdempotent())).start();
    }

    /**
     * As {@link #control}, for a statement at quorum that a quorum of the local datacenter may take while another is
     * down. Whatever must not miss such a write reads {@linkplain Replicas#inEveryDatacenter in every datacenter}.
     */
    public CompletableFuture<List<Row>> controlEvenLocally(String table, Statement<?> statement) {
        return control(table, statement)
                .exceptionallyCompose(
                        error -> Replicas.shortage(Futures.unwrap(error)).isPresent()
                                        && replicas().spanDatacenters()
                                ? control(table, statement.setConsistencyLevel(ConsistencyLevel.LOCAL_QUORUM))
                                : failedFuture(error));
    }

    private String remedyFor(UnavailableException shortage) {
        int nodes = session().getMetadata().getNodes().size();
        if (shortage.getRequired() > nodes) {
            return ". The keyspace's replication factor asks for more nodes than the cluster's %d. Lower it, or add nodes."
                    .formatted(nodes);
        }
        return shortage.getConsistencyLevel().equals(ConsistencyLevel.ALL)
                ? ". This needs every replica, in every datacenter. Bring back the nodes that are down."
                : "";
    }

    StoreException failure(String table, Throwable cause) {
        String remedy = Replicas.shortage(cause).map(this::remedyFor).orElse("");
        return new StoreException(
                "The %s store failed on %s.%s: %s%s".formatted(role, keyspace, table, cause, remedy),
                cause,
                role.asStores());
    }
}
