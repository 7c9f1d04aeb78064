package io.dateline.testkit;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.servererrors.InvalidConfigurationInQueryException;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.ServerError;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.internal.core.cql.DefaultRow;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;

/** ScyllaDB with its default limits. */
final class ScyllaRules extends StoreRules {

    private static final Duration TIMESTAMP_LEAD = Duration.ofDays(3);

    volatile int inCombinations = 100;
    volatile boolean tabletsWithoutTransactions;

    ScyllaRules(CqlSession session) {
        super("ScyllaDB", session);
    }

    /** The classes of SAI and SASI are Cassandra's own, and vector search is a service of ScyllaDB Cloud. */
    @Override
    void checkText(Cql cql, boolean preparing) {
        super.checkText(cql, preparing);
        refuseIf(
                cql.is("create index", "create custom index") && cql.tokens().contains("using"),
                "SAI, SASI or another class of index");
        refuseIf(cql.is("select") && cql.tokens().after("order").contains("ann of"), "ANN OF");
    }

    @Override
    void checkOperation(Operation operation) {
        super.checkOperation(operation);
        if (operation.statement() != null) {
            checkProduct("Partition", operation.combinations(operation.table().getPartitionKey()));
            checkProduct("Clustering", operation.combinations(operation.clusteringKey()));
            if (tabletsWithoutTransactions && operation.cql().isConditional()) {
                throw refusal(new InvalidQueryException(
                        node(), operation.tableName() + ": LWT is not yet supported with tablets"));
            }
        }
        long latest = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now().plus(TIMESTAMP_LEAD));
        refuseIf(operation.timestamp().orElse(0) > latest, "timestamps more than 3 days ahead");
    }

    private void checkProduct(String key, long combinations) {
        if (combinations > inCombinations) {
            throw refusal(new ServerError(
                    node(),
                    key + " key cartesian product size " + combinations + " is greater than maximum "
                            + inCombinations));
        }
    }

    /** Drops BYPASS CACHE, a literal USING TIMEOUT and {@code tombstone_gc}, which change no result. */
    @Override
    String translate(Cql cql) {
        if (readsTruncations(cql)) {
            return "SELECT host_id AS table_uuid, toTimestamp(now()) AS truncated_at, truncated_at AS records FROM system.local";
        }
        if (cql.is("create table")) {
            return cql.tokens()
                    .source()
                    .replaceFirst("(?i) AND tombstone_gc = \\{[^}]*}", "")
                    .replace("'sstable_compression':", "'class':")
                    .replace("compression = {}", "compression = {'enabled': 'false'}");
        }
        int bypass = cql.tokens().indexOf("bypass cache");
        if (bypass < cql.tokens().size()) {
            return translate(Cql.parse(cql.tokens().slice(bypass, bypass + 2).replaceWith("")));
        }
        if (cql.using("timeout").filter(term -> !term.get(0).isMarker()).isEmpty()) {
            return cql.tokens().source();
        }
        List<Tokens> kept = cql.using().split("and").stream()
                .filter(item -> !item.startsWith("timeout"))
                .toList();
        int using = cql.tokens().indexOf("using");
        return cql.tokens()
                .slice(using, using + 1 + cql.using().size())
                .replaceWith(
                        kept.isEmpty()
                                ? ""
                                : kept.stream().map(Tokens::text).collect(Collectors.joining(" AND ", "USING ", "")));
    }

    @Override
    CompletionStage<Page.Content> execute(
            Exchange exchange, Function<Statement<?>, CompletionStage<Page.Content>> cassandra) {
        if (readsTruncations(exchange.cql())) {
            return cassandra.apply(exchange.statement()).thenApply(this::truncations);
        }
        return cassandra
                .apply(exchange.statement())
                .thenApply(content -> withSchemaRow(
                        exchange, content, "tables", Map.of("keyspace_name", "system", "table_name", "scylla_local")));
    }

    private static boolean readsTruncations(Cql cql) {
        return cql.is("select")
                && cql.keyspace().equals(Optional.of("system"))
                && cql.table().equals("truncated");
    }

    /** ScyllaDB has a row for each truncated table, where Cassandra has one map whose values end with the time. */
    private Page.Content truncations(Page.Content local) {
        List<Row> rows = new ArrayList<>();
        local.rows()
                .forEach(row -> requireNonNull(row.getMap(2, UUID.class, ByteBuffer.class))
                        .forEach((id, record) -> rows.add(new DefaultRow(
                                local.columns(),
                                Arrays.asList(
                                        TypeCodecs.UUID.encode(id, ProtocolVersion.DEFAULT),
                                        record.slice(record.limit() - Long.BYTES, Long.BYTES),
                                        null),
                                session.getContext()))));
        return local.withRows(local.columns(), rows);
    }

    @Override
    long writeUnits(Operation write) {
        return 1;
    }

    @Override
    DriverException throttled(Operation operation, ConsistencyLevel consistency) {
        return new InvalidConfigurationInQueryException(
                node(),
                "Per-partition rate limit reached for " + (operation.cql().isWrite() ? "write" : "read") + " in table "
                        + operation.tableName() + ", rejected by coordinator");
    }
}
