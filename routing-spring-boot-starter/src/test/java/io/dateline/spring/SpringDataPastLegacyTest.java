package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.dateline.Dateline;
import io.dateline.Split;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.TestKeyspace;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.data.cassandra.autoconfigure.DataCassandraReactiveAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan.Filter;
import org.springframework.context.annotation.FilterType;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.data.cassandra.CassandraManagedTypes;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.CassandraType;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.Query;
import org.springframework.data.cassandra.repository.ReactiveCassandraRepository;
import org.springframework.data.cassandra.repository.config.EnableReactiveCassandraRepositories;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What is left to Spring Data, on a target with months and buckets. Shop 1 is in TARGET, and shop 2 in READ_TARGET. */
class SpringDataPastLegacyTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final Instant JANUARY = Instant.parse("2024-01-20T00:00:00Z");
    private static final Instant FEBRUARY = Instant.parse("2024-02-05T00:00:00Z");

    @Table("sale")
    public record Sale(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            int shop,

            @PrimaryKeyColumn(ordinal = 1) Instant at,
            String item,
            @Version Long version) {
        Sale with(String other) {
            return new Sale(shop, at, other, version);
        }
    }

    @Table("stock")
    public record Stock(@Id String item, int pieces) {}

    public record Line(String item, URI page, Instant at) {}

    @Table("basket")
    public record Basket(
            @Id String id,
            @CompressedJson(versioned = false) Line first,
            @CompressedJson List<Line> lines,
            @CompressedJson Map<String, Integer> counts,

            @CompressedJson @CassandraType(type = CassandraType.Name.TEXT)
            List<String> tags,

            @CompressedJson(versioned = false) Split kind,
            @CompressedJson JsonNode extra,
            @Version Long version) {}

    /** It has no repository. */
    @Table("basket")
    public record Linked(
            @Id String id,
            @CompressedJson(versioned = false) Link first) {}

    public record Link(URI page) {}

    @DateRouted
    interface Baskets extends CassandraRepository<Basket, String> {
        List<Basket> findByIdIgnoreCase(String id);
    }

    @DateRouted(time = "at", account = "shop", split = Split.MONTH, buckets = 3)
    interface Sales extends RoutedRepository<Sale, MapId> {
        List<Sale> findByShop(int shop);

        @Query("UPDATE sale SET item = ?3 WHERE shop = ?0 AND at = ?1 IF item = ?2")
        boolean swap(int shop, Instant at, String expected, String next);

        @Query("INSERT INTO sale (shop, at, item, version) VALUES (?0, ?1, ?2, 0)")
        void add(int shop, Instant at, String item);

        List<Sale> findByItem(String item);
    }

    @DateRouted(time = "at", account = "shop", split = Split.MONTH, buckets = 3)
    interface ReactiveSales extends ReactiveCassandraRepository<Sale, MapId> {
        Flux<Sale> findByShopOrderByAtDesc(int shop);

        Mono<Long> countByShop(int shop);
    }

    @DateRouted
    interface Stocks extends CassandraRepository<Stock, String> {}

    @EnableReactiveCassandraRepositories(
            considerNestedRepositories = true,
            includeFilters = @Filter(type = FilterType.CUSTOM, classes = TestApplication.Named.class))
    @ImportAutoConfiguration(DataCassandraReactiveAutoConfiguration.class)
    static class MoreRepositories {
        @Bean
        CassandraManagedTypes scannedEntities() {
            return CassandraManagedTypes.from(Linked.class);
        }

        @Bean
        Stocks stocks(CassandraTemplate template) {
            return new CassandraRepositoryFactory(template).getRepository(Stocks.class);
        }
    }

    private static ConfigurableApplicationContext context;
    private static Sales sales;

    @BeforeAll
    static void start() {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TABLE sale (shop int, at timestamp, item text, version bigint, PRIMARY KEY (shop, at))");
        legacy.execute("CREATE TABLE stock (item text PRIMARY KEY, pieces int)");
        legacy.execute(
                "CREATE TABLE basket (id text PRIMARY KEY, first text, lines text, counts text, tags text, kind text, extra text, version bigint)");
        context = new TestApplication(Sales.class, ReactiveSales.class, Baskets.class)
                .with("dateline.tables.basket.route.phase=READ_TARGET")
                .legacy(cassandra.legacy())
                .target(cassandra.target())
                .with(MoreRepositories.class)
                .with("dateline.tables.sale.acknowledge=Sales.findByItem")
                .with("dateline.tables.sale.route.phase=TARGET", "dateline.tables.sale.route.cutover=2024-01-01")
                .with(
                        "dateline.tables.sale.accounts.2.phase=READ_TARGET",
                        "dateline.tables.sale.accounts.2.cutover=2024-01-01")
                .with("dateline.tables.stock.route.phase=DUAL_WRITE")
                .start();
        sales = context.getBean(Sales.class);
    }

    @AfterAll
    static void stop() {
        if (context != null) {
            context.close();
        }
    }

    /** It works past LEGACY, and leaves nothing behind that would hold a move. */
    @AfterEach
    void deleteAll() {
        sales.deleteAll();

        assertThat(sales.count()).isZero();
        assertStored(1);
        assertStored(2);
        assertThat(context.getBean(Dateline.class).migration("sale").unroutable())
                .noneMatch(statement -> statement.cql().contains("TRUNCATE"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aVersionLocksOptimistically(int shop) {
        Sale first = sales.insert(new Sale(shop, JANUARY, "tea", null));
        Sale second = sales.save(first.with("coffee"));
        Sale third = sales.save(second.with("milk"), Duration.ofHours(1));

        assertThat(List.of(first, second, third)).extracting(Sale::version).containsExactly(0L, 1L, 2L);
        for (Runnable stale : List.<Runnable>of(
                () -> sales.save(first),
                () -> sales.save(second, Duration.ofHours(1)),
                () -> sales.insert(new Sale(shop, JANUARY, "again", null)),
                () -> sales.deleteAll(List.of(second)))) {
            assertThatThrownBy(stale::run).isInstanceOf(OptimisticLockingFailureException.class);
        }
        assertThat(sales.saveAllAsync(List.of(first))).isCompletedExceptionally();
        assertThat(sales.findByShop(shop)).containsExactly(third);
        assertStored(shop, "milk 2");

        sales.deleteAll(List.of(third));
        assertStored(shop);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aReactiveRepositoryIsRouted(int shop) {
        ReactiveSales reactive = context.getBean(ReactiveSales.class);
        Sale early = reactive.save(new Sale(shop, JANUARY, "tea", null)).block();
        Sale late = reactive.save(new Sale(shop, FEBRUARY, "rice", null)).block();
        Sale changed = reactive.save(late.with("beans")).block();

        assertThatThrownBy(() -> reactive.save(late).block()).isInstanceOf(OptimisticLockingFailureException.class);
        assertThat(reactive.findByShopOrderByAtDesc(shop).collectList().block()).containsExactly(changed, early);
        assertThat(reactive.countByShop(shop).block()).isEqualTo(2);
        assertThat(sales.findByShop(shop)).containsExactly(early, changed);
        assertStored(shop, "tea 0", "beans 1");

        reactive.delete(early).block();
        assertStored(shop, "beans 1");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void singleMethodsAreRoutedOrRefused(int shop) {
        sales.add(shop, FEBRUARY, "tea");

        assertThat(sales.swap(shop, FEBRUARY, "rice", "beans")).isFalse();
        assertThat(sales.swap(shop, FEBRUARY, "tea", "milk")).isTrue();
        assertStored(shop, "milk 0");
        assertThatThrownBy(() -> sales.findByItem("milk")).isInstanceOf(InvalidDataAccessApiUsageException.class);
    }

    @Test
    void springDataMapsDocumentsThatHaveNoVersions() {
        Baskets baskets = context.getBean(Baskets.class);
        CassandraTemplate template = context.getBean(CassandraTemplate.class);
        Line line = new Line("tea", URI.create("shop:tea"), JANUARY);
        Function<String, Basket> basket = id -> new Basket(
                id,
                line,
                List.of(line),
                Map.of("tea", 2),
                List.of("a,b", "c"),
                Split.DAY,
                JsonNodeFactory.instance.objectNode().put("gift", true),
                null);

        Basket saved = baskets.save(baskets.save(basket.apply("saved")));
        template.batchOps().insert(basket.apply("batch")).execute();
        Basket empty = template.insert(new Basket("empty", null, null, null, null, null, null, null));

        assertThat(saved.version()).isEqualTo(1);
        assertThat(baskets.findAll()).containsExactlyInAnyOrder(saved, basket.apply("batch"), empty);
        assertThat(template.select("SELECT * FROM basket", Basket.class))
                .containsExactlyInAnyOrder(saved, basket.apply("batch"), empty);
        assertThat(template.selectOneById("saved", Linked.class)).isEqualTo(new Linked("saved", new Link(line.page())));
        assertThat(baskets.findByIdIgnoreCase("saved")).containsExactly(saved);
        assertThat(cassandra
                        .legacy()
                        .session()
                        .execute("SELECT tags FROM basket WHERE id = 'batch'")
                        .one()
                        .getString(0))
                .isEqualTo("[\"a,b\",\"c\"]");
        assertThat(cassandra.target().session().execute("SELECT * FROM basket")).hasSize(3);
    }

    @Test
    void aRepositoryMadeByHandIsRouted() {
        context.getBean(Stocks.class).save(new Stock("tea", 3));

        for (TestKeyspace store : List.of(cassandra.legacy(), cassandra.target())) {
            await().untilAsserted(() -> assertThat(
                            store.session().execute("SELECT pieces FROM stock").map(row -> row.getInt(0)))
                    .containsExactly(3));
        }
    }

    /** The target has the shop's rows, and so has legacy if they are in READ_TARGET. */
    private static void assertStored(int shop, String... rows) {
        assertThat(stored(cassandra.target(), shop, "sale_2024_01", "sale_2024_02"))
                .containsExactly(rows);
        assertThat(stored(cassandra.legacy(), shop, "sale")).isEqualTo(shop == 2 ? List.of(rows) : List.of());
    }

    private static List<String> stored(TestKeyspace store, int shop, String... tables) {
        return Stream.of(tables)
                .flatMap(table -> store.session().execute("SELECT shop, item, version FROM " + table).all().stream())
                .filter(row -> row.getInt(0) == shop)
                .map(row -> row.getString(1) + " " + row.getLong(2))
                .toList();
    }
}
