package io.dateline.internal.engine;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Mutation;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.model.Table;
import io.dateline.internal.write.WriteOrder;
import io.dateline.internal.write.Writer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that is being served. */
record OpenTable(Catalogs catalogs, Results results, Function<Table, Writer> writers, WriteOrder order, Workers workers)
        implements RoutedTable {

    @Override
    public TableSpec spec() {
        return catalogs.table().spec();
    }

    @Override
    public Schema schema() {
        return catalogs.table().schema();
    }

    @Override
    public List<Row> list(Query query) {
        return results.list(query);
    }

    @Override
    public CompletableFuture<List<Row>> listAsync(Query query) {
        return results.listAsync(query);
    }

    @Override
    public Stream<Row> stream(Query query) {
        return results.stream(query);
    }

    @Override
    public Page<Row> page(Query query) {
        return results.page(query);
    }

    @Override
    public CompletableFuture<Page<Row>> pageAsync(Query query) {
        return results.pageAsync(query);
    }

    @Override
    public String explain(Query query) {
        return results.explain(query);
    }

    @Override
    public void write(List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency) {
        Futures.checkMayBlock();
        order.awaitEarlier();
        catalogs.retries().run(() -> Futures.await(send(mutations, consistency, null)));
    }

    @Override
    public CompletableFuture<Void> writeAsync(
            List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency) {
        CompletableFuture<Void> result = new CompletableFuture<>();
        // The caller may reuse its list once this returns, and a second attempt reads it later.
        List<Mutation> kept = List.copyOf(mutations);
        order.begin(place -> catalogs.retries().runAsync(() -> send(kept, consistency, place)))
                .whenCompleteAsync(Futures.completing(result), workers.compute());
        return result;
    }

    private CompletableFuture<Void> send(
            List<? extends Mutation> mutations,
            @Nullable ConsistencyLevel consistency,
            WriteOrder.@Nullable Place place) {
        return writers.apply(catalogs.table()).write(mutations, consistency, place);
    }
}
