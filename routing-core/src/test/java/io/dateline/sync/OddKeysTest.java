package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Layout;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Legacy rows with stray dates, or with key values of no bytes, migrate whole. */
@Tag("slow")
class OddKeysTest {
    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @ParameterizedTest
    @CsvSource({"NONE, NONE, ASC", "MONTH, DAY, DESC"})
    void theyMigrateFromTheBeginning(Split split, Layout.Slot slot, String order) {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TABLE odd (account int, zone uuid, at timestamp, seq decimal, n int, seen timestamp,"
                + " PRIMARY KEY ((account, zone), at, seq)) WITH CLUSTERING ORDER BY (at " + order + ", seq ASC)");
        String zone = "00000000-0000-4000-8000-000000000000";
        int rows = 0;
        for (String partition : List.of("1, " + zone, "blobAsInt(0x), blobAsUuid(0x)")) {
            for (String at :
                    List.of("''", "0", "'2023-12-05Z'", "'2024-02-01Z'", "'2099-01-01Z'", "9223372036854775807")) {
                for (String seq : List.of("1", "blobAsDecimal(0x)")) {
                    legacy.execute(
                            "INSERT INTO odd (account, zone, at, seq, n, seen) VALUES (%s, %s, %s, %d, '') USING TIMESTAMP 1000"
                                    .formatted(partition, at, seq, rows++));
                }
            }
        }
        try (Dateline dateline = Fleet.dateline(Fleet.QUICK)
                .legacy(Store.of(legacy))
                .target(Store.of(cassandra.target().session()))
                .build()) {
            RoutedTable table = dateline.open(TableSpec.builder("odd")
                    .time("at")
                    .account("account")
                    .target(Layout.of(split).withBuckets(2).withSlot(slot))
                    .build());
            Sync sync = dateline.sync("odd").with(Fleet.OPTIONS);
            Scope whole = Scope.all().from(Route.BEGINNING);

            PreflightReport preflight = sync.preflight(whole).await();
            assertThat(preflight.problems()).isEmpty();
            assertThat(preflight.outsideTables().rows()).isEqualTo(split == Split.NONE ? 0 : 16);
            assertThat(preflight.tablesToCreate()).isEqualTo(split == Split.NONE ? 1 : 5);
            MigrateReport report = sync.migrate(whole).await();

            assertThat(report.complete()).as(report.toString()).isTrue();
            List<Integer> inOrder = legacy.execute("SELECT n FROM odd WHERE account = 1 AND zone = " + zone)
                    .map(row -> row.getInt(0))
                    .all();
            legacy.execute("TRUNCATE odd");
            Query one = Query.where(Condition.eq("account", 1), Condition.eq("zone", UUID.fromString(zone)));
            assertThat(oneByOne(table, one)).isEqualTo(inOrder);
            assertThat(oneByOne(table, Query.all())).hasSize(rows).doesNotHaveDuplicates();
            for (String column : List.of("at", "seen")) {
                Field day = Field.window(column, ChronoUnit.DAYS);
                assertThat(table.list(one.select(day, Field.count()).groupBy(day)))
                        .filteredOn(group -> group.isNull(0))
                        .extracting(group -> group.getLong(1))
                        .containsExactly(column.equals("at") ? 2L : 12L);
            }
        }
    }

    private static List<Integer> oneByOne(RoutedTable table, Query query) {
        List<Integer> found = new ArrayList<>();
        for (io.dateline.Page<Row> page = table.page(query.limit(1));
                ;
                page = table.page(query.limit(1).after(page.nextCursor().orElseThrow()))) {
            page.items().forEach(row -> found.add(row.getInt("n")));
            if (page.nextCursor().isEmpty()) {
                return found;
            }
        }
    }
}
