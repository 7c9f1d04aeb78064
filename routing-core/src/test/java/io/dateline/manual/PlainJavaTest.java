package io.dateline.manual;

import static io.dateline.Condition.eq;
import static io.dateline.Condition.ge;
import static io.dateline.Condition.gt;
import static io.dateline.Condition.in;
import static io.dateline.Condition.lt;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Page;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.testkit.CassandraExtension;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The examples of the manual's pages on plain Java and on queries. */
class PlainJavaTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static Instant yesterday;
    private static Dateline instance;
    private static RoutedTable positions;

    @BeforeAll
    static void open() {
        CqlSession legacySession = cassandra.legacy().session();
        CqlSession targetSession = cassandra.target().session();
        Instant cutover = Instant.now().truncatedTo(ChronoUnit.DAYS);
        yesterday = cutover.minus(1, ChronoUnit.DAYS);
        legacySession.execute(
                "CREATE TABLE position (account bigint, at timestamp, vehicle text, speed int, payload text,"
                        + " PRIMARY KEY (account, at))");
        // region open
        Dateline dateline = Dateline.builder()
                .legacy(Store.of(legacySession))
                .target(Store.of(targetSession))
                .build();

        positions = dateline.open(TableSpec.builder("position")
                .time("at")
                .account("account")
                .target(Layout.of(Split.MONTH).withBuckets(10))
                .compressed("payload")
                .route(Route.of(Phase.TARGET, cutover))
                .build());
        // endregion
        instance = dateline;
        positions.write(IntStream.range(0, 48)
                .mapToObj(hour -> Mutation.insert(Map.of(
                        "account",
                        42,
                        "at",
                        yesterday.plus(hour, ChronoUnit.HOURS),
                        "vehicle",
                        "van-" + hour % 2,
                        "speed",
                        hour)))
                .toList());
    }

    @AfterAll
    static void close() {
        instance.close();
    }

    @Test
    void writes() {
        Instant now = Instant.now();
        // region write
        positions.write(List.of(
                Mutation.insert(Map.of("account", 7, "at", now, "speed", 50)).withTtl(Duration.ofDays(90)),
                Mutation.update(Map.of("vehicle", "van-1"), eq("account", 7), eq("at", now)),
                Mutation.delete(eq("account", 7), lt("at", now))));
        // endregion

        assertThat(positions.list(Query.where(eq("account", 7))))
                .extracting(Row::getFormattedContents)
                .singleElement()
                .asString()
                .contains("speed:50", "vehicle:'van-1'");
    }

    @Test
    void rows() {
        // region rows
        List<Row> fastest = positions.list(Query.where(in("account", List.of(41, 42)), ge("at", yesterday))
                .select("at", "speed")
                .orderBy(Order.desc("speed"))
                .limit(3));
        // endregion

        assertThat(fastest).extracting(row -> row.getInt("speed")).containsExactly(47, 46, 45);
    }

    @Test
    void aggregates() {
        // region aggregate
        List<Row> busyDays = positions.list(Query.where(eq("account", 42))
                .select(Field.count(), Field.avg("speed").as("mean"))
                .groupBy(Field.column("vehicle"), Field.window("at", ChronoUnit.DAYS))
                .having(gt("count", 10))
                .orderBy(Order.desc("mean")));
        // endregion

        assertThat(busyDays)
                .extracting(row -> row.getBigDecimal("mean").intValue())
                .containsExactly(36, 35, 12, 11);
    }

    @Test
    void pages() {
        // region page
        Query newest = Query.where(eq("account", 42)).orderBy(Order.desc("at")).limit(30);
        Page<Row> first = positions.page(newest);
        Page<Row> second = positions.page(newest.after(first.nextCursor().orElseThrow()));
        // endregion

        assertThat(second.items()).hasSize(18);
    }
}
