package io.dateline.internal.engine;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Mutation;
import io.dateline.Page;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.write.WriteOrder;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table as its callers hold it. It stays the same when its legacy is retired, and the parts that serve it change. */
final class OpenTable implements RoutedTable {

    private final Keyspace keyspace;
    private final WriteOrder order;
    private final Workers workers;
    private volatile ServedTable served;

    OpenTable(Keyspace keyspace, ServedTable served, Workers workers) {
        this.keyspace = keyspace;
        this.order = new WriteOrder(workers);
        this.workers = workers;
        this.served = served;
    }

    Keyspace keyspace() {
        return keyspace;
    }

    ServedTable served() {
        return served;
    }

    void serveBy(ServedTable successor) {
        served = successor;
    }

    @Override
    public TableSpec spec() {
        return served.catalogs().table().spec();
    }

    @Override
    public Schema schema() {
        return served.catalogs().table().schema();
    }

    @Override
    public Set<Phase> phases() {
        return Set.copyOf(served.control().routes().current().phases());
    }

    @Override
    public List<Row> list(Query query) {
        return served.results().list(query);
    }

    @Override
    public CompletableFuture<List<Row>> listAsync(Query query) {
        return served.results().listAsync(query);
    }

    @Override
    public Stream<Row> stream(Query query) {
        return served.results().stream(query);
    }

    @Override
    public Page<Row> page(Query query) {
        return served.results().page(query);
    }

    @Override
    public CompletableFuture<Page<Row>> pageAsync(Query query) {
        return served.results().pageAsync(query);
    }

    @Override
    public String explain(Query query) {
        return served.results().explain(query);
    }

    @Override
    public void write(List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency) {
        Futures.checkMayBlock();
        order.awaitEarlier();
        served.catalogs().retries().run(() -> Futures.await(send(mutations, consistency, null)));
    }

    @Override
    public CompletableFuture<Void> writeAsync(
            List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency) {
        CompletableFuture<Void> result = new CompletableFuture<>();
        // The caller may reuse its list once this returns, and a second attempt reads it later.
        List<Mutation> kept = List.copyOf(mutations);
        order.begin(place -> served.catalogs().retries().runAsync(() -> send(kept, consistency, place)))
                .whenCompleteAsync(Futures.completing(result), workers.compute());
        return result;
    }

    private CompletableFuture<Void> send(
            List<? extends Mutation> mutations,
            @Nullable ConsistencyLevel consistency,
            WriteOrder.@Nullable Place place) {
        ServedTable parts = served;
        CompletableFuture<Void> written =
                parts.writers().apply(parts.catalogs().table()).write(mutations, consistency, place);
        parts.track(written);
        return written;
    }
}
