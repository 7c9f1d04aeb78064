package io.dateline.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.StrictStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;

/**
 * The first promise: over random keys, layouts and routes, every answer is that of one plain table which was given the
 * same writes. {@code -Ddateline.oracle.salt=N} explores other tables.
 */
@PropertyDefaults(
        shrinking = ShrinkingMode.OFF,
        edgeCases = EdgeCasesMode.NONE,
        afterFailure = AfterFailureMode.RANDOM_SEED)
class OneTableTest {

    @Property(tries = 6, seed = "1")
    void onCassandra(@ForAll Random seeds) {
        check(seeds, session -> session);
    }

    @Property(tries = 5, seed = "5")
    @Tag("slow")
    void onCassandraOverMoreTables(@ForAll Random seeds) {
        check(seeds, session -> session);
    }

    @Property(tries = 3, seed = "2")
    @Tag("slow")
    void onScylla(@ForAll Random seeds) {
        check(seeds, session -> StrictStore.scylla(session).partitionWriteRate(100));
    }

    @Property(tries = 4, seed = "3")
    @Tag("slow")
    void onKeyspaces(@ForAll Random seeds) {
        check(seeds, session -> StrictStore.keyspaces(session).partitionWriteRate(100));
    }

    /** The plain table is itself the supplied legacy, and half of the accounts are read from the target. */
    @Property(tries = 6, seed = "4")
    void withASuppliedLegacy(@ForAll Random seeds) {
        Dice dice = dice(seeds);
        RandomTable table = new RandomTable(dice);
        try (Stores stores = new Stores()) {
            PlainTable plain = new PlainTable(SharedNodes.legacy().session(), stores.inLegacy("plain"));
            stores.onLegacy(table.createTable(plain.name()));
            RandomRequests requests = new RandomRequests(dice, table);
            Stream.generate(requests::write).limit(100).forEach(plain::apply);
            Dateline.Builder builder = stores.dateline(RandomTable.START.plus(table.span))
                    .migration(MigrationSettings.DEFAULT.withPoll(Duration.ofMillis(50)));
            Schema schema = stores.open(
                            Dateline.builder().legacy(Store.of(stores.legacy.session())),
                            TableSpec.builder("plain").build())
                    .schema();
            TableSpec.Builder spec = TableSpec.builder("t")
                    .zone(table.zone)
                    .target(table.spec.target())
                    .schema(schema)
                    .ahead(Duration.ZERO)
                    .legacy(plain.asSource(table), row -> row);
            table.time().ifPresent(time -> spec.time(time.name()));
            Optional.ofNullable(table.spec.timeUnit()).ifPresent(spec::timeUnit);

            try (Dateline dateline = builder.build()) {
                RoutedTable routed = dateline.open(spec.account("account").build());
                Instant cutover = RandomTable.START.plus(table.span.dividedBy(3));
                Scope half = table.time().isPresent() ? Scope.percent(50).from(cutover) : Scope.percent(50);
                dateline.migration("t").move(Move.to(Phase.READ_TARGET, half).forced(), Duration.ofSeconds(30));
                assertThat(dateline.sync("t").backfill(half).await().problems()).isEmpty();

                Comparisons comparisons = new Comparisons(dice, table, routed, plain);
                for (int i = 0; i < 20; i++) {
                    comparisons.checkOne();
                }
            }
        }
    }

    private static Dice dice(Random seeds) {
        return new Dice(seeds.nextLong() + Long.getLong("dateline.oracle.salt", 0));
    }

    private static void check(Random seeds, UnaryOperator<CqlSession> dialect) {
        Dice dice = dice(seeds);
        RandomTable table = new RandomTable(dice);
        try (Stores stores = new Stores()) {
            PlainTable plain = new PlainTable(SharedNodes.legacy().session(), stores.inLegacy("plain"));
            stores.onLegacy(table.createTable(plain.name()));
            boolean plainLegacy = table.spec.legacy().equals(Layout.PLAIN);
            for (String name :
                    plainLegacy ? List.of("t") : List.of("old_12_2023", "old_1_2024", "old_2_2024", "old_3_2024")) {
                stores.onLegacy(table.createTable(stores.inLegacy(name)));
            }
            CqlSession target = dialect.apply(Stores.smallPages(SharedNodes.target()));
            Instant now = RandomTable.START.plus(
                    table.span.multipliedBy(dice.of(1, 2)).dividedBy(2));
            Function<Instant, RoutedTable> open = calendar ->
                    stores.open(stores.dateline(Stores.smallPages(SharedNodes.legacy()), target, calendar), table.spec);
            // Then the first round's later rows are dated beyond the last table, and the second round reaches them.
            boolean early = table.spec.target().split() != Split.NONE && dice.chance(0.6);
            RoutedTable routed = open.apply(
                    early
                            ? RandomTable.START.minus(
                                    table.span.multipliedBy(dice.of(2, 3)).dividedBy(3))
                            : now);

            RandomRequests requests = new RandomRequests(dice, table);
            for (int round = 0; round < 2; round++) {
                routed = early && round == 1 ? open.apply(now) : routed;
                Comparisons comparisons = new Comparisons(dice, table, routed, plain);
                for (int size : List.of(70, 1, 1, 1, 1, 10)) {
                    List<Mutation> writes =
                            Stream.generate(requests::write).limit(size).toList();
                    routed.write(writes);
                    writes.forEach(plain::apply);
                }
                if (plainLegacy) {
                    plantStaleRows(requests, new PlainTable(plain.session(), stores.inLegacy("t")));
                }
                for (int i = 0; i < 12; i++) {
                    comparisons.checkOne();
                }
                deleteByFilter(requests, routed, plain);
                comparisons.checkScan(Query.all());
            }
            routed.write(Mutation.delete());
            assertThat(routed.list(Query.all())).isEmpty();
            if (target instanceof StrictStore strict) {
                assertThat(strict.refusals()).isZero();
            }
        }
    }

    /** Legacy keeps its old rows once they are served by the target, and they must never show. */
    private static void plantStaleRows(RandomRequests requests, PlainTable legacy) {
        Stream.generate(requests::row)
                .limit(15)
                .filter(row -> requests.table().phaseOf(row).isAtLeast(Phase.READ_TARGET))
                .forEach(row -> legacy.apply(Mutation.insert(row)));
    }

    private static void deleteByFilter(RandomRequests requests, RoutedTable routed, PlainTable plain) {
        Condition foggy = Condition.eq("label", "fog");
        routed.write(Mutation.delete(foggy));
        for (Map<String, Object> row : plain.select(Query.where(foggy))) {
            plain.apply(new Mutation.Delete(requests.table().key().stream()
                    .map(column -> Condition.eq(column.name(), row.get(column.name())))
                    .toList()));
        }
    }
}
