package io.dateline.internal.store;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.internal.concurrent.Futures;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Statements that go as one request: a batch, or the statement itself if it is alone in one that is not logged. */
public final class BatchRequest {
    private final BatchType type;
    private final List<Entry> entries = new ArrayList<>();
    private boolean idempotent = true;

    private record Entry(String cql, List<? extends @Nullable ByteBuffer> values) {}

    public BatchRequest(BatchType type) {
        this.type = type;
    }

    public void add(String cql, List<? extends @Nullable ByteBuffer> values, boolean isIdempotent) {
        entries.add(new Entry(cql, values));
        idempotent &= isIdempotent;
    }

    public int size() {
        return entries.size();
    }

    public CompletableFuture<Statement<?>> bind(StoreClient store, RequestOptions options) {
        ConsistencyLevel level = store.writeLevel(options.consistency());
        if (entries.size() == 1 && type.equals(BatchType.UNLOGGED)) {
            return store.bind(entries.get(0).cql(), entries.get(0).values())
                    .thenApply(alone -> options.applyTo(alone)
                            .setIdempotence(idempotent)
                            .setConsistencyLevel(level)
                            .build());
        }
        return bindBatch(store, options).thenApply(batch -> batch);
    }

    /** Gives a batch even of one statement, to which more can be added. */
    public CompletableFuture<BatchStatement> bindBatch(StoreClient store, RequestOptions options) {
        Map<String, CompletableFuture<PreparedStatement>> prepared = new HashMap<>();
        entries.forEach(entry -> prepared.computeIfAbsent(entry.cql(), store::prepare));
        return Futures.all(prepared.values()).thenApply(ready -> {
            List<BatchableStatement<?>> children = new ArrayList<>(entries.size());
            for (Entry entry : entries) {
                children.add(StoreClient.bind(
                                requireNonNull(prepared.get(entry.cql())).join(), entry.values())
                        .build());
            }
            return options.applyTo(BatchStatement.builder(type))
                    .addStatements(children)
                    .setIdempotence(idempotent)
                    .setConsistencyLevel(store.writeLevel(options.consistency()))
                    .build();
        });
    }
}
