package io.dateline.spring;

import static io.dateline.Query.where;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.Order;
import io.dateline.Page;
import io.dateline.Split;
import io.dateline.spring.Fix.Place;
import io.dateline.spring.Fix.Status;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.dao.IncorrectResultSizeDataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.cassandra.core.cql.QueryOptions;
import org.springframework.data.cassandra.core.mapping.event.CassandraMappingEvent;
import org.springframework.data.cassandra.core.query.CassandraPageRequest;
import org.springframework.data.cassandra.core.query.CassandraScrollPosition;
import org.springframework.data.cassandra.repository.AllowFiltering;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.Consistency;
import org.springframework.data.cassandra.repository.Query;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Range;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Sort;
import org.springframework.data.domain.Window;
import org.springframework.data.repository.NoRepositoryBean;

/** A routed repository over two clusters, against a plain repository on one table that was given the same writes. */
class RepositoryMethodsTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final String WHERE = " FROM fix WHERE account_id = ?0 AND vehicle = ?1";

    public interface SpeedView {
        Integer getSpeed();

        @Nullable
        Place getPlace();
    }

    public interface LabelView {
        @Value("#{target.key.vehicle + ':' + target.speed}")
        String getLabel();
    }

    public record Summary(Fix.Key key, Status status) {}

    public record Extremes(int slowest, int fastest) {}

    public record ByStatus(Status status, long count, double avgSpeed) {}

    /** What plain Spring Data can do too. */
    @NoRepositoryBean
    interface Finders extends CassandraRepository<Fix, Fix.Key> {
        List<Fix> findByKeyAccountAndKeyVehicle(long account, @Nullable String vehicle);

        List<Fix> findByKeyAccountAndKeyVehicle(long account, String vehicle, Sort sort, Limit limit);

        Slice<Fix> findByKeyAccountAndKeyVehicle(long account, String vehicle, Pageable page);

        Window<Fix> findByKeyAccountAndKeyVehicle(long account, String vehicle, ScrollPosition position, Limit limit);

        <T> List<T> findByKeyAccountAndKeyVehicle(long account, String vehicle, Class<T> type);

        List<Fix> findByKeyAccountAndKeyVehicle(long account, String vehicle, QueryOptions options);

        List<Fix> findByKeyAccountAndKeyVehicleIn(long account, List<String> vehicles);

        List<Fix> findTop3ByKeyAccountAndKeyVehicleOrderByKeyAtDesc(long account, String vehicle);

        Optional<Fix> findFirstByKeyAccountAndKeyVehicle(long account, String vehicle);

        @Nullable
        Fix getByKeyAccountAndKeyVehicle(long account, String vehicle);

        Stream<Fix> readByKeyAccountAndKeyVehicle(long account, String vehicle);

        CompletableFuture<List<Fix>> queryByKeyAccountAndKeyVehicle(long account, @Nullable String vehicle);

        List<Fix> findByKeyAccountAndKeyVehicleAndKeyAtBetween(long account, String vehicle, Instant from, Instant to);

        List<Fix> findByKeyAccountAndKeyVehicleAndKeyAtBetween(long account, String vehicle, Range<Instant> range);

        long countByKeyAccountAndKeyVehicle(long account, String vehicle);

        boolean existsByKeyAccountAndKeyVehicle(long account, String vehicle);

        @AllowFiltering
        Set<Fix> findByStatusAndSpeedGreaterThan(Status status, int speed);

        @AllowFiltering
        Set<Fix> findByTagsContaining(String tag);

        @Consistency(DefaultConsistencyLevel.THREE)
        List<Fix> searchByKeyAccountAndKeyVehicle(long account, String vehicle);

        List<Fix> named(long account, String vehicle);

        @Query("select * from FIX where account_id = :account and vehicle = :vehicle and recorded_at >= :from "
                + "order by recorded_at desc limit :rows")
        List<Fix> latest(long account, String vehicle, Instant from, int rows);

        @Query("SELECT * FROM fix WHERE account_id = 1 AND vehicle IN ('a', 'b') "
                + "AND recorded_at > '2024-01-14' PER PARTITION LIMIT 2")
        List<Fix> constants();

        @Query("SELECT * FROM fix WHERE account_id = :#{#key.account} AND vehicle = :#{#key.vehicle}")
        List<Fix> beside(Fix.Key key);

        @Query("SELECT count(*)" + WHERE)
        long rows(long account, String vehicle);

        @Query(value = "SELECT count(*)" + WHERE, exists = true)
        boolean any(long account, String vehicle);

        @Query("SELECT sum(top_speed)" + WHERE)
        int total(long account, String vehicle);

        @Query("SELECT sum(top_speed)" + WHERE)
        Integer boxedTotal(long account, String vehicle);

        @Query("SELECT min(top_speed) AS slowest, max(top_speed) AS fastest" + WHERE)
        Extremes extremes(long account, String vehicle);

        @Query("SELECT status" + WHERE)
        List<String> statuses(long account, String vehicle);

        @Query("SELECT vehicle, count(*), max(top_speed) AS top FROM fix WHERE account_id = ?0 AND vehicle IN ?1 "
                + "GROUP BY account_id, vehicle")
        List<Map<String, Object>> perVehicle(long account, List<String> vehicles);

        @Query("SELECT *" + WHERE + " LIMIT 5")
        Slice<Fix> firstFive(long account, String vehicle, Pageable page);

        @Query(
                "UPDATE fix SET status = ?3, tags = {'x', 'y'} WHERE account_id = ?0 AND vehicle = ?1 AND recorded_at = ?2")
        void mark(long account, String vehicle, Instant at, Status status);

        @Query("DELETE payload" + WHERE + " AND recorded_at = ?2")
        void clearPayload(long account, String vehicle, Instant at);

        @Query("DELETE" + WHERE + " AND recorded_at > ?2 AND recorded_at <= ?3")
        void purge(long account, String vehicle, Instant after, Instant until);

        void deleteByKeyAccountAndKeyVehicle(long account, String vehicle);
    }

    interface Plain extends Finders {}

    @DateRouted(time = "key.at", account = "key.account", split = Split.MONTH, buckets = 3)
    interface Routed extends Finders, RoutedRepository<Fix, Fix.Key> {
        List<Fix> findTop2ByKeyAccountAndKeyVehicleInAndStatusNotOrderBySpeedDesc(
                long account, String[] vehicles, Status status);

        CompletableFuture<Optional<Fix>> findTopByKeyAccountAndKeyVehicle(long account, String vehicle);

        List<Fix> removeByKeyAccountAndKeyVehicleAndStatus(long account, String vehicle, Status status);

        long removeByKeyAccountAndKeyVehicle(long account, String vehicle);

        @Query("SELECT avg(top_speed)" + WHERE)
        Optional<Double> average(long account, String vehicle);

        @Query("SELECT DISTINCT account_id, vehicle FROM fix")
        List<Row> partitions();

        @Query(
                "UPDATE fix USING TTL ?1 SET status = 'PARKED' WHERE account_id = 7 AND vehicle = 'ttl' AND recorded_at = ?0")
        CompletableFuture<Void> park(Instant at, int seconds);
    }

    static class Listener {
        final List<CassandraMappingEvent<?>> events = new CopyOnWriteArrayList<>();

        @EventListener
        void on(CassandraMappingEvent<?> event) {
            events.add(event);
        }
    }

    private static TestKeyspace oracle;
    private static ConfigurableApplicationContext routedContext;
    private static ConfigurableApplicationContext plainContext;
    private static Routed routed;
    private static Plain plain;

    @BeforeAll
    static void start() {
        oracle = SharedNodes.legacy().newKeyspace();
        Fix.createTable(oracle.session());
        Fix.createTable(cassandra.legacy().session());
        plainContext = new TestApplication(Plain.class)
                .legacy(oracle)
                .with(Listener.class)
                .start();
        routedContext = new TestApplication(Routed.class)
                .legacy(cassandra.legacy())
                .target(cassandra.target())
                .with(Listener.class)
                .with("dateline.tables.fix.route.phase=target", "dateline.tables.fix.route.cutover=2024-01-15")
                .with("dateline.tables.fix.accounts.2.phase=LEGACY")
                .start();
        plain = plainContext.getBean(Plain.class);
        routed = routedContext.getBean(Routed.class);
        for (Finders repository : List.of(plain, routed)) {
            repository.saveAll(fixes(1, "a", 0));
            repository.saveAll(fixes(1, "b", 3));
            repository.saveAll(fixes(2, "a", 0));
        }
    }

    @AfterAll
    static void stop() {
        Stream.of(routedContext, plainContext).filter(Objects::nonNull).forEach(ConfigurableApplicationContext::close);
        oracle.close();
    }

    /** Eight rows, five days apart from 5 January: two before the cutover, four later in January, two in February. */
    private static List<Fix> fixes(long account, String vehicle, int extraSpeed) {
        return IntStream.rangeClosed(1, 8)
                .mapToObj(i -> new Fix(
                        new Fix.Key(account, vehicle, day(5 * i)),
                        10 * i + extraSpeed,
                        i % 2 == 0 ? Status.PARKED : Status.MOVING,
                        i % 3 == 0 ? null : Set.of("t" + i % 3),
                        i == 4 ? null : new Place("Oslo", i),
                        "{\"text\":\"" + "é".repeat(100 * i) + "\"}"))
                .toList();
    }

    private static Instant day(int ofYear) {
        return LocalDate.ofYearDay(2024, ofYear).atStartOfDay().toInstant(ZoneOffset.UTC);
    }

    private static DynamicTest same(String name, Function<Finders, Object> call) {
        return dynamicTest(name, () -> assertThat(call.apply(routed)).isEqualTo(call.apply(plain)));
    }

    @TestFactory
    Stream<DynamicTest> readsAnswerAsAPlainRepositoryDoes() {
        Fix.Key key = new Fix.Key(1, "a", day(20));
        return Stream.of(
                same("findById", r -> r.findById(key)),
                same("findById, absent", r -> r.findById(new Fix.Key(1, "a", day(21)))),
                same("existsById", r -> List.of(r.existsById(key), r.existsById(new Fix.Key(9, "a", day(20))))),
                same("findAll", r -> Set.copyOf(r.findAll())),
                same("count", r -> r.count()),
                same("partition", r -> r.findByKeyAccountAndKeyVehicle(1, "a")),
                same("account left in legacy", r -> r.findByKeyAccountAndKeyVehicle(2, "a")),
                same(
                        "sort and limit",
                        r -> r.findByKeyAccountAndKeyVehicle(
                                1, "a", Sort.by("key.at").descending(), Limit.of(7))),
                same("in", r -> r.findByKeyAccountAndKeyVehicleIn(1, List.of("b", "a", "none"))),
                same("empty in", r -> r.findByKeyAccountAndKeyVehicleIn(1, List.of())),
                same("top", r -> r.findTop3ByKeyAccountAndKeyVehicleOrderByKeyAtDesc(1, "a")),
                same("first", r -> r.findFirstByKeyAccountAndKeyVehicle(1, "a")),
                same("no single result", r -> r.getByKeyAccountAndKeyVehicle(1, "none")),
                same("stream", r -> r.readByKeyAccountAndKeyVehicle(1, "a").toList()),
                same("future", r -> r.queryByKeyAccountAndKeyVehicle(1, "a").join()),
                same("between", r -> r.findByKeyAccountAndKeyVehicleAndKeyAtBetween(1, "a", day(5), day(35))),
                same(
                        "range",
                        r -> r.findByKeyAccountAndKeyVehicleAndKeyAtBetween(1, "a", Range.rightOpen(day(5), day(35)))),
                same(
                        "countBy",
                        r -> List.of(
                                r.countByKeyAccountAndKeyVehicle(1, "a"), r.countByKeyAccountAndKeyVehicle(9, "a"))),
                same(
                        "existsBy",
                        r -> List.of(
                                r.existsByKeyAccountAndKeyVehicle(1, "a"), r.existsByKeyAccountAndKeyVehicle(9, "a"))),
                same("filter", r -> r.findByStatusAndSpeedGreaterThan(Status.PARKED, 20)),
                same("contains", r -> r.findByTagsContaining("t1")),
                same("record", r -> r.findByKeyAccountAndKeyVehicle(1, "a", Summary.class)),
                same(
                        "open interface",
                        r -> r.findByKeyAccountAndKeyVehicle(1, "a", LabelView.class).stream()
                                .map(LabelView::getLabel)
                                .toList()),
                same("slices", r -> slices(page -> r.findByKeyAccountAndKeyVehicle(1, "a", page))),
                same("slices under a LIMIT", r -> slices(page -> r.firstFive(1, "a", page))),
                same("windows", RepositoryMethodsTest::windows),
                same("named query", r -> r.named(1, "a")),
                same("named parameters", r -> r.latest(1, "a", day(10), 7)),
                same("constants", Finders::constants),
                same("expressions", r -> r.beside(key)),
                same("count(*)", r -> r.rows(1, "a")),
                same("exists", r -> List.of(r.any(1, "a"), r.any(9, "a"))),
                same("sum", r -> List.of(r.total(1, "a"), r.total(9, "a"))),
                same("boxed sum", r -> List.of(r.boxedTotal(1, "a"), r.boxedTotal(9, "a"))),
                same("groups", r -> r.perVehicle(1, List.of("a", "b"))));
    }

    private static List<List<Fix>> slices(Function<Pageable, Slice<Fix>> read) {
        return Stream.iterate(
                        read.apply(CassandraPageRequest.first(3)),
                        Objects::nonNull,
                        slice -> slice.hasNext() ? read.apply(slice.nextPageable()) : null)
                .map(Slice::getContent)
                .toList();
    }

    private static List<List<Fix>> windows(Finders repository) {
        Function<ScrollPosition, Window<Fix>> read =
                at -> repository.findByKeyAccountAndKeyVehicle(1, "a", at, Limit.of(9));
        return List.of(read.apply(CassandraScrollPosition.initial()).getContent());
    }

    @Test
    void writesLeaveWhatAPlainRepositoryWouldAndPublishTheSameEvents() {
        List<Fix> rows = fixes(5, "w", 0);
        List<Consumer<Finders>> steps = List.of(
                r -> r.insert(rows),
                r -> r.insert(new Fix(rows.get(2).key(), 1, null, null, null, null)),
                r -> r.save(new Fix(rows.get(3).key(), 2, null, null, null, null)),
                r -> r.mark(5, "w", day(25), Status.PARKED),
                r -> r.clearPayload(5, "w", day(25)),
                r -> r.deleteById(rows.get(7).key()),
                r -> r.delete(rows.get(6)),
                r -> r.deleteAll(List.of(rows.get(5))),
                r -> r.purge(5, "w", day(5), day(15)),
                r -> r.deleteAllById(List.of(rows.get(0).key())),
                r -> r.deleteByKeyAccountAndKeyVehicle(5, "w"));
        for (Consumer<Finders> step : steps) {
            assertThat(events(routedContext, () -> step.accept(routed)))
                    .isEqualTo(events(plainContext, () -> step.accept(plain)));
            assertThat(routed.findByKeyAccountAndKeyVehicle(5, "w"))
                    .isEqualTo(plain.findByKeyAccountAndKeyVehicle(5, "w"));
        }
        assertThat(events(routedContext, () -> routed.named(1, "a")))
                .isEqualTo(events(plainContext, () -> plain.named(1, "a")))
                .hasSize(4);
    }

    private static List<String> events(ApplicationContext context, Runnable work) {
        List<CassandraMappingEvent<?>> events = context.getBean(Listener.class).events;
        events.clear();
        work.run();
        return events.stream()
                .map(event -> event.getClass().getSimpleName() + " " + event.getTableName())
                .sorted()
                .toList();
    }

    @Test
    void eachRowIsInTheStoreAndTableOfItsRoute() {
        routed.save(new Fix(new Fix.Key(6, "edge", day(32).minusMillis(1)), 1, null, null, null, null));
        routed.save(new Fix(new Fix.Key(6, "edge", day(32)), 2, null, null, null, null));
        routed.save(new Fix(new Fix.Key(6, "edge", day(15).minusMillis(1)), 3, null, null, null, null));

        assertThat(speeds(cassandra.target(), "fix_2024_01", 6)).containsExactly(1);
        assertThat(speeds(cassandra.target(), "fix_2024_02", 6)).containsExactly(2);
        assertThat(speeds(cassandra.legacy(), "fix", 6)).containsExactly(3);
        assertThat(speeds(cassandra.legacy(), "fix", 2)).hasSize(8);
        assertThat(routed.removeByKeyAccountAndKeyVehicle(6, "edge")).isEqualTo(3);
    }

    private static List<Integer> speeds(TestKeyspace store, String table, long account) {
        String cql = "SELECT top_speed FROM " + table + " WHERE account_id = " + account + " ALLOW FILTERING";
        return store.session().execute(cql).map(row -> row.getInt(0)).all();
    }

    @Test
    void methodsGoBeyondWhatAPlainRepositoryCanDo() {
        assertThat(routed.findTop2ByKeyAccountAndKeyVehicleInAndStatusNotOrderBySpeedDesc(
                        1, new String[] {"a", "b"}, Status.PARKED))
                .extracting(Fix::speed)
                .containsExactly(73, 70);
        assertThat(routed.findTopByKeyAccountAndKeyVehicle(1, "a").join().map(Fix::speed))
                .contains(10);
        assertThat(routed.findTopByKeyAccountAndKeyVehicle(9, "a").join()).isEmpty();
        assertThat(routed.findAllById(List.of(
                        new Fix.Key(1, "a", day(5)), new Fix.Key(1, "b", day(40)), new Fix.Key(1, "a", day(5)))))
                .extracting(Fix::speed)
                .containsExactly(10, 83);
        assertThat(routed.average(1, "a")).contains(45.0);
        assertThat(routed.average(9, "a")).isEmpty();
        assertThat(routed.extremes(1, "b")).isEqualTo(new Extremes(13, 83));
        assertThat(routed.statuses(1, "a")).hasSize(8).startsWith("MOVING", "PARKED");
        assertThat(routed.partitions()).hasSize(3);

        routed.saveAllAsync(fixes(8, "r", 0)).join();
        assertThat(routed.removeByKeyAccountAndKeyVehicleAndStatus(8, "r", Status.PARKED))
                .extracting(Fix::speed)
                .containsExactly(20, 40, 60, 80);
        routed.deleteWhere(Condition.eq("key.account", 8), Condition.lt("speed", 70));
        assertThat(routed.removeByKeyAccountAndKeyVehicle(8, "r")).isEqualTo(1);
    }

    @Test
    void pagesByOffsetWindowPositionAndCursor() {
        assertThat(routed.findByKeyAccountAndKeyVehicle(
                        1, "a", PageRequest.of(1, 3, Sort.by("speed").descending())))
                .extracting(Fix::speed)
                .containsExactly(50, 40, 30);
        assertThat(slices(routed::findAll).stream().flatMap(List::stream))
                .containsExactlyInAnyOrderElementsOf(plain.findAll());

        Window<Fix> first = routed.findByKeyAccountAndKeyVehicle(1, "a", ScrollPosition.offset(), Limit.of(4));
        assertThat(first.hasNext()).isTrue();
        assertThat(routed.findByKeyAccountAndKeyVehicle(1, "a", first.positionAt(1), Limit.of(2)))
                .extracting(Fix::speed)
                .containsExactly(30, 40);
        assertThat(routed.findByKeyAccountAndKeyVehicle(1, "a", ScrollPosition.offset(5), Limit.of(4)))
                .extracting(Fix::speed)
                .containsExactly(70, 80);

        var newest = where(Condition.eq("account", 1), Condition.eq("vehicle", "a"))
                .orderBy(Order.desc("key.at"))
                .limit(5);
        Page<Fix> rest = routed.pageAsync(
                        newest.after(routed.page(newest).nextCursor().orElseThrow()))
                .join();
        assertThat(rest.items()).extracting(Fix::speed).containsExactly(30, 20, 10);
        assertThat(rest.nextCursor()).isEmpty();
    }

    @Test
    void queryObjectsUsePropertyNamesAndValues() {
        var vehicle = where(Condition.eq("key.account", 1), Condition.eq("key.vehicle", "a"));

        assertThat(routed.find(
                        vehicle.and(Condition.eq("status", Status.PARKED)).select("speed"), Integer.class))
                .containsExactly(20, 40, 60, 80);
        assertThat(routed.find(
                        vehicle.select("speed").orderBy(Order.desc("speed")).limit(1)))
                .extracting(Fix::speed, Fix::status)
                .containsExactly(tuple(80, null));
        assertThat(routed.find(vehicle.select(Field.count(), Field.avg("speed")).groupBy("status"), ByStatus.class))
                .containsExactly(new ByStatus(Status.MOVING, 4, 40), new ByStatus(Status.PARKED, 4, 50));
        assertThat(routed.aggregate(vehicle.select(Field.count())
                        .groupBy(Field.window("key.at", ChronoUnit.MONTHS))
                        .having(Condition.lt("count", 3))))
                .extracting(row -> row.getInstant("window"), row -> row.getLong("count"))
                .containsExactly(tuple(day(32), 2L));
        assertThat(routed.countWhere(Condition.eq("status", Status.MOVING))).isEqualTo(12);
        assertThat(routed.findAsync(vehicle).join()).isEqualTo(fixes(1, "a", 0));
        try (Stream<Fix> stream = routed.stream(vehicle)) {
            assertThat(stream.limit(2)).extracting(Fix::speed).containsExactly(10, 20);
        }
        assertThat(routed.explain(vehicle)).contains("fix_2024_01", "fix_2024_02");
    }

    @Test
    void projectionsFetchOnlyTheirColumns() {
        events(
                routedContext,
                () -> assertThat(routed.findByKeyAccountAndKeyVehicle(1, "a", SpeedView.class))
                        .extracting(SpeedView::getSpeed, SpeedView::getPlace)
                        .contains(tuple(10, new Place("Oslo", 1)), tuple(40, null)));

        Row row = (Row) routedContext.getBean(Listener.class).events.get(0).getSource();
        assertThat(row.getColumnDefinitions())
                .extracting(column -> column.getName().asInternal())
                .containsExactlyInAnyOrder("top_speed", "place");
    }

    @Test
    void writesCarryTheirTtl() {
        routed.save(new Fix(new Fix.Key(7, "ttl", day(35)), 1, null, null, null, null), Duration.ofHours(1));
        routed.park(day(35), 600).join();

        Row ttl = cassandra
                .target()
                .session()
                .execute("SELECT ttl(top_speed), ttl(status) FROM fix_2024_02 WHERE account_id = 7 ALLOW FILTERING")
                .one();
        routed.deleteByKeyAccountAndKeyVehicle(7, "ttl");
        assertThat(ttl.getInt(0)).isBetween(3000, 3600);
        assertThat(ttl.getInt(1)).isBetween(1, 600);
    }

    @Test
    void errorsAreSpringDatasOwn() {
        QueryOptions three =
                QueryOptions.builder().consistencyLevel(ConsistencyLevel.THREE).build();
        Throwable expected = catchThrowable(() -> plain.searchByKeyAccountAndKeyVehicle(2, "a"));
        assertThatThrownBy(() -> routed.searchByKeyAccountAndKeyVehicle(2, "a"))
                .hasSameClassAs(expected)
                .hasMessageContaining("legacy");
        assertThatThrownBy(() -> routed.findByKeyAccountAndKeyVehicle(2, "a", three))
                .hasSameClassAs(expected);
        var unavailable =
                where(Condition.eq("account", 2), Condition.eq("vehicle", "a")).consistency(ConsistencyLevel.THREE);
        assertThatThrownBy(() -> routed.stream(unavailable).forEach(fix -> {})).hasSameClassAs(expected);
        assertThatThrownBy(() -> routed.findAsync(unavailable).join()).cause().hasSameClassAs(expected);

        assertThatThrownBy(() -> routed.getByKeyAccountAndKeyVehicle(1, "a"))
                .isInstanceOf(IncorrectResultSizeDataAccessException.class);
        assertThatThrownBy(() -> routed.findAll(PageRequest.of(0, 1, Sort.by("speed; DROP TABLE fix"))))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("Fix has no property");
        assertThatThrownBy(() -> routed.findAll(CassandraPageRequest.of(PageRequest.of(1, 1), ByteBuffer.allocate(20))))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("paging state");
        assertThatThrownBy(() -> routed.findByKeyAccountAndKeyVehicle(1, null))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("vehicle");
        assertThatThrownBy(() -> routed.delete(new Fix(null, 1, null, null, null, null)))
                .isInstanceOf(InvalidDataAccessApiUsageException.class);
        assertThat(routed.queryByKeyAccountAndKeyVehicle(1, null)).isCompletedExceptionally();
    }
}
