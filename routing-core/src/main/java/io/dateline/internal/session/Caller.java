package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverExecutionProfile;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.ExecutionInfo;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.driver.internal.core.context.InternalDriverContext;
import com.datastax.oss.driver.internal.core.cql.Conversions;
import com.datastax.oss.driver.internal.core.cql.DefaultAsyncResultSet;
import io.dateline.InvalidRequestException;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.RequestOptions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The application's side of the session: its codecs, its profiles and its keyspace.
 *
 * @param routed the session that routes, which fetches the later pages of a result
 * @param unrouted the application's own session
 * @param keyspace that of a statement's table
 */
record Caller(CqlSession routed, CqlSession unrouted, CqlIdentifier keyspace, StoreZone zone) {

    LogicalColumns columns(Table table) {
        return new LogicalColumns(unrouted, keyspace, table);
    }

    DriverExecutionProfile profile(Statement<?> statement) {
        return Conversions.resolveExecutionProfile(statement, unrouted.getContext());
    }

    /** A profile that the statement names gives its settings to both stores. The default one is its own session's. */
    RequestOptions options(Statement<?> statement) {
        DriverExecutionProfile named =
                statement.getExecutionProfile() == null && statement.getExecutionProfileName() == null
                        ? null
                        : profile(statement);
        ConsistencyLevel level = statement.getConsistencyLevel();
        Duration timeout = statement.getTimeout();
        return new RequestOptions(
                level != null || named == null
                        ? level
                        : DefaultConsistencyLevel.valueOf(named.getString(DefaultDriverOption.REQUEST_CONSISTENCY)),
                statement.getSerialConsistencyLevel(),
                timeout != null || named == null ? timeout : named.getDuration(DefaultDriverOption.REQUEST_TIMEOUT),
                named,
                statement.getCustomPayload(),
                statement.isTracing());
    }

    /** {@link Integer#MAX_VALUE} if the result is not paged. */
    int pageSize(Statement<?> statement) {
        int size = statement.getPageSize() > 0
                ? statement.getPageSize()
                : profile(statement).getInt(DefaultDriverOption.REQUEST_PAGE_SIZE);
        return size > 0 ? size : Integer.MAX_VALUE;
    }

    /** The serialized value of each marker of a simple or a bound statement. */
    List<@Nullable ByteBuffer> values(Statement<?> statement, Supplier<ColumnDefinitions> variables) {
        if (statement instanceof BoundStatement bound) {
            return bound.getValues();
        }
        SimpleStatement simple = (SimpleStatement) statement;
        CodecRegistry codecs = unrouted.getContext().getCodecRegistry();
        if (simple.getNamedValues().isEmpty()) {
            return Conversions.encode(simple.getPositionalValues(), codecs, CqlValues.PROTOCOL);
        }
        Map<String, ByteBuffer> named = Conversions.encode(simple.getNamedValues(), codecs, CqlValues.PROTOCOL);
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        for (ColumnDefinition variable : variables.get()) {
            if (named.containsKey(variable.getName().asInternal())) {
                values.add(named.get(variable.getName().asInternal()));
            }
        }
        return values;
    }

    static List<@Nullable ByteBuffer> counted(List<@Nullable ByteBuffer> values, int markers) {
        if (values.size() != markers) {
            throw new InvalidRequestException(
                    "The statement has %d markers, but values for %d.".formatted(markers, values.size()));
        }
        return values;
    }

    ExecutionInfo info(Statement<?> statement, @Nullable ByteBuffer pagingState, @Nullable ExecutionInfo physical) {
        return new RoutedExecutionInfo(statement, pagingState, physical, unrouted.getContext());
    }

    /** A page as the driver makes it, with rows that the application's codecs decode. */
    @SuppressWarnings("NullAway") // The driver's rows take nulls.
    AsyncResultSet result(ColumnDefinitions columns, Queue<List<@Nullable ByteBuffer>> rows, ExecutionInfo info) {
        return new DefaultAsyncResultSet(columns, info, rows, routed, (InternalDriverContext) unrouted.getContext());
    }
}
