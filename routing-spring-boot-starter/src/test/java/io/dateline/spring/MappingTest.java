package io.dateline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.github.luben.zstd.ZstdOutputStream;
import io.dateline.Dateline;
import io.dateline.Split;
import io.dateline.testkit.CassandraExtension;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.SmartApplicationListener;
import org.springframework.core.convert.converter.Converter;
import org.springframework.dao.DataRetrievalFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.AccessType;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.LastModifiedDate;
import org.springframework.data.annotation.Transient;
import org.springframework.data.cassandra.config.EnableCassandraAuditing;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.convert.CassandraCustomConversions;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.BasicMapId;
import org.springframework.data.cassandra.core.mapping.CassandraType;
import org.springframework.data.cassandra.core.mapping.Column;
import org.springframework.data.cassandra.core.mapping.Element;
import org.springframework.data.cassandra.core.mapping.Embedded;
import org.springframework.data.cassandra.core.mapping.MapId;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.core.mapping.Tuple;
import org.springframework.data.cassandra.core.mapping.event.AfterSaveEvent;
import org.springframework.data.cassandra.core.mapping.event.BeforeSaveEvent;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.convert.PropertyValueConverter;
import org.springframework.data.convert.ReadingConverter;
import org.springframework.data.convert.ValueConversionContext;
import org.springframework.data.convert.ValueConverter;
import org.springframework.data.convert.WritingConverter;
import org.springframework.data.domain.DomainEvents;
import org.springframework.data.repository.Repository;

/** Entities of every kind, and the agreement of mapping by index with Spring's converter. */
class MappingTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    public record Money(long cents) {}

    public record Engine(String model, Integer power) {}

    @Tuple
    public record Point(@Element(0) int x, @Element(1) String y) {}

    @Table("wide")
    public static class Wide {
        @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
        String owner;

        @PrimaryKeyColumn(ordinal = 1)
        int serial;

        LocalDateTime local;
        Date legacyDate;
        LocalTime time;
        BigDecimal amount;
        ByteBuffer bytes;
        boolean flag;
        Fix.Status status;

        @CassandraType(type = CassandraType.Name.INT)
        Fix.Status ordinal;

        Money price;
        List<Money> history;
        Set<Fix.Status> seen;
        Map<String, Fix.Place> places;
        Point point;

        @Embedded.Nullable(prefix = "engine_")
        Engine engine;

        @ValueConverter(Reversing.class)
        String secret;

        @Transient
        String scratch;

        @AccessType(AccessType.Type.PROPERTY)
        private String label;

        public String getLabel() {
            return label == null ? null : label.toUpperCase(Locale.ROOT);
        }

        public void setLabel(String label) {
            this.label = label;
        }
    }

    @Table("wide")
    public static class Watched extends Wide {}

    public record Telemetry(URI source, OffsetDateTime at, Optional<String> note, List<Integer> samples) {}

    @Table("report")
    public record Report(
            @Id String id,
            @CompressedJson Telemetry telemetry,
            @CompressedJson @Column("byName") Map<String, Telemetry> byName,
            @CompressedJson String raw,
            @CompressedJson Money price,
            @LastModifiedDate Instant modified) {}

    public record TelemetryOnly(Telemetry telemetry) {}

    /** Its expression keeps it with Spring's converter. */
    @Table("report")
    public static class Shouted {
        @Id
        final String id;

        @CompressedJson
        String telemetry;

        @CompressedJson
        @Column("byName")
        String byName;

        @CompressedJson
        String price;

        @CompressedJson
        final String raw;

        Shouted(String id, @Value("#root.raw.toUpperCase()") String raw) {
            this.id = id;
            this.raw = raw;
        }
    }

    @Table("tick")
    public record InstantTick(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String id,

            @PrimaryKeyColumn(ordinal = 1) Instant at) {}

    @Table("tick")
    public record LocalTick(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String id,

            @PrimaryKeyColumn(ordinal = 1) LocalDateTime at) {}

    @Table("tick")
    public record DateTick(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String id,

            @PrimaryKeyColumn(ordinal = 1) Date at) {}

    @Table("daily")
    public record DayTick(
            @PrimaryKeyColumn(ordinal = 0, type = PrimaryKeyType.PARTITIONED)
            String id,

            @PrimaryKeyColumn(ordinal = 1) LocalDate at) {
        @DomainEvents
        List<String> events() {
            return List.of("saved " + id);
        }
    }

    @DateRouted
    interface Wides extends CassandraRepository<Wide, MapId> {}

    @DateRouted
    interface Reports extends CassandraRepository<Report, String> {
        TelemetryOnly readById(String id);

        @org.springframework.data.cassandra.repository.Query("UPDATE report SET telemetry = :telemetry WHERE id = :id")
        void replace(String id, Telemetry telemetry);
    }

    @DateRouted
    interface Shouts extends Repository<Shouted, String> {
        Optional<Shouted> findById(String id);
    }

    @DateRouted(time = "at", split = Split.MONTH)
    interface InstantTicks extends CassandraRepository<InstantTick, MapId> {}

    @DateRouted(time = "at", split = Split.MONTH)
    interface LocalTicks extends CassandraRepository<LocalTick, MapId> {}

    @DateRouted(time = "at", split = Split.MONTH)
    interface DateTicks extends CassandraRepository<DateTick, MapId> {}

    @DateRouted(time = "at", split = Split.MONTH)
    interface DayTicks extends RoutedRepository<DayTick, MapId> {}

    public static class Reversing implements PropertyValueConverter<String, String, ValueConversionContext<?>> {
        @Override
        public String read(String value, ValueConversionContext<?> context) {
            return new StringBuilder(value).reverse().toString();
        }

        @Override
        public String write(String value, ValueConversionContext<?> context) {
            return read(value, context);
        }
    }

    @WritingConverter
    static class MoneyToText implements Converter<Money, String> {
        @Override
        public String convert(Money money) {
            return money.cents() + " cents";
        }
    }

    @ReadingConverter
    static class TextToMoney implements Converter<String, Money> {
        @Override
        public Money convert(String text) {
            return new Money(Long.parseLong(text.replace(" cents", "")));
        }
    }

    @EnableCassandraAuditing
    static class Conversions {
        @Bean
        CassandraCustomConversions conversions() {
            return CassandraCustomConversions.create(
                    all -> all.registerConverters(new MoneyToText(), new TextToMoney()));
        }
    }

    private static final Telemetry TELEMETRY = new Telemetry(
            URI.create("urn:unit:7"),
            OffsetDateTime.parse("2024-02-01T10:00+05:30"),
            Optional.of("ok"),
            Collections.nCopies(500, 7));

    private static ConfigurableApplicationContext context;

    @BeforeAll
    static void start() {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TYPE place (city text, zip int)");
        legacy.execute("""
                CREATE TABLE wide (owner text, serial int, local timestamp, legacydate timestamp, time time, amount decimal,
                    bytes blob, flag boolean, status text, ordinal int, price text, history list<text>, seen set<text>,
                    places map<text, frozen<place>>, point tuple<int, text>, engine_model text, engine_power int,
                    secret text, label text, PRIMARY KEY (owner, serial))""");
        legacy.execute(
                "CREATE TABLE report (id text PRIMARY KEY, telemetry text, \"byName\" text, raw text, price text, modified timestamp)");
        legacy.execute("CREATE TABLE tick (id text, at timestamp, PRIMARY KEY (id, at))");
        legacy.execute("CREATE TABLE daily (id text, at date, PRIMARY KEY (id, at))");
        context = new TestApplication(
                        Wides.class,
                        Reports.class,
                        Shouts.class,
                        InstantTicks.class,
                        LocalTicks.class,
                        DateTicks.class,
                        DayTicks.class)
                .legacy(cassandra.legacy())
                .with(Conversions.class)
                .with("dateline.tables.report.route.phase=READ_TARGET")
                .with("dateline.tables.tick.route.phase=TARGET", "dateline.tables.tick.route.cutover=2024-02-01")
                .with("dateline.tables.daily.route.phase=TARGET", "dateline.tables.daily.route.cutover=2024-02-01")
                .start();
    }

    @AfterAll
    static void stop() {
        if (context != null) {
            context.close();
        }
    }

    private static Wide wide(String owner, int serial) {
        Random random = new Random(serial);
        Wide wide = new Wide();
        wide.owner = owner;
        wide.serial = serial;
        wide.flag = random.nextBoolean();
        wide.local = maybe(random, LocalDateTime.of(2024, 2, 29, 10, 0).plusMinutes(serial));
        wide.legacyDate = maybe(random, Date.from(Instant.ofEpochMilli(random.nextInt())));
        wide.time = maybe(random, LocalTime.ofSecondOfDay(serial));
        wide.amount = maybe(random, BigDecimal.valueOf(random.nextLong(), 3));
        wide.bytes = maybe(random, ByteBuffer.wrap(new byte[] {1, (byte) serial}));
        wide.status = maybe(random, Fix.Status.PARKED);
        wide.ordinal = maybe(random, Fix.Status.PARKED);
        wide.price = maybe(random, new Money(serial));
        wide.history = maybe(random, Collections.nCopies(random.nextInt(3), new Money(serial)));
        wide.seen = maybe(random, Set.of(Fix.Status.MOVING));
        wide.places = maybe(random, Map.of("home", new Fix.Place("Oslo", serial)));
        wide.point = maybe(random, new Point(serial, "y"));
        wide.engine = maybe(random, new Engine(maybe(random, "V8"), maybe(random, serial)));
        wide.secret = maybe(random, "abc");
        wide.setLabel(maybe(random, "by its getter"));
        wide.scratch = "never stored";
        return wide;
    }

    private static <T> T maybe(Random random, T value) {
        return random.nextInt(4) == 0 ? null : value;
    }

    @Test
    void mappingByIndexAgreesWithSpringsConverter() {
        Wides wides = context.getBean(Wides.class);
        CassandraTemplate template = context.getBean(CassandraTemplate.class);
        for (int serial = 0; serial < 40; serial++) {
            wides.save(wide("routed", serial));
            template.insert(wide("spring", serial));

            assertThat(stored("routed", serial)).isEqualTo(stored("spring", serial));
            MapId id = BasicMapId.id("owner", "spring").with("serial", serial);
            assertThat(wides.findById(id).orElseThrow())
                    .usingRecursiveComparison()
                    .withEqualsForType(ByteBuffer::equals, ByteBuffer.class)
                    .isEqualTo(template.selectOneById(id, Wide.class));
        }
    }

    private static String stored(String owner, int serial) {
        return cassandra
                .legacy()
                .session()
                .execute("SELECT JSON * FROM wide WHERE owner = ? AND serial = ?", owner, serial)
                .one()
                .getString(0)
                .replace(owner, "");
    }

    @Test
    void everySavePublishesDomainEventsOnce() {
        List<String> events = new CopyOnWriteArrayList<>();
        context.addApplicationListener(event -> {
            if (event instanceof PayloadApplicationEvent<?> published) {
                events.add(published.getPayload().toString());
            }
        });
        DayTicks ticks = context.getBean(DayTicks.class);
        LocalDate day = LocalDate.of(2024, 1, 1);

        ticks.save(new DayTick("plainly", day));
        ticks.save(new DayTick("with a TTL", day), Duration.ofHours(1));
        ticks.saveAllAsync(List.of(new DayTick("later", day))).join();

        assertThat(events).containsExactly("saved plainly", "saved with a TTL", "saved later");
    }

    @Test
    void aListenerHearsEachOfItsOwnEntitiesInABulkSaveWithThatOnesColumns() {
        List<String> heard = new ArrayList<>();
        SmartApplicationListener listener = new SmartApplicationListener() {
            @Override
            public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
                return type == BeforeSaveEvent.class || type == AfterSaveEvent.class;
            }

            @Override
            public boolean supportsSourceType(Class<?> type) {
                return type == Watched.class;
            }

            @Override
            public void onApplicationEvent(ApplicationEvent event) {
                heard.add(
                        event instanceof BeforeSaveEvent<?> before
                                        && before.getStatement() instanceof SimpleStatement insert
                                ? "secret " + insert.getQuery().contains("secret") + ", "
                                        + insert.getPositionalValues().contains("cba")
                                : "saved " + ((Wide) event.getSource()).serial);
            }
        };
        context.addApplicationListener(listener);
        List<Wide> all = List.of(new Wide(), new Watched(), new Wide(), new Watched());
        for (int serial = 0; serial < all.size(); serial++) {
            all.get(serial).owner = "bulk";
            all.get(serial).serial = serial;
        }
        all.get(1).secret = "abc";
        Wides wides = context.getBean(Wides.class);

        wides.insert(all);
        wides.saveAll(all);

        assertThat(heard)
                .containsExactly(
                        "secret true, true",
                        "secret false, false",
                        "saved 1",
                        "saved 3",
                        "secret true, true",
                        "secret true, false",
                        "saved 1",
                        "saved 3");
    }

    @Test
    void anIdNeverBecomesAScan() {
        Wides wides = context.getBean(Wides.class);
        for (MapId id : List.of(
                BasicMapId.id(),
                BasicMapId.id("serial", 1),
                BasicMapId.id("owner", "x").with("flag", true))) {
            assertThatThrownBy(() -> wides.deleteById(id)).isInstanceOf(InvalidDataAccessApiUsageException.class);
        }
    }

    @Test
    void everyTimeTypeFindsItsMonth() {
        LocalDateTime local = LocalDateTime.of(2024, 2, 29, 10, 0);
        Instant instant = local.toInstant(ZoneOffset.UTC);
        context.getBean(InstantTicks.class).save(new InstantTick("instant", instant));
        context.getBean(LocalTicks.class).save(new LocalTick("local", local));
        context.getBean(DateTicks.class).save(new DateTick("date", Date.from(instant)));
        context.getBean(DayTicks.class).save(new DayTick("day", local.toLocalDate()));

        assertThat(texts("SELECT id FROM tick_2024_02")).containsExactlyInAnyOrder("instant", "local", "date");
        assertThat(texts("SELECT id FROM daily_2024_02")).containsExactly("day");
        assertThat(context.getBean(LocalTicks.class)
                        .findById(BasicMapId.id("id", "local").with("at", local)))
                .contains(new LocalTick("local", local));
        assertThat(context.getBean(Dateline.class).tables()).hasSize(4);

        context.getBean(InstantTicks.class).deleteAll();
        assertThat(context.getBean(DateTicks.class).count()).isZero();
    }

    @Test
    void documentsAreTextInLegacyAndCompressedInTheTarget() {
        Reports reports = context.getBean(Reports.class);
        Report saved = reports.save(new Report("a", TELEMETRY, Map.of("k", TELEMETRY), "not json", new Money(5), null));

        assertThat(saved.modified()).as("audited").isNotNull();
        assertThat(reports.findById("a").orElseThrow())
                .usingRecursiveComparison()
                .ignoringFields("modified")
                .isEqualTo(saved);
        assertThat(reports.readById("a")).isEqualTo(new TelemetryOnly(TELEMETRY));
        assertThat(context.getBean(Shouts.class).findById("a").orElseThrow().raw)
                .isEqualTo("NOT JSON");
        Row legacy = cassandra
                .legacy()
                .session()
                .execute("SELECT * FROM report WHERE id = 'a'")
                .one();
        assertThat(legacy.getString("telemetry"))
                .startsWith(
                        "{\"source\":\"urn:unit:7\",\"at\":\"2024-02-01T10:00:00+05:30\",\"note\":\"ok\",\"samples\":[7,");
        assertThat(legacy.getString("raw")).isEqualTo("not json");
        assertThat(legacy.getString("price")).isEqualTo("5 cents");
        Row target = cassandra
                .legacy()
                .session()
                .execute("SELECT * FROM report_v2 WHERE id = 'a'")
                .one();
        assertThat(target.getByteBuffer("telemetry").remaining()).isLessThan(200);

        Telemetry other = new Telemetry(null, null, Optional.empty(), List.of());
        reports.replace("a", other);
        assertThat(reports.readById("a").telemetry()).isEqualTo(other);
    }

    @Test
    void aStreamedFrameIsReadAndADamagedValueIsAnErrorThatNamesItsRow() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZstdOutputStream zstd = new ZstdOutputStream(bytes)) {
            zstd.write("{\"n\":1}".getBytes(UTF_8));
        }
        CqlSession session = cassandra.legacy().session();
        String insert = "INSERT INTO report_v2 (id, raw) VALUES (?, ?)";
        session.execute(insert, "whole", ByteBuffer.wrap(bytes.toByteArray()));
        session.execute(insert, "cut", ByteBuffer.wrap(bytes.toByteArray(), 0, bytes.size() - 3));
        session.execute(
                "INSERT INTO report_v2 (id, telemetry) VALUES ('garbled', textAsBlob('{\"samples\": private}'))");
        Reports reports = context.getBean(Reports.class);

        assertThat(reports.findById("whole").orElseThrow().raw()).isEqualTo("{\"n\":1}");
        assertThatThrownBy(() -> reports.findById("cut"))
                .isInstanceOf(DataRetrievalFailureException.class)
                .hasMessageContainingAll("report", "cut", "raw");
        assertThatThrownBy(() -> reports.findById("garbled"))
                .isInstanceOf(DataRetrievalFailureException.class)
                .hasMessageContainingAll("report", "garbled", "telemetry")
                .hasMessageNotContaining("private");
    }

    private static List<String> texts(String cql) {
        return cassandra
                .legacy()
                .session()
                .execute(cql)
                .map(row -> row.getString(0))
                .all();
    }
}
