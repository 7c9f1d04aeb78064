package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.LegacySource;
import io.dateline.Order;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.StoreHealth;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.migration.ShadowReport;
import io.dateline.migration.ShadowReport.Outcome;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.CassandraExtension;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.stereotype.Component;

/** A catalogue whose writer is a relational database, and whose readers move to Cassandra and back. */
class RelationalLegacyTest {
    private static final Duration WAIT = Duration.ofSeconds(30);
    private static final int SHOPS = 30;
    private static final Query EVERY_SHOP =
            Query.where(Condition.in("shop", IntStream.range(0, SHOPS).boxed().toList()));

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    // region catalogue
    @Table
    record Product(
            @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED)
            int shop,

            @PrimaryKeyColumn String sku,
            BigDecimal price,
            @CompressedJson Details details) {}

    record Details(String brand, List<Variant> variants) {}

    record Variant(String colour, int stock) {}

    @DateRouted(account = "shop")
    interface Products extends RoutedRepository<Product, MapId> {
        List<Product> findByShop(int shop);
    }

    @Component
    record Catalogue(JdbcClient jdbc) implements LegacySource<Product> {
        private static final String PRODUCTS = """
                SELECT p.shop, p.sku, p.price, b.name,
                       ARRAY_AGG(c.name ORDER BY c.name) FILTER (WHERE c.name IS NOT NULL),
                       ARRAY_AGG(v.stock ORDER BY c.name) FILTER (WHERE c.name IS NOT NULL)
                FROM product p JOIN brand b ON b.id = p.brand
                LEFT JOIN variant v ON v.product = p.id LEFT JOIN colour c ON c.id = v.colour
                %s GROUP BY p.shop, p.sku, p.price, b.name""";

        @Override
        public List<Product> find(List<Row> partitions, Instant from, Instant to) {
            return jdbc.sql(PRODUCTS.formatted("WHERE p.shop IN (:shops)"))
                    .param(
                            "shops",
                            partitions.stream().map(key -> key.getInt("shop")).toList())
                    .query(RelationalLegacyTest::product)
                    .list();
        }

        @Override
        public Stream<Product> all() {
            return jdbc.sql(PRODUCTS.formatted("")).query(RelationalLegacyTest::product).stream();
        }
    }
    // endregion

    @Import(Catalogue.class)
    static class Beans {
        @Bean(destroyMethod = "shutdown")
        EmbeddedDatabase database() {
            return new EmbeddedDatabaseBuilder()
                    .generateUniqueName(true)
                    .setType(EmbeddedDatabaseType.H2)
                    .build();
        }

        @Bean
        JdbcClient jdbc(EmbeddedDatabase database) {
            return JdbcClient.create(database);
        }

        @Bean
        DatelineCustomizer quickly() {
            return new DatelineCustomizer() {
                @Override
                public void customize(Dateline.Builder dateline) {
                    dateline.migration(MigrationSettings.DEFAULT
                            .withPoll(Duration.ofMillis(100))
                            .withDeadlineAndGrace(Duration.ofMillis(1900), Duration.ofSeconds(2)));
                    dateline.shadowReads(
                            ShadowSettings.DEFAULT.withSamplePercent(100).withRecheck(Duration.ofMillis(100)));
                }
            };
        }
    }

    private ConfigurableApplicationContext context;
    private Products products;
    private Dateline dateline;
    private JdbcClient jdbc;

    @BeforeEach
    void start() {
        context = new TestApplication(Products.class)
                .legacy(cassandra.target())
                .with(Beans.class)
                .start();
        products = context.getBean(Products.class);
        dateline = context.getBean(Dateline.class);
        jdbc = context.getBean(JdbcClient.class);
        sql("""
                CREATE TABLE brand (id int PRIMARY KEY, name varchar);
                CREATE TABLE colour (id int PRIMARY KEY, name varchar);
                CREATE TABLE product (id int PRIMARY KEY, shop int, sku varchar, price numeric(9, 2), brand int);
                CREATE TABLE variant (product int REFERENCES product ON DELETE CASCADE, colour int, stock int);
                INSERT INTO brand VALUES (0, 'Acme'), (1, 'Bolt');
                INSERT INTO colour SELECT x, 'colour ' || x FROM SYSTEM_RANGE(0, 7);
                INSERT INTO product SELECT x, MOD(x, 30), 'sku-' || x, x + 0.5, MOD(x, 2) FROM SYSTEM_RANGE(0, 1199);
                INSERT INTO variant SELECT p.id, c.id, p.id + c.id FROM product p, colour c WHERE c.id < MOD(p.id, 8)""");
    }

    @AfterEach
    void stop() {
        context.close();
    }

    @Test
    void readsMoveOverAndBackWhileTheDatabaseStaysTheWriter() {
        List<Object> answers = answers();
        assertThat(products.findByShop(1).get(0))
                .isEqualTo(new Product(
                        1, "sku-1", new BigDecimal("1.50"), new Details("Bolt", List.of(new Variant("colour 0", 1)))));

        // region dial
        Migration migration = dateline.migration("product");
        migration.move(Move.to(Phase.SHADOW_READ, Scope.all()), WAIT);
        dateline.sync("product").backfill(Scope.all()).await();
        dateline.sync("product").verify(Scope.all()).await();
        migration.move(Move.to(Phase.READ_TARGET, Scope.percent(50)), WAIT);
        // endregion
        assertThat(products.explain(EVERY_SHOP)).contains("legacy supplied.product", "target ");
        assertThat(answers()).isEqualTo(answers);

        migration.move(Move.to(Phase.READ_TARGET, Scope.all()), WAIT);
        sql("""
                DELETE FROM product WHERE id = 7;
                DELETE FROM variant WHERE product = 9;
                UPDATE product SET price = NULL WHERE id = 11;
                INSERT INTO product VALUES (5000, 3, 'new', 1, 0)""");
        assertThat(answers()).as("the target, until it is loaded").isEqualTo(answers);
        assertThat(dateline.sync("product").verify(Scope.all()).await().counts().unresolved())
                .isEqualTo(4);

        // region nightly
        SyncReport load = dateline.sync("product").repair(Scope.all()).await();
        // endregion
        assertThat(load.verdict()).isEqualTo(Verdict.CLEAN);
        assertThat(List.of(
                        load.counts().inserted(),
                        load.counts().updated(),
                        load.counts().deleted()))
                .containsExactly(1L, 2L, 1L);
        List<Object> loaded = answers();
        assertThat(loaded).isNotEqualTo(answers);

        migration.move(Move.rollback(Phase.SHADOW_READ, Scope.all()), WAIT);
        assertThat(products.explain(EVERY_SHOP)).doesNotContain("target ");
        assertThat(answers()).isEqualTo(loaded);
    }

    @Test
    void shadowReadsFindWhatTheLastLoadLacks() {
        Migration migration = dateline.migration("product");
        migration.move(Move.to(Phase.SHADOW_READ, Scope.all()), WAIT);
        dateline.sync("product").backfill(Scope.all()).await();
        sql("UPDATE product SET price = 987.65 WHERE id = 2");

        await().atMost(WAIT).until(() -> {
            products.findByShop(1);
            products.findByShop(2);
            ShadowReport report = migration.shadowReads();
            return report.count(Outcome.MATCHED) > 0 && report.count(Outcome.MISMATCHED) > 0;
        });

        assertThat(migration.shadowReads().mismatches()).singleElement().satisfies(mismatch -> {
            assertThat(mismatch.key()).contains("sku-2");
            assertThat(mismatch.columns()).containsExactly("price");
            assertThat(mismatch.toString()).doesNotContain("987.65");
        });
        assertThat(dateline.health())
                .containsExactly(
                        new StoreHealth("legacy", StoreHealth.Need.UNUSED, null, null),
                        new StoreHealth("target", StoreHealth.Need.OPTIONAL, null, null));
    }

    @Test
    void writesAreRefusedUntilTargetAndNoSyncThenUndoesThem() {
        Product product = new Product(1, "own", BigDecimal.ONE, new Details("Acme", List.of()));
        Migration migration = dateline.migration("product");
        for (Phase phase : List.of(Phase.DUAL_WRITE, Phase.READ_TARGET)) {
            migration.move(Move.to(phase, Scope.all()).forced(), WAIT);
            assertThatThrownBy(() -> products.save(product)).hasMessageContainingAll(phase.name(), "until TARGET");
            assertThatThrownBy(products::deleteAll).hasMessageContaining("until TARGET");
        }

        migration.move(Move.to(Phase.TARGET, Scope.all()).forced(), WAIT);
        products.save(product);
        migration.move(Move.rollback(Phase.READ_TARGET, Scope.all()), WAIT);

        assertThat(dateline.sync("product").repair(Scope.all()).await().problems())
                .singleElement()
                .asString()
                .contains("would undo");
        assertThatThrownBy(() -> dateline.sync("product").reverse(Scope.all()))
                .hasMessageContaining("cannot be written to");
        assertThat(products.findByShop(1)).containsExactly(product);
    }

    @Test
    void aFaultyDatabaseFailsReadsAndLeavesALoadIncomplete() {
        dateline.migration("product").move(Move.to(Phase.DUAL_WRITE, Scope.all()), WAIT);
        sql("INSERT INTO product VALUES (5000, 1, 'sku-1', 9, 0)");
        assertThatThrownBy(() -> products.findByShop(1))
                .hasMessageContainingAll("supplied legacy", "sku='sku-1'", "twice");

        assertThat(products.page(Query.all().limit(5)).items()).hasSize(5);
        try (Stream<Product> some = products.stream(Query.all())) {
            assertThat(some.findFirst()).isPresent();
        }
        await().until(() -> jdbc.sql("SELECT count(*) FROM information_schema.sessions")
                        .query(Integer.class)
                        .single()
                == 1);

        sql("DROP TABLE variant");
        assertThatThrownBy(products::count).hasMessageContaining("supplied legacy");
        assertThat(dateline.sync("product").backfill(Scope.all()).await().verdict())
                .isEqualTo(Verdict.INCOMPLETE);
    }

    private List<Object> answers() {
        return List.of(
                products.find(EVERY_SHOP),
                products.find(Query.all().orderBy(Order.desc("price")).limit(7)),
                products.find(EVERY_SHOP.orderBy(Order.desc("sku")).limit(7)),
                products
                        .aggregate(Query.all()
                                .select(Field.count(), Field.sum("price"))
                                .groupBy("shop"))
                        .stream()
                        .map(Row::getFormattedContents)
                        .toList());
    }

    private void sql(String statements) {
        jdbc.sql(statements).update();
    }

    private static Product product(ResultSet row, int number) throws SQLException {
        List<Variant> variants = new ArrayList<>();
        Object[] colours = row.getArray(5) == null
                ? new Object[0]
                : (Object[]) row.getArray(5).getArray();
        for (int i = 0; i < colours.length; i++) {
            variants.add(new Variant(
                    (String) colours[i], (Integer) ((Object[]) row.getArray(6).getArray())[i]));
        }
        return new Product(
                row.getInt(1), row.getString(2), row.getBigDecimal(3), new Details(row.getString(4), variants));
    }
}
