package io.dateline.internal.session;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.cql.ExecutionInfo;
import com.datastax.oss.driver.api.core.cql.PagingState;
import com.datastax.oss.driver.api.core.cql.QueryTrace;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.detach.AttachmentPoint;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.internal.core.cql.DefaultPagingState;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * How a routed statement ran.
 *
 * @param physical that of the one request that answered it; null if it took several, or none
 */
record RoutedExecutionInfo(
        Statement<?> statement,
        @Nullable ByteBuffer pagingState,
        @Nullable ExecutionInfo physical,
        AttachmentPoint context)
        implements ExecutionInfo {

    @Override
    @Deprecated
    @SuppressWarnings("InlineMeSuggester")
    public Statement<?> getStatement() {
        return statement;
    }

    @Override
    public @Nullable ByteBuffer getPagingState() {
        return pagingState == null ? null : pagingState.duplicate();
    }

    @Override
    public @Nullable PagingState getSafePagingState() {
        return pagingState == null ? null : new DefaultPagingState(pagingState.duplicate(), statement, context);
    }

    @Override
    public @Nullable Node getCoordinator() {
        return physical == null ? null : physical.getCoordinator();
    }

    @Override
    public int getSpeculativeExecutionCount() {
        return physical == null ? 0 : physical.getSpeculativeExecutionCount();
    }

    @Override
    public int getSuccessfulExecutionIndex() {
        return physical == null ? 0 : physical.getSuccessfulExecutionIndex();
    }

    @Override
    public List<Map.Entry<Node, Throwable>> getErrors() {
        return physical == null ? List.of() : physical.getErrors();
    }

    @Override
    public List<String> getWarnings() {
        return physical == null ? List.of() : physical.getWarnings();
    }

    @Override
    public Map<String, ByteBuffer> getIncomingPayload() {
        return physical == null ? Map.of() : physical.getIncomingPayload();
    }

    @Override
    public boolean isSchemaInAgreement() {
        return true;
    }

    @Override
    public @Nullable UUID getTracingId() {
        return physical == null ? null : physical.getTracingId();
    }

    @Override
    public CompletionStage<QueryTrace> getQueryTraceAsync() {
        return physical == null
                ? failedFuture(new IllegalStateException(
                        "This statement was routed as requests of its own, so it has no one trace"))
                : physical.getQueryTraceAsync();
    }

    @Override
    public int getResponseSizeInBytes() {
        return physical == null ? -1 : physical.getResponseSizeInBytes();
    }

    @Override
    public int getCompressedResponseSizeInBytes() {
        return physical == null ? -1 : physical.getCompressedResponseSizeInBytes();
    }
}
