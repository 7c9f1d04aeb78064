package io.dateline.testkit;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.ExecutionInfo;
import com.datastax.oss.driver.api.core.cql.PagingState;
import com.datastax.oss.driver.api.core.cql.QueryTrace;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.detach.AttachmentPoint;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.internal.core.cql.DefaultPagingState;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A page of results that, unlike the driver's own, fetches the next one through a session wrapper. */
final class Page implements AsyncResultSet {
    /** A page's content, as Cassandra sent it or as a wrapper made it up. */
    record Content(ColumnDefinitions columns, List<Row> rows, boolean applied, ExecutionInfo info) {
        static Content of(AsyncResultSet result) {
            boolean applied = result.wasApplied();
            List<Row> rows = new ArrayList<>();
            result.currentPage().forEach(rows::add);
            return new Content(result.getColumnDefinitions(), rows, applied, result.getExecutionInfo());
        }

        /** No rows, and more to come. */
        static Content empty(Statement<?> statement, Node node, ColumnDefinitions columns, ByteBuffer pagingState) {
            return new Content(columns, List.of(), true, new EmptyPageInfo(statement, node, pagingState));
        }

        Content withRows(ColumnDefinitions newColumns, List<Row> newRows) {
            return new Content(newColumns, newRows, applied, info);
        }
    }

    private final Content content;
    private final Queue<Row> unread;
    private final Function<ByteBuffer, CompletionStage<AsyncResultSet>> fetch;

    Page(Content content, Function<ByteBuffer, CompletionStage<AsyncResultSet>> fetch) {
        this.content = content;
        this.unread = new ArrayDeque<>(content.rows());
        this.fetch = fetch;
    }

    @Override
    public ColumnDefinitions getColumnDefinitions() {
        return content.columns();
    }

    @Override
    public ExecutionInfo getExecutionInfo() {
        return content.info();
    }

    @Override
    public int remaining() {
        return unread.size();
    }

    /** As in the driver, iterating consumes the rows. */
    @Override
    public Iterable<Row> currentPage() {
        return () -> new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !unread.isEmpty();
            }

            @Override
            public Row next() {
                return unread.remove();
            }
        };
    }

    @Override
    public boolean hasMorePages() {
        return content.info().getPagingState() != null;
    }

    @Override
    public CompletionStage<AsyncResultSet> fetchNextPage() {
        if (!hasMorePages()) {
            throw new IllegalStateException("There is no next page. Check hasMorePages() first.");
        }
        return fetch.apply(content.info().getPagingState());
    }

    @Override
    public boolean wasApplied() {
        return content.applied();
    }

    private record EmptyPageInfo(Statement<?> statement, Node node, ByteBuffer pagingState) implements ExecutionInfo {
        @Override
        @SuppressWarnings("deprecation") // abstract, and what getRequest() returns
        public Statement<?> getStatement() {
            return statement;
        }

        @Override
        public Node getCoordinator() {
            return node;
        }

        @Override
        public ByteBuffer getPagingState() {
            return pagingState.duplicate();
        }

        @Override
        public PagingState getSafePagingState() {
            return new DefaultPagingState(getPagingState(), statement, AttachmentPoint.NONE);
        }

        @Override
        public int getSpeculativeExecutionCount() {
            return 0;
        }

        @Override
        public int getSuccessfulExecutionIndex() {
            return 0;
        }

        @Override
        public List<Map.Entry<Node, Throwable>> getErrors() {
            return List.of();
        }

        @Override
        public List<String> getWarnings() {
            return List.of();
        }

        @Override
        public Map<String, ByteBuffer> getIncomingPayload() {
            return Map.of();
        }

        @Override
        public boolean isSchemaInAgreement() {
            return true;
        }

        @Override
        public @Nullable UUID getTracingId() {
            return null;
        }

        @Override
        public CompletionStage<QueryTrace> getQueryTraceAsync() {
            return CompletableFuture.failedFuture(new IllegalStateException("An injected empty page has no trace"));
        }

        @Override
        public int getResponseSizeInBytes() {
            return -1;
        }

        @Override
        public int getCompressedResponseSizeInBytes() {
            return -1;
        }
    }
}
