package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.internal.model.Table;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Computed;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.RequestOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The read path of one table, for the statements that no single physical table can answer. */
public interface Queries {
    BoundQuery bind(Table table, Query query, List<Computed> computed);

    /**
     * Reads one page, whose size is the query's limit, and makes no second attempt after a change of schema.
     *
     * @param routes already confirmed for this read
     */
    CompletableFuture<Page<Row>> page(
            Table table, Query query, List<Computed> computed, RequestOptions options, Routes routes);

    /** Has a sample of the reads that went straight to one store compared between both. It does not wait. */
    void sample(Supplier<Query> query);
}
