package io.dateline.internal.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.PrepareRequest;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.driver.internal.core.data.ValuesHelper;
import io.dateline.internal.model.CqlValues;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A statement that is prepared where the application's session has no table to prepare it on. Only a routed session can run it. */
record RoutedPreparedStatement(Located located, PrepareRequest request, Definitions definitions, CodecRegistry codecs)
        implements PreparedStatement {

    @Override
    public ByteBuffer getId() {
        return CqlValues.encode(
                TypeCodecs.UUID, UUID.nameUUIDFromBytes((located.keyspace() + " " + getQuery()).getBytes(UTF_8)));
    }

    @Override
    public String getQuery() {
        return request.getQuery();
    }

    @Override
    public ColumnDefinitions getVariableDefinitions() {
        return definitions.variables();
    }

    /** There are none, since a store's partition key need not be the logical one. */
    @Override
    public List<Integer> getPartitionKeyIndices() {
        return List.of();
    }

    @Override
    public @Nullable ByteBuffer getResultMetadataId() {
        return null;
    }

    @Override
    public ColumnDefinitions getResultSetDefinitions() {
        return definitions.results();
    }

    /** Each result describes itself. */
    @Override
    public void setResultMetadata(ByteBuffer id, ColumnDefinitions columns) {}

    @Override
    public BoundStatement bind(Object... values) {
        return boundStatementBuilder(values).build();
    }

    @Override
    public BoundStatementBuilder boundStatementBuilder(Object... values) {
        return new BoundStatementBuilder(
                this,
                definitions.variables(),
                ValuesHelper.encodePreparedValues(values, definitions.variables(), codecs, CqlValues.PROTOCOL),
                request.getExecutionProfileNameForBoundStatements(),
                request.getExecutionProfileForBoundStatements(),
                request.getRoutingKeyspaceForBoundStatements(),
                request.getRoutingKeyForBoundStatements(),
                request.getRoutingTokenForBoundStatements(),
                request.getCustomPayloadForBoundStatements(),
                request.areBoundStatementsIdempotent(),
                request.areBoundStatementsTracing(),
                Statement.NO_DEFAULT_TIMESTAMP,
                request.getPagingStateForBoundStatements(),
                request.getPageSizeForBoundStatements(),
                request.getConsistencyLevelForBoundStatements(),
                request.getSerialConsistencyLevelForBoundStatements(),
                request.getTimeoutForBoundStatements(),
                codecs,
                CqlValues.PROTOCOL);
    }

    /** The text is left out, since it may hold values. */
    @Override
    public String toString() {
        return located.text().redacted();
    }
}
