package io.dateline.testkit;

import static com.datastax.oss.driver.api.core.ConsistencyLevel.LOCAL_ONE;
import static com.datastax.oss.driver.api.core.ConsistencyLevel.LOCAL_QUORUM;
import static com.datastax.oss.driver.api.core.ConsistencyLevel.ONE;
import static io.dateline.testkit.KeyspacesTables.TIMESTAMPS;
import static io.dateline.testkit.KeyspacesTables.TTL;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.metadata.schema.ColumnMetadata;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.ReadTimeoutException;
import com.datastax.oss.driver.api.core.servererrors.WriteTimeoutException;
import com.datastax.oss.driver.api.core.servererrors.WriteType;
import com.datastax.oss.driver.internal.core.cql.DefaultRow;
import io.dateline.testkit.Cql.Relation;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Amazon Keyspaces with its default quotas. */
final class KeyspacesRules extends StoreRules {
    static final int PARTITION_WRITE_UNITS = 1000;

    private static final int WRITE_UNIT_BYTES = 1024;
    private static final int IN_COMBINATIONS = 100;
    private static final int ROW_BYTES = 1024 * 1024;
    private static final int PARTITION_KEY_BYTES = 2048;
    private static final int CLUSTERING_KEY_BYTES = 850;
    private static final int PARTITION_COLUMN_BYTES = 3;
    private static final int CLUSTERING_COLUMN_BYTES = 4;
    private static final int COLUMNS = 225;
    private static final int COLUMNS_WITH_TTL = 166;
    private static final int UNLOGGED_BATCH = 30;
    private static final int LOGGED_BATCH = 100;
    private static final int LOGGED_BATCH_WITH_STATICS = 50;
    private static final int LOGGED_BATCH_BYTES = 4 * 1024 * 1024;
    private static final int RANGE_DELETE_ROWS = 1000;
    private static final Duration TIMESTAMP_LAG = Duration.ofDays(2);
    private static final Duration TIMESTAMP_LEAD = Duration.ofMinutes(5);

    private static final List<String> MISSING_STATEMENTS = List.of(
            "truncate",
            "alter type",
            "create index",
            "create custom index",
            "create materialized view",
            "create function",
            "create aggregate",
            "create or replace",
            "create trigger");

    final KeyspacesTables tables;

    /** Null for the datacenter of the node behind. */
    volatile @Nullable String region;

    KeyspacesRules(CqlSession session) {
        super("Amazon Keyspaces", session);
        tables = new KeyspacesTables(session);
    }

    @Override
    void checkText(Cql cql, boolean preparing) {
        super.checkText(cql, preparing);
        refuseIf(preparing && cql.isDdl(), "prepared DDL");
        for (String statement : MISSING_STATEMENTS) {
            refuseIf(cql.is(statement), statement.toUpperCase(Locale.ROOT));
        }
        Tokens selection = cql.selection();
        for (String aggregate : List.of("count", "sum", "avg", "min", "max")) {
            refuseIf(!selection.callsOf(aggregate).isEmpty(), "the aggregate " + aggregate + "()");
        }
        // A column may be named distinct.
        refuseIf(selection.startsWith("distinct") && selection.before(",", "as").size() > 1, "DISTINCT");
        refuseIf(cql.tokens().contains("group by"), "GROUP BY");
        refuseIf(cql.tokens().contains("per partition limit"), "PER PARTITION LIMIT");
        List<Relation> conditions = cql.conditions();
        refuseIf(conditions.stream().anyMatch(Relation::isOnTuple), "tuple comparisons");
        boolean hasIn = conditions.stream().anyMatch(Relation::isIn);
        refuseIf(cql.isWrite() && hasIn, "IN outside SELECT");
        refuseIf(hasIn && conditions.stream().anyMatch(Relation::isBound), "slice queries with IN");
        for (Tokens.Token type : cql.declaredTypes()) {
            refuseIf(type.is("duration") || type.is("vector"), "the type " + type.name());
        }
    }

    @Override
    void checkOperation(Operation operation) {
        Cql cql = operation.cql();
        if (!tables.isActive(operation.table().getKeyspace().asInternal(), cql.table())) {
            throw refusal(new InvalidQueryException(node(), "unconfigured table " + cql.table()));
        }
        for (Tokens.Token token : cql.tokens().list()) {
            if (tables.isBeingAdded(operation.table().getKeyspace().asInternal(), cql.table(), token.name())) {
                throw refusal(new InvalidQueryException(node(), "Undefined column name " + token.name()));
            }
        }
        super.checkOperation(operation);
        require(TTL, operation, cql.using("ttl").isPresent(), "USING TTL");
        require(TTL, operation, !cql.selection().callsOf("ttl").isEmpty(), "TTL()");
        require(TIMESTAMPS, operation, cql.using("timestamp").isPresent(), "USING TIMESTAMP");
        require(TIMESTAMPS, operation, !cql.selection().callsOf("writetime").isEmpty(), "WRITETIME()");
        operation.timestamp().ifPresent(this::checkTimestamp);

        refuseOver(IN_COMBINATIONS, operation.combinations(operation.table().getPrimaryKey()), "IN combinations");
        refuseOver(
                PARTITION_KEY_BYTES,
                operation.keyBytes(operation.table().getPartitionKey(), PARTITION_COLUMN_BYTES),
                "bytes in a partition key");
        refuseOver(
                CLUSTERING_KEY_BYTES,
                operation.keyBytes(operation.clusteringKey(), CLUSTERING_COLUMN_BYTES),
                "bytes in a clustering key");
        if (cql.isWrite()) {
            refuseOver(ROW_BYTES, operation.bytesWritten(), "bytes in a row");
            refuseOver(
                    isEnabled(TTL, operation) ? COLUMNS_WITH_TTL : COLUMNS,
                    operation.regularColumnsWritten().size(),
                    "columns in a write");
        }
    }

    @Override
    String translate(Cql cql) {
        if (KeyspacesTables.isSchemaQuery(cql)) {
            return KeyspacesTables.translateSchemaQuery(cql);
        }
        return cql.is("create table", "alter table")
                ? KeyspacesTables.withoutCustomProperties(cql)
                : cql.tokens().source();
    }

    @Override
    CompletionStage<Page.Content> execute(
            Exchange exchange, Function<Statement<?>, CompletionStage<Page.Content>> cassandra) {
        Cql cql = exchange.cql();
        if (cql.is("create table", "alter table", "drop table", "create type", "drop type")) {
            checkNothingIsDisabled(exchange);
            checkNothingIsUnderWay(exchange);
            return tables.change(exchange, () -> cassandra.apply(exchange.statement()));
        }
        if (cql.isWrite() || cql.is("begin")) {
            return write(exchange, cassandra);
        }
        refuseIf(
                cql.is("select") && !List.of(ONE, LOCAL_ONE, LOCAL_QUORUM).contains(exchange.consistency()),
                "reads at consistency " + exchange.consistency());
        return cassandra
                .apply(exchange.statement())
                .thenApply(content -> KeyspacesTables.isSchemaQuery(cql)
                        ? tables.poll(content)
                        : withSchemaRow(
                                exchange,
                                withRegion(exchange, content),
                                "keyspaces",
                                Map.of("keyspace_name", "system_schema_mcs")));
    }

    @Override
    long writeUnits(Operation write) {
        return Math.max(1, (write.bytesWritten() + WRITE_UNIT_BYTES - 1) / WRITE_UNIT_BYTES);
    }

    @Override
    DriverException throttled(Operation operation, ConsistencyLevel consistency) {
        return operation.cql().isWrite()
                ? new WriteTimeoutException(node(), consistency, 0, 2, WriteType.SIMPLE)
                : new ReadTimeoutException(node(), consistency, 0, 2, false);
    }

    private CompletionStage<Page.Content> write(
            Exchange exchange, Function<Statement<?>, CompletionStage<Page.Content>> cassandra) {
        List<Operation> writes = exchange.operations();
        refuseIf(!exchange.consistency().equals(LOCAL_QUORUM), "writes at consistency " + exchange.consistency());
        if (exchange.cql().is("begin batch")) {
            checkLoggedBatch(writes);
        } else {
            refuseOver(UNLOGGED_BATCH, writes.size(), "statements in an unlogged batch");
        }
        for (Operation write : writes) {
            refuseIf(
                    write.cql().isConditional() && !tables.decidesIn(write, String.valueOf(region)),
                    "conditions on one partition from two Regions, which would not exclude each other");
        }
        Statement<?> statement = applyProtocolTimestamp(exchange);

        CompletionStage<?> checked = CompletableFuture.completedFuture(true);
        for (Operation write : writes) {
            if (write.isRangeDelete()) {
                checked = checked.thenCompose(previous -> session.executeAsync(write.countRows()))
                        .thenAccept(count ->
                                refuseOver(RANGE_DELETE_ROWS, count.one().getLong(0), "rows in a range delete"));
            }
        }
        return checked.thenCompose(all -> cassandra.apply(statement));
    }

    private void checkLoggedBatch(List<Operation> writes) {
        boolean statics = writes.stream()
                .flatMap(write -> write.regularColumnsWritten().stream())
                .anyMatch(ColumnMetadata::isStatic);
        refuseOver(statics ? LOGGED_BATCH_WITH_STATICS : LOGGED_BATCH, writes.size(), "statements in a logged batch");
        refuseOver(
                LOGGED_BATCH_BYTES,
                writes.stream().mapToLong(Operation::bytesWritten).sum(),
                "bytes in a logged batch");
        refuseIf(writes.stream().anyMatch(Operation::isRangeDelete), "range deletes in a logged batch");
        var rows = writes.stream()
                .filter(Operation::isOneRow)
                .map(write -> List.of(write.tableName(), write.key(write.table().getPrimaryKey())))
                .toList();
        refuseIf(rows.stream().distinct().count() < rows.size(), "writing a row twice in a logged batch");
    }

    /** Without client-side timestamps the protocol's timestamp is ignored, and the last write to arrive wins. */
    private Statement<?> applyProtocolTimestamp(Exchange exchange) {
        Statement<?> statement = exchange.statement();
        if (statement.getQueryTimestamp() == Statement.NO_DEFAULT_TIMESTAMP) {
            return statement;
        }
        if (!exchange.operations().stream().allMatch(write -> isEnabled(TIMESTAMPS, write))) {
            return statement.setQueryTimestamp(Statement.NO_DEFAULT_TIMESTAMP);
        }
        if (exchange.operations().stream().anyMatch(write -> write.timestamp().isEmpty())) {
            checkTimestamp(statement.getQueryTimestamp());
        }
        return statement;
    }

    private void checkTimestamp(long micros) {
        Instant time = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
        Instant now = Instant.now();
        refuseIf(
                time.isBefore(now.minus(TIMESTAMP_LAG)) || time.isAfter(now.plus(TIMESTAMP_LEAD)),
                "timestamps more than 2 days old or 5 minutes ahead: " + time);
    }

    private void checkNothingIsUnderWay(Exchange ddl) {
        refuseIf(
                ddl.cql().is("alter")
                        && tables.isChanging(ddl.keyspace(), ddl.cql().table()),
                "altering a table that is not ACTIVE");
        for (Tokens.Token type : ddl.cql().declaredTypes()) {
            refuseIf(
                    !tables.isTypeActive(ddl.keyspace(), type.name()),
                    "using the type " + type.name() + " before it is ACTIVE");
        }
    }

    /** A node gives its Region as its datacenter. */
    private Page.Content withRegion(Exchange exchange, Page.Content content) {
        String own = region;
        int column = content.columns().firstIndexOf("data_center");
        if (own == null || column < 0 || !exchange.keyspace().equals("system")) {
            return content;
        }
        List<Row> rows = new ArrayList<>();
        for (Row row : content.rows()) {
            List<ByteBuffer> values = new ArrayList<>();
            for (int i = 0; i < row.size(); i++) {
                values.add(i == column ? StandardCharsets.UTF_8.encode(own) : row.getBytesUnsafe(i));
            }
            rows.add(new DefaultRow(content.columns(), values, session.getContext()));
        }
        return content.withRows(content.columns(), rows);
    }

    private void checkNothingIsDisabled(Exchange ddl) {
        Map<String, Map<String, String>> properties = KeyspacesTables.propertiesSetBy(ddl.cql());
        for (String property : List.of(TTL, TIMESTAMPS)) {
            refuseIf(
                    ddl.cql().is("alter")
                            && properties.containsKey(property)
                            && !KeyspacesTables.isEnabled(property, properties)
                            && tables.isEnabled(
                                    property, ddl.keyspace(), ddl.cql().table()),
                    "turning " + property + " off again");
        }
    }

    private void require(String property, Operation operation, boolean used, String feature) {
        refuseIf(
                used && !isEnabled(property, operation),
                feature + " on " + operation.tableName() + ", whose CUSTOM_PROPERTIES do not enable " + property);
    }

    private boolean isEnabled(String property, Operation operation) {
        return tables.isEnabled(
                property,
                operation.table().getKeyspace().asInternal(),
                operation.cql().table());
    }

    private void refuseOver(long limit, long actual, String what) {
        refuseIf(actual > limit, "more than " + limit + " " + what + ": " + actual);
    }
}
