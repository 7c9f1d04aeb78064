package io.dateline.cases;

import static io.dateline.cases.Readings.ALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FailureTest {
    private final FaultProxy proxy = FaultProxy.to(SharedNodes.target());
    private final CqlSession session = proxy.newSession();
    private final Readings t = new Readings(session);

    @AfterEach
    void close() {
        proxy.restore();
        t.close();
        session.close();
        proxy.close();
    }

    @Test
    void oneFailedSliceFailsTheWholeRead() {
        RoutedTable table = t.open(Readings.monthly("2024-02-01", 2));
        table.write(List.of(t.row("2024-01-02"), t.row("2024-02-02")));

        proxy.cut();

        for (Query query : List.of(ALL, ALL.select(Field.count()), Query.all())) {
            assertThatThrownBy(() -> table.list(query))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("target", "t_2024");
            assertThatThrownBy(() -> table.listAsync(query).join()).hasCauseInstanceOf(StoreException.class);
        }
        assertThat(table.list(Readings.between("2024-01-01", "2024-02-01"))).hasSize(1);
    }

    @Test
    void cancellingAReadFreesTheStoreForTheNext() {
        Dateline.Builder oneAtATime = t.stores
                .dateline(t.now)
                .target(Store.of(t.target).withKeyspace(t.stores.target.name()).withConcurrency(1));
        RoutedTable table =
                t.stores.open(oneAtATime, Readings.monthly("2024-02-01", 50).build());
        Query february = Readings.between("2024-02-01", "2024-03-01");
        table.list(february);
        proxy.stall();
        t.target.clear();

        CompletableFuture<List<Row>> cancelled = table.listAsync(february);
        await().until(() -> reads() == 1);
        cancelled.cancel(false);
        proxy.restore();
        table.list(february);

        assertThat(reads()).isEqualTo(1 + 50);
    }

    @Test
    void closingAStreamEndsAReadThatIsWaiting() {
        RoutedTable table = t.open(Readings.monthly("2024-02-01", 2));
        table.list(ALL);
        proxy.stall();
        t.target.clear();
        Stream<Row> rows = table.stream(ALL);
        CompletableFuture<Long> waiting = CompletableFuture.supplyAsync(rows::count, task -> new Thread(task).start());
        await().until(() -> reads() > 0);

        rows.close();

        assertThatThrownBy(waiting::join).hasRootCauseInstanceOf(CancellationException.class);
    }

    private long reads() {
        return t.target.executed().stream()
                .filter(cql -> cql.contains("t_2024"))
                .count();
    }
}
