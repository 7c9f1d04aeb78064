package io.dateline.spring.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.ConfigurationException;
import io.dateline.Dialect;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.model.TableConfig;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.SyncOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

class SettingsTest {

    private static final RoutedEntity.Shape ANNOTATED =
            new RoutedEntity.Shape(Optional.empty(), Optional.empty(), Split.MONTH, 4, List.of());

    private static Settings settings(String yaml) {
        return settings(yaml, Map.of());
    }

    private static Settings settings(String yaml, Map<String, Object> variables) {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment.getPropertySources().addLast(new SystemEnvironmentPropertySource("systemEnvironment", variables));
        ByteArrayResource file = new ByteArrayResource(yaml.getBytes(UTF_8)) {
            @Override
            public String getFilename() {
                return "application.yml";
            }
        };
        try {
            new YamlPropertySourceLoader().load("file", file).forEach(environment.getPropertySources()::addLast);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ConfigurationPropertySources.attach(environment);
        return new Settings(environment, null);
    }

    private static TableSpec spec(Settings settings) {
        return Settings.spec(
                        new TableName(null, "fleet_fix"),
                        settings.tables().isEmpty()
                                ? Settings.NO_SETTINGS
                                : settings.tables().get(0).settings(),
                        ANNOTATED)
                .build();
    }

    private static TableSpec table(String yaml) {
        return spec(settings("dateline.tables.fleet_fix: " + yaml));
    }

    @Test
    void defaultsAreCoresOwn() {
        Settings settings = settings("dateline: {tables: {fleet_fix: }, target: }");
        Store store = Store.connecting(() -> null);

        assertThat(spec(settings))
                .isEqualTo(TableSpec.builder("fleet_fix")
                        .target(Layout.of(Split.MONTH).withBuckets(4))
                        .build());
        assertThat(settings.limits()).isEqualTo(Limits.DEFAULT);
        assertThat(settings.migration()).isEqualTo(MigrationSettings.DEFAULT);
        assertThat(settings.shadowReads()).isEqualTo(ShadowSettings.DEFAULT);
        assertThat(settings.sync()).isEqualTo(SyncOptions.DEFAULT);
        assertThat(settings.properties().legacy().concurrency()).isEqualTo(store.concurrency());
        assertThat(settings.properties().target().activeTimeout()).isEqualTo(store.activeTimeout());
        assertThat(settings.properties().legacy().maxInPartitions()).isEqualTo(store.maxInPartitions());
        assertThat(settings.properties().target().maxInProduct()).isEqualTo(store.maxInProduct());
        assertThat(settings.describesTarget()).isFalse();
    }

    @Test
    void aTableWithOnlyEmptySettingsIsRouted() {
        Settings settings = settings(
                "dateline.tables: {a: {route: }, b: {buckets: }, c: {}, d: {target: {options: }}}",
                Map.of("DATELINE_TABLES_E", ""));

        assertThat(settings.tables()).extracting(TableEntry::key).containsExactly("a", "b", "c", "d", "e");
    }

    @Test
    void everyPropertyIsRead() {
        Settings settings = settings("""
                dateline:
                  legacy: {dialect: scylladb, consistency: local-one, concurrency: 8}
                  target:
                    contact-points: [a.invalid, b.invalid]
                    keyspaceName: fleet
                    request: {consistency: quorum, timeout: 5s}
                  limits: {max-partitions: 1, max-sort-rows: 2, max-groups: 3, max-decompressed-bytes: 4KB, max-tables: 5}
                  tables:
                    fleet_fix:
                      zone: Europe/Berlin
                      route: {phase: read-target, cutover: beginning}
                      confirm: " abc "
                      time-unit: seconds
                      legacy: {split: year, pattern: "old_{yyyy}"}
                      target:
                        buckets: 9
                        slot: day
                        pattern: "fix_{M}_{yyyy}"
                        options: {GC-grace_seconds: 3600, compaction: {class: LeveledCompactionStrategy}}
                      create-tables: false
                      ahead: 90
                      retention: 18m
                      acknowledge: by_driver, , Custom
                      legacy-retired: true
                """);

        assertThat(spec(settings))
                .isEqualTo(TableSpec.builder("fleet_fix")
                        .zone(ZoneId.of("Europe/Berlin"))
                        .route(Route.of(Phase.READ_TARGET, Route.BEGINNING))
                        .confirm("abc")
                        .timeUnit(TimeUnit.SECONDS)
                        .legacy(Layout.of(Split.YEAR).withPattern("old_{yyyy}"))
                        .target(new Layout(Split.MONTH, 9, "fix_{M}_{yyyy}", Layout.Slot.DAY))
                        .targetOption("GC-grace_seconds", "3600")
                        .targetOption("compaction.class", "LeveledCompactionStrategy")
                        .createTables(false)
                        .ahead(Duration.ofDays(90))
                        .retention(Period.ofMonths(18))
                        .acknowledge("by_driver")
                        .acknowledge("Custom")
                        .legacyRetired(true)
                        .build());
        assertThat(settings.limits()).isEqualTo(new Limits(1, 2, 3, 4096, 5));
        assertThat(settings.properties().legacy().dialect()).isEqualTo(Dialect.SCYLLADB);
        assertThat(settings.targetConsistency()).isEqualTo(ConsistencyLevel.QUORUM);
        assertThat(settings.targetKeyspace()).isEqualTo("fleet");
        assertThat(settings.targetConnection())
                .extracting("contactPoints")
                .isEqualTo(List.of("a.invalid", "b.invalid"));
    }

    @ParameterizedTest
    @CsvSource(quoteCharacter = '`', textBlock = """
            2026-03-01,                  2026-02-28T23:00:00Z
            '2026-03-01',                2026-02-28T23:00:00Z
            2026-03-01 06:00:00,         2026-03-01T05:00:00Z
            2026-03-01T06:00:00,         2026-03-01T05:00:00Z
            2026-03-01T06:00:00Z,        2026-03-01T06:00:00Z
            "2026-03-01T06:00:00-02:00", 2026-03-01T08:00:00Z
            """)
    void cutoversAreReadInTheTablesZoneQuotedOrNot(String cutover, Instant expected) {
        TableSpec spec = table("{zone: Europe/Berlin, route: {phase: Target, cutover: " + cutover + "}}");

        assertThat(TableConfig.of(spec).fixedRoutes().route()).isEqualTo(Route.of(Phase.TARGET, expected));
    }

    @Test
    void theMigrationsSettingsReachCoreAndBareNumbersAreInTheUnitsOfTheirDefaults() {
        Settings settings = settings("""
                dateline:
                  control: {poll: 2, write-deadline: 3, grace: 4, mirror-wait: 5, startup-wait: 6, upkeep: 7m,
                    verification-age: 18}
                  journal: {max-entries: 8, max-age: 9}
                  shadow: {concurrency: 10, recheck: 11, timeout: 12}
                  sync: {rows-per-second: 13, yielding: no, parallelism: 14, splits: 15, examples: 16, follow-interval: 17}
                """, Map.of("DATELINE_SHADOW_SAMPLEPERCENT", "0.5"));

        assertThat(settings.migration())
                .isEqualTo(new MigrationSettings(
                        Duration.ofSeconds(2),
                        Duration.ofSeconds(3),
                        Duration.ofSeconds(4),
                        Duration.ofMillis(5),
                        Duration.ofSeconds(6),
                        Duration.ofMinutes(7),
                        8,
                        Duration.ofHours(9),
                        Duration.ofHours(18)));
        assertThat(settings.shadowReads())
                .isEqualTo(new ShadowSettings(0.5, 10, Duration.ofSeconds(11), Duration.ofSeconds(12)));
        assertThat(settings.sync()).isEqualTo(new SyncOptions(13, false, 14, 15, 16, Duration.ofSeconds(17)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tables.fleet_fix.zone                   | utc                  | UTC
            tables.fleet_fix.zone                   | +10:00               | '"+10:00"'
            tables.fleet_fix.zone                   | america/new york     | America/New_York
            tables.fleet_fix.time-unit              | ms                   | milliseconds
            tables.fleet_fix.split                  | Yearly               | year
            tables.fleet_fix.target.slot            | daily                | day
            tables.fleet_fix.buckets                | 010                  | 10
            tables.fleet_fix.buckets                | 8\u00a0              | 8
            tables.fleet_fix.time                   | at\u00a0             | at
            tables.fleet_fix.ahead                  | 3m                   | 93
            tables.fleet_fix.ahead                  | 2 weeks              | 14d
            tables.fleet_fix.retention              | 1 year 6 Months      | 1y6m
            tables.fleet_fix.route.phase            | read target          | READ_TARGET
            tables.fleet_fix                        | {route.phase: target, confirm: 012345} | {route.phase: target, confirm: "012345"}
            tables.fleet_fix.route                  | {phase: target, cutover: 20261201} | {phase: target, cutover: 1 Dec 2026}
            shadow.sample-percent                   | 2.5 %                | 2.5
            sync.rows-per-second                    | 10,000               | 10000
            sync.splits                             | 1_024                | 1024
            sync.follow-interval                    | 5 min                | 300
            limits.max-decompressed-bytes           | 16 mb                | 16MB
            """)
    void aValueAsPeopleTypeItMeansTheSameAsAPlainOne(String property, String typed, String plain) {
        assertThat(meaning(property, typed))
                .isEqualTo(meaning(property, plain))
                .isNotEqualTo(meaning("all-tables", "false"));
    }

    private static List<Object> meaning(String property, String value) {
        Settings settings = settings("dateline." + property + ": " + value);
        return List.of(spec(settings), settings.shadowReads(), settings.sync(), settings.limits());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tables.fleet_fix.buckets      | 2.5
            tables.fleet_fix.route.phase  | 3
            tables.fleet_fix.split        | 1
            tables.fleet_fix.retention    | 30 minutes
            tables.fleet_fix.ahead        | 1.5
            sync.rows-per-second          | 10.000
            sync.parallelism              | 1,5
            shadow.sample-percent         | 0,5
            control.grace                 | 1 month
            """)
    void aValueThatCouldBeMisreadIsRefused(String property, String typed) {
        assertThatThrownBy(() -> meaning(property, typed))
                .isInstanceOfSatisfying(
                        BindException.class,
                        refusal -> assertThat(refusal.getProperty().getValue()).hasToString(typed));
    }

    @Test
    void aPasswordStaysAsWritten() {
        assertThat(Stream.of("0123", "1_000", "' a '")
                        .map(password -> settings(
                                        "dateline.target: {contact-points: a.invalid, password: " + password + "}")
                                .targetConnection()))
                .extracting("password")
                .containsExactly("0123", "1_000", " a ");
    }

    @Test
    void accountKeysStayAsWritten() {
        List<String> accounts = List.of(
                "42",
                "042",
                "-7",
                "1.10",
                "1_000",
                "NO",
                "New York",
                "acme.com",
                "a-b",
                "ab",
                "AB",
                "a_b",
                "Zürich",
                "x@y/z");
        String entries = accounts.stream()
                .map(account -> "    " + account + ": {phase: target}\n")
                .collect(joining());

        TableSpec spec =
                table("\n  route: {phase: legacy}\n  accounts:\n" + entries + "    '[in.brackets]': {phase: target}");

        assertThat(TableConfig.of(spec).fixedRoutes().accounts().keySet())
                .containsAll(accounts)
                .contains("in.brackets")
                .hasSize(accounts.size() + 1);
    }

    @Test
    void aTableNeedsNoSettingsAndMayNameItsKeyspace() {
        Settings settings = settings("""
                dateline:
                  keyspaces: {Archive: {target: '"NewArchive"'}}
                  tables:
                    a:
                    b: {}
                    '[archive.c]': {zone: UTC}
                    '[archive.d]':
                    e: {keyspace: ' Archive ', name: '"Exact"'}
                """, Map.of("DATELINE_ALLTABLES", "true", "DATELINE_EXCEPT_TABLES", "x, y"));

        assertThat(settings.tables())
                .extracting(entry -> new TableName(entry.keyspace(), entry.name()).toString())
                .containsExactlyInAnyOrder("a", "b", "archive.c", "archive.d", "archive.Exact");
        assertThat(settings.targetKeyspaces()).isEqualTo(Map.of("archive", "NewArchive"));
        assertThat(settings.properties().allTables()).isTrue();
        assertThat(settings.exceptTables()).containsExactly("x", "y");
    }

    @Test
    void anotherProgramsSystemPropertyIsIgnored() {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment
                .getPropertySources()
                .addLast(new org.springframework.core.env.MapPropertySource(
                        "systemProperties", Map.of("dateline.version", "1", "dateline.limits.max-tables", "7")));

        assertThat(new Settings(environment, null).limits().maxTables()).isEqualTo(7);
    }

    @Test
    void variablesOverrideTheFile() {
        Settings settings = settings(
                "dateline.tables.fleet_fix: {route: {phase: legacy}, accounts: {42: {phase: legacy}}}",
                Map.of(
                        "DATELINE_TABLES_FLEETFIX_ROUTE_PHASE", "dual_write",
                        "DATELINE_TABLES_FLEETFIX_ACCOUNTS_42_PHASE", "target",
                        "DATELINE_TARGET_CONTACT_POINTS", "a.invalid",
                        "DATELINE_HOME", "not a property"));

        assertThat(settings.tables()).extracting(TableEntry::key).containsExactly("fleet_fix");
        assertThat(TableConfig.of(spec(settings)).fixedRoutes())
                .isEqualTo(new TableConfig.FixedRoutes(
                        Route.of(Phase.DUAL_WRITE), Map.of("42", Route.of(Phase.TARGET)), null));
        assertThat(settings.hasTargetCluster()).isTrue();
        assertThatThrownBy(() -> settings("", Map.of("DATELINE_TABLES_T_ACCOUNTS_ACME_PHASE", "target")))
                .hasMessageContaining("cannot say the case");
        assertThatThrownBy(() -> settings("", Map.of("DATELINE_LIMITS_MAXROWS", "1")))
                .hasMessageContaining("no property dateline.limits.maxrows");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            dateline.tables: [a, b]                                          | each table is a key
            dateline.tables: a, b                                            | each table is a key
            dateline.tables: [{name: a}]                                     | each table is a key
            dateline.tables.fleet_fix: true                                  | each table is a key
            dateline.tabels.t.zone: UTC                                      | no property dateline.tabels.t.zone
            dateline.tables.fleet_fix.route.cutoff: 2026-03-01               | route.cutoff
            dateline.tables.fleet_fix.accounts.42.phaze: target              | phaze
            dateline.target.contact-point: a.invalid                         | no property dateline.target.contact-point
            dateline.tables.fleet_fix: {split: day, target.split: year}      | but they differ
            dateline.target.secure-connect-bundle: absent.zip                | there is no file to read
            dateline.legacy.secure-connect-bundle: a.zip                     | the application's own session
            dateline.target.username: app                                    | [username] but no contact-points
            dateline.tables.fleet_fix.route.cutover: 2026-03-01              | route has no phase
            dateline.tables.fleet_fix.route: {phase: target, cutover: 1/2/26} | route.cutover: '1/2/26' is not a cutover
            """)
    void aWrongPropertyIsNamed(String yaml, String message) {
        assertThatThrownBy(() -> spec(settings(yaml)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(message);
    }

    @Test
    void theStoresGetTheirLimitsAndTheTargetItsBundle(@TempDir Path directory) throws IOException {
        Path bundle = directory.resolve("secure connect.zip");
        new ZipOutputStream(Files.newOutputStream(bundle)).close();
        Settings settings = settings("""
                dateline:
                  legacy.max-in-partitions: 20
                  target: {secure-connect-bundle: '%s', username: token, password: secret, max-in-product: 25}
                """.formatted(bundle));

        try (GenericApplicationContext context = new GenericApplicationContext()) {
            context.refresh();
            try (Sessions sessions = new Sessions(settings, null, context, List.of())) {
                assertThat(sessions.legacyStore(null).maxInPartitions()).isEqualTo(20);
                assertThat(sessions.targetStore().orElseThrow().maxInProduct()).isEqualTo(25);
                assertThatThrownBy(sessions::target)
                        .as("the driver reads the bundle")
                        .hasMessageContaining("Invalid bundle");
            }
        }
        assertThatThrownBy(() -> settings(
                        "dateline.target: {secure-connect-bundle: '%s', contact-points: a.invalid}".formatted(bundle)))
                .hasMessageContaining("has both contact-points and a secure-connect-bundle");
    }

    @Test
    void aRefusalIsReportedWithoutItsStackTrace() {
        Exception failure = new IllegalStateException(new ConfigurationException("fix", "it is wrong."));

        assertThat(new ConfigurationFailureAnalyzer().analyze(failure).getDescription())
                .endsWith("Table fix: it is wrong.");
    }
}
