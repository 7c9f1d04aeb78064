package io.dateline.testkit;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.PrepareRequest;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.session.Request;
import com.datastax.oss.driver.internal.core.cql.Conversions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A session on real Cassandra that refuses what Amazon Keyspaces or ScyllaDB is documented to refuse, throttles as they
 * do, and is recognised as that store. It shows that a client keeps to the documented rules, and no more than that.
 *
 * <p>Refusals do not pass through the driver's retry policy. Closing this session closes the one it wraps.
 */
public final class StrictStore extends InterceptingSession {
    /** Marks the paging state of an injected empty page. Cassandra's own state, if there was one, follows. */
    private static final ByteBuffer EMPTY_PAGE = US_ASCII.encode("empty-page:").asReadOnlyBuffer();

    private final StoreRules rules;
    private final AtomicLong throttles = new AtomicLong();
    private final AtomicInteger throttlesToInject = new AtomicInteger();
    private volatile @Nullable PartitionRates rates;
    private volatile boolean emptyPages = true;

    private StrictStore(CqlSession session, StoreRules rules) {
        super(session);
        if (!session.isSchemaMetadataEnabled()) {
            throw new IllegalArgumentException(
                    "StrictStore reads table keys from the driver's schema metadata. Give it a session with that on.");
        }
        this.rules = rules;
    }

    /** Amazon Keyspaces: 1,000 write units a second for each partition, and tables active on their second poll. */
    public static StrictStore keyspaces(CqlSession session) {
        return new StrictStore(session, new KeyspacesRules(session))
                .partitionWriteRate(KeyspacesRules.PARTITION_WRITE_UNITS);
    }

    /** ScyllaDB, which has no write rate until {@link #partitionWriteRate} sets one. */
    public static StrictStore scylla(CqlSession session) {
        return new StrictStore(session, new ScyllaRules(session));
    }

    /** Limits this session's writes to each partition: in units of 1 KB for Keyspaces, in statements for ScyllaDB. */
    public StrictStore partitionWriteRate(int perSecond) {
        rates = new PartitionRates(positive(perSecond, "The write rate"), System::nanoTime);
        return this;
    }

    /** Throttles the next requests to application tables, reads included, whatever their rate. */
    public StrictStore throttleNext(int requests) {
        throttlesToInject.set(requests);
        return this;
    }

    /** Whether an empty page precedes each page of a read that could match several rows. On by default. */
    public StrictStore emptyPages(boolean inject) {
        emptyPages = inject;
        return this;
    }

    /** Keyspaces only: tables, types and columns made from now on turn ACTIVE when {@code system_schema_mcs} is read this often. */
    public StrictStore tablesActiveOnPoll(int poll) {
        keyspacesRules().tables.activeOnPoll(positive(poll, "The poll"));
        return this;
    }

    /** Keyspaces only: tables created from now on stay CREATING. */
    public StrictStore tablesNeverActive() {
        keyspacesRules().tables.activeOnPoll(Long.MAX_VALUE);
        return this;
    }

    /**
     * Keyspaces only: reaches a multi-Region keyspace in this Region. The real store would let two Regions both win a
     * condition on one partition, which cannot be imitated, so the later Region's conditional writes are refused.
     */
    public StrictStore region(String name) {
        keyspacesRules().region = name;
        return this;
    }

    /** ScyllaDB only: refuses conditional writes, as a keyspace with tablets does before 2025.4. */
    public StrictStore tabletsWithoutTransactions() {
        scyllaRules().tabletsWithoutTransactions = true;
        return this;
    }

    /** ScyllaDB only: sets the most IN combinations of the partition key, and of the clustering key, which are 100 by default. */
    public StrictStore maxKeyRestrictions(int combinations) {
        scyllaRules().inCombinations = positive(combinations, "The number of combinations");
        return this;
    }

    /** How many requests broke one of the store's rules. Cassandra's own errors are not counted. */
    public long refusals() {
        return rules.refusals();
    }

    public long throttles() {
        return throttles.get();
    }

    @Override
    CompletionStage<PreparedStatement> onPrepare(PrepareRequest request) {
        Cql cql = Cql.parse(request.getQuery());
        List<Part> parts = new ArrayList<>();
        cql.parts().forEach(part -> parts.add(new Part(part, keyspace(part, request), null)));
        return check(parts).thenCompose(operations -> {
            String translated = rules.translate(cql);
            return translated.equals(request.getQuery())
                    ? real.prepareAsync(request)
                    : real.prepareAsync(withQuery(request, translated));
        });
    }

    @Override
    CompletionStage<Page.Content> onExecute(Statement<?> statement) {
        Iterable<? extends Statement<?>> children =
                statement instanceof BatchStatement batch ? batch : List.of(statement);
        List<Part> parts = new ArrayList<>();
        for (Statement<?> child : children) {
            Cql.parse(Cql.textOf(child))
                    .parts()
                    .forEach(part -> parts.add(new Part(part, keyspace(part, child), child)));
        }
        Cql cql = Cql.parse(Cql.textOf(statement));
        Statement<?> translated =
                statement instanceof SimpleStatement simple ? simple.setQuery(rules.translate(cql)) : statement;
        return check(parts).thenCompose(operations -> {
            Exchange exchange =
                    new Exchange(translated, cql, keyspace(cql, statement), consistency(statement), operations);
            return rules.execute(exchange, allowed -> {
                throttle(exchange);
                boolean manyRows = cql.is("select") && operations.stream().anyMatch(read -> !read.isOneRow());
                return manyRows ? nextPage(allowed) : send(allowed);
            });
        });
    }

    /** One statement of a request. */
    private record Part(Cql cql, String keyspace, @Nullable Statement<?> statement) {
        boolean usesApplicationTable() {
            return (cql.is("select") || cql.isWrite())
                    && !cql.table().isEmpty()
                    && !keyspace.isEmpty()
                    && !keyspace.matches("system(_.*)?");
        }
    }

    /** A table that does not exist yields no operation, which leaves the refusal to Cassandra. */
    private CompletionStage<List<Operation>> check(List<Part> parts) {
        parts.forEach(part -> rules.checkText(part.cql(), part.statement() == null));
        List<Part> onTables = parts.stream().filter(Part::usesApplicationTable).toList();
        boolean known = onTables.stream().allMatch(part -> table(part).isPresent());
        return (known ? completedFuture(getMetadata()) : refreshSchemaAsync()).thenApply(refreshed -> {
            List<Operation> operations = onTables.stream()
                    .flatMap(
                            part -> table(part)
                                    .map(table -> new Operation(part.cql(), table, part.statement(), getContext()))
                                    .stream())
                    .toList();
            operations.forEach(rules::checkOperation);
            return operations;
        });
    }

    private void throttle(Exchange exchange) {
        if (exchange.operations().isEmpty()) {
            return;
        }
        Map<Object, Long> units = new HashMap<>();
        for (Operation operation : exchange.operations()) {
            if (operation.cql().isWrite()) {
                operation
                        .key(operation.table().getPartitionKey())
                        .ifPresent(key -> units.merge(
                                List.of(operation.tableName(), key), rules.writeUnits(operation), Long::sum));
            }
        }
        PartitionRates limit = rates;
        if (throttlesToInject.getAndUpdate(left -> Math.max(0, left - 1)) > 0
                || (limit != null && !limit.tryTake(units))) {
            throttles.incrementAndGet();
            throw rules.throttled(exchange.operations().get(0), exchange.consistency());
        }
    }

    private CompletionStage<Page.Content> nextPage(Statement<?> read) {
        ByteBuffer state = read.getPagingState() == null ? ByteBuffer.allocate(0) : read.getPagingState();
        int mark = EMPTY_PAGE.remaining();
        if (state.remaining() >= mark && state.slice(state.position(), mark).equals(EMPTY_PAGE)) {
            ByteBuffer rest = state.slice(state.position() + mark, state.remaining() - mark);
            return send(read.setPagingState(rest.hasRemaining() ? rest : null));
        }
        if (!emptyPages) {
            return send(read);
        }
        ByteBuffer marked = ByteBuffer.allocate(mark + state.remaining())
                .put(EMPTY_PAGE.duplicate())
                .put(state.duplicate())
                .flip();
        CompletionStage<ColumnDefinitions> columns = read instanceof BoundStatement bound
                ? completedFuture(bound.getPreparedStatement().getResultSetDefinitions())
                : send(read).thenApply(Page.Content::columns);
        return columns.thenApply(definitions -> Page.Content.empty(read, rules.node(), definitions, marked));
    }

    private Optional<TableMetadata> table(Part part) {
        return getMetadata()
                .getKeyspace(CqlIdentifier.fromInternal(part.keyspace()))
                .flatMap(keyspace ->
                        keyspace.getTable(CqlIdentifier.fromInternal(part.cql().table())));
    }

    private String keyspace(Cql cql, Request request) {
        CqlIdentifier ofRequest =
                request instanceof BoundStatement ? request.getRoutingKeyspace() : request.getKeyspace();
        return cql.keyspace()
                .or(() -> Optional.ofNullable(ofRequest).or(this::getKeyspace).map(CqlIdentifier::asInternal))
                .orElse("");
    }

    private ConsistencyLevel consistency(Statement<?> statement) {
        return statement.getConsistencyLevel() != null
                ? statement.getConsistencyLevel()
                : DefaultConsistencyLevel.valueOf(Conversions.resolveExecutionProfile(statement, getContext())
                        .getString(DefaultDriverOption.REQUEST_CONSISTENCY));
    }

    private static SimpleStatement withQuery(PrepareRequest request, String query) {
        return SimpleStatement.newInstance(query)
                .setKeyspace(request.getKeyspace())
                .setExecutionProfileName(request.getExecutionProfileNameForBoundStatements())
                .setExecutionProfile(request.getExecutionProfileForBoundStatements())
                .setConsistencyLevel(request.getConsistencyLevelForBoundStatements())
                .setSerialConsistencyLevel(request.getSerialConsistencyLevelForBoundStatements())
                .setIdempotent(request.areBoundStatementsIdempotent())
                .setPageSize(request.getPageSizeForBoundStatements())
                .setTimeout(request.getTimeoutForBoundStatements());
    }

    private KeyspacesRules keyspacesRules() {
        if (rules instanceof KeyspacesRules keyspaces) {
            return keyspaces;
        }
        throw new IllegalStateException(
                "Only Keyspaces has Regions and creates tables asynchronously. Use StrictStore.keyspaces().");
    }

    private ScyllaRules scyllaRules() {
        if (rules instanceof ScyllaRules scylla) {
            return scylla;
        }
        throw new IllegalStateException("Only ScyllaDB has this setting. Use StrictStore.scylla().");
    }

    private static int positive(int value, String what) {
        if (value < 1) {
            throw new IllegalArgumentException(what + " must be at least 1: " + value);
        }
        return value;
    }
}
