package io.dateline.testkit;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.internal.core.cql.DefaultRow;
import io.dateline.testkit.Cql.Relation;
import io.dateline.testkit.Tokens.Token;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** How one store differs from Cassandra. A check throws what that store's refusal becomes in the driver. */
abstract class StoreRules {
    private static final int TABLE_NAME_LENGTH = 48;

    final CqlSession session;
    private final String store;
    private final AtomicLong refusals = new AtomicLong();

    StoreRules(String store, CqlSession session) {
        this.store = store;
        this.session = session;
    }

    /** The rules that need only the text. They apply to preparing and to executing. */
    void checkText(Cql cql, boolean preparing) {
        refuseIf(
                cql.is("create table") && cql.table().length() > TABLE_NAME_LENGTH,
                "table names of more than " + TABLE_NAME_LENGTH + " characters");
        refuseIf(!cql.selection().callsOf("maxwritetime").isEmpty(), "MAXWRITETIME");
    }

    /** The rules that need the table or the values. They apply to preparing and to executing. */
    void checkOperation(Operation operation) {
        for (String function : List.of("writetime", "ttl")) {
            for (Token argument : operation.cql().selection().callsOf(function)) {
                refuseIf(
                        operation
                                .column(argument.name())
                                .filter(column -> isMultiCell(column.getType()))
                                .isPresent(),
                        function + "() of the non-frozen column " + argument.name());
            }
        }
    }

    /** The statement as Cassandra takes it. */
    abstract String translate(Cql cql);

    /** Applies the rules for whole requests, and has {@code cassandra} answer what is left of this one. */
    abstract CompletionStage<Page.Content> execute(
            Exchange exchange, Function<Statement<?>, CompletionStage<Page.Content>> cassandra);

    /** What a write takes from its partition's allowance. */
    abstract long writeUnits(Operation write);

    abstract DriverException throttled(Operation operation, ConsistencyLevel consistency);

    final long refusals() {
        return refusals.get();
    }

    final Node node() {
        return session.getMetadata().getNodes().values().iterator().next();
    }

    final void refuseIf(boolean broken, String what) {
        if (broken) {
            throw refusal(new InvalidQueryException(node(), store + " does not support " + what));
        }
    }

    final DriverException refusal(DriverException error) {
        refusals.incrementAndGet();
        return error;
    }

    /** Adds the row by which a client recognises this store, if the request looks for exactly that one. */
    final Page.Content withSchemaRow(Exchange exchange, Page.Content content, String table, Map<String, String> row) {
        Cql cql = exchange.cql();
        if (!cql.is("select")
                || !exchange.keyspace().equals("system_schema")
                || !cql.table().equals(table)) {
            return content;
        }
        Map<String, String> sought = new HashMap<>();
        for (Relation condition : cql.conditions()) {
            Token term = condition.term().get(0);
            sought.put(
                    condition.column(),
                    term.isMarker()
                            ? StandardCharsets.UTF_8
                                    .decode(Operation.bound(exchange.statement(), term, session.getContext())
                                            .duplicate())
                                    .toString()
                            : term.text().replace("'", ""));
        }
        if (!sought.equals(row) || !content.rows().isEmpty()) {
            return content;
        }
        ColumnDefinitions columns = content.columns();
        List<ByteBuffer> values = new ArrayList<>();
        columns.forEach(column -> {
            String value = row.get(column.getName().asInternal());
            values.add(value == null ? null : StandardCharsets.UTF_8.encode(value));
        });
        Row found = new DefaultRow(columns, values, session.getContext());
        return content.withRows(columns, List.of(found));
    }

    private static boolean isMultiCell(DataType type) {
        return (type instanceof ListType list && !list.isFrozen())
                || (type instanceof SetType set && !set.isFrozen())
                || (type instanceof MapType map && !map.isFrozen())
                || (type instanceof UserDefinedType udt && !udt.isFrozen());
    }
}
