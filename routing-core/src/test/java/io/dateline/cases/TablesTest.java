package io.dateline.cases;

import static io.dateline.cases.Readings.ALL;
import static io.dateline.cases.Readings.at;
import static io.dateline.cases.Readings.between;
import static io.dateline.cases.Readings.column;
import static io.dateline.cases.Readings.monthly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.Condition;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Page;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How physical tables are created, adopted and changed. It is 2024-02-10. */
@Tag("slow")
class TablesTest {
    private final Readings t = new Readings();

    @AfterEach
    void close() {
        t.close();
    }

    @Test
    void instancesThatStartTogetherCreateEachTableOnce() {
        List<CompletableFuture<Dateline>> starting = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> {
                            Dateline dateline =
                                    t.stores.dateline(t.legacy, t.target, t.now).build();
                            dateline.open(monthly("2024-01-15", 2).build());
                            return dateline;
                        },
                        task -> new Thread(task).start()))
                .limit(3)
                .toList();
        starting.stream().map(CompletableFuture::join).toList().forEach(Dateline::close);

        assertThat(t.targetTables())
                .containsExactly("dateline_catalog", "t_202401", "t_202402", "t_202403", "t_overflow");
        assertThat(t.target.executed())
                .filteredOn(cql -> cql.startsWith("CREATE TABLE") && cql.contains("t_2024"))
                .hasSize(3);
    }

    @Test
    void anInstanceFindsATableThatAnotherCreatedBeforeItAnswers() {
        AtomicReference<Instant> now = new AtomicReference<>(t.now);
        java.time.InstantSource calendar = now::get;
        RoutedTable early = t.stores.open(
                t.stores.dateline(t.now).calendar(calendar.withZone(ZoneOffset.UTC)),
                monthly("2024-02-01", 2).build());
        t.now = at("2024-04-10");

        t.open(monthly("2024-02-01", 2)).write(t.row("2024-05-01", "n", 1));
        now.set(t.now);

        assertThat(column(early.list(ALL), "n")).containsExactly(1);
    }

    @Test
    void aNewBucketCountAppliesOnlyToNewTables() {
        t.open(monthly("2024-02-01", 5))
                .write(t.rows("2024-02-02", "n", IntStream.range(0, 30).boxed().toArray()));
        t.now = at("2024-03-10");

        RoutedTable table = t.restart(monthly("2024-02-01", 2));

        assertThat(table.list(ALL)).hasSize(30);
        assertThat(table.explain(ALL)).contains("t_202403 (5 buckets)", "t_202404 (2 buckets)");
    }

    @Test
    void aChangeThatWouldHideRowsStopsStartUp() {
        t.open(monthly("2024-02-01", 2));

        for (UnaryOperator<TableSpec.Builder> change : List.<UnaryOperator<TableSpec.Builder>>of(
                spec -> spec.zone(ZoneId.of("Asia/Tokyo")),
                spec -> spec.target(Layout.of(Split.WEEK)),
                spec -> spec.target(Layout.of(Split.MONTH)),
                spec -> spec.target(
                        Layout.of(Split.MONTH).withPattern("t_{yyyyMM}").withSlot(Layout.Slot.DAY)))) {
            assertThatThrownBy(() -> t.restart(change.apply(monthly("2024-02-01", 2))))
                    .isInstanceOf(ConfigurationException.class);
        }
    }

    @Test
    void aTableDroppedByHandFailsReadsByName() {
        RoutedTable table = t.open(monthly("2024-01-01", 2));
        table.write(t.row("2024-02-02", "n", 7));
        t.stores.onTarget("DROP TABLE " + t.stores.inTarget("t_202401"));

        for (RoutedTable instance : List.of(table, t.open(monthly("2024-01-01", 2)))) {
            assertThatThrownBy(() -> instance.list(between("2024-01-01", "2024-03-01")))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("target", "t_202401");
            assertThat(column(instance.list(between("2024-02-01", "2024-03-01")), "n"))
                    .containsExactly(7);
        }
    }

    @Test
    void withCreationOffTheDdlIsPrintedAndThenAccepted() {
        TableSpec.Builder spec = monthly("2024-02-01", 3).createTables(false);
        Throwable refusal = org.assertj.core.api.Assertions.catchThrowable(() -> t.open(spec));
        assertThat(t.targetTables()).isEmpty();

        for (int round = 0; refusal != null; round++) {
            assertThat(round).as(refusal.getMessage()).isLessThan(2);
            refusal.getMessage()
                    .lines()
                    .skip(1)
                    .forEach(ddl -> (ddl.contains(t.stores.target.name()) ? t.target : t.legacy).execute(ddl));
            refusal = org.assertj.core.api.Assertions.catchThrowable(() -> t.restart(spec));
        }

        assertThat(t.restart(spec).explain(ALL)).contains("t_202402 (3 buckets)", "t_202403 (3 buckets)");
    }

    @Test
    void existingTablesAreAdoptedAsTheyAre() {
        t.stores.onTarget("CREATE TABLE " + t.stores.inTarget("t_2_2024") + " " + Readings.COLUMNS);
        t.stores.onTarget("INSERT INTO " + t.stores.inTarget("t_2_2024")
                + " (account, at, seq, doc) VALUES (1, '2024-02-05Z', 0, 'old')");

        RoutedTable table = t.open(monthly("2024-02-01", 4)
                .target(Layout.of(Split.MONTH).withBuckets(4).withPattern("T_{M}_{yyyy}")));

        assertThat(column(table.list(ALL), "doc")).containsExactly("old");
        assertThat(table.explain(ALL)).contains("t_3_2024 (4 buckets)");
    }

    @Test
    void newTablesKeepLegacysColumnTypes() {
        t.stores.onLegacy("CREATE TYPE " + t.stores.inLegacy("point") + " (lat int, names frozen<set<text>>)");
        t.stores.onLegacy("CREATE TYPE " + t.stores.inLegacy("trip") + " (stops list<frozen<point>>)");
        t.stores.onLegacy(
                "ALTER TABLE " + t.stores.inLegacy("t") + " ADD (l list<int>, s set<frozen<point>>, here point,"
                        + " nested map<text, frozen<list<int>>>, f frozen<list<int>>, trip frozen<trip>, pair tuple<int, text>)");

        t.open(TableSpec.builder("t").route(Route.of(Phase.TARGET)));

        for (String schema : List.of(
                "SELECT column_name, type FROM system_schema.columns WHERE keyspace_name = ? AND table_name = 't'",
                "SELECT type_name, field_types FROM system_schema.types WHERE keyspace_name = ?")) {
            assertThat(t.stores.onTarget(schema, t.stores.target.name()).map(Row::getFormattedContents))
                    .containsExactlyElementsOf(t.stores
                            .onLegacy(schema, t.stores.legacy.name())
                            .map(Row::getFormattedContents)
                            .all());
        }
    }

    @Test
    void frozenAndUnfrozenTablesShareACatalog() {
        t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + " ADD stops list<int>");
        for (String[] existing : new String[][] {{"t_202401", "frozen<list<int>>"}, {"t_202402", "list<int>"}}) {
            t.stores.onTarget("CREATE TABLE " + t.stores.inTarget(existing[0]) + " "
                    + Readings.COLUMNS.replace("PRIMARY", "stops " + existing[1] + ", PRIMARY"));
        }
        RoutedTable table = t.open(monthly("2024-01-01", 1));

        for (String day : List.of("2024-01-05", "2024-02-05", "2024-03-05")) {
            table.write(t.rows(day, "stops", List.of(1, 1, 2), List.of()));
        }

        assertThat(table.list(ALL).stream()
                        .map(row -> row.isNull("stops")
                                ? "null"
                                : row.getObject("stops").toString()))
                .containsExactly("[1, 1, 2]", "null", "[1, 1, 2]", "null", "[1, 1, 2]", "null");
        assertThat(t.stores
                        .onTarget("SELECT body FROM " + t.stores.inTarget("dateline_catalog") + " WHERE name = 't'")
                        .one()
                        .getString(0))
                .containsSubsequence(
                        "t_202401", "\"format\":1", "t_202402", "\"format\":2", "t_202403", "\"format\":2");
        assertThat(t.target.executed()).anyMatch(cql -> cql.contains("'dateline format=2 table=t buckets=1'"));
    }

    @Test
    void aTableWithAnotherKeyIsNeitherAdoptedNorAltered() {
        t.stores.onTarget("CREATE TABLE " + t.stores.inTarget("t_202402") + " (account bigint PRIMARY KEY)");

        assertThatThrownBy(() -> t.open(monthly("2024-02-01", 1)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("t_202402", "has the key");
        assertThat(t.target.executed()).noneMatch(cql -> cql.startsWith("ALTER"));
    }

    @Test
    void tooManyTablesAreRefusedBeforeAnyIsCreated() {
        assertThatThrownBy(() -> t.open(monthly("2022-02-01", 1).target(Layout.of(Split.DAY))))
                .hasMessageContaining("dateline.limits.max-tables");
        assertThat(t.targetTables()).isEmpty();
    }

    @Test
    void aColumnAddedToLegacyIsAddedToTheTarget() {
        t.open(monthly("2024-02-01", 2));
        t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + " ADD extra set<int>");

        RoutedTable table = t.restart(monthly("2024-02-01", 2));
        table.write(t.row("2024-02-02", "extra", Set.of(1)));

        assertThat(column(table.list(ALL), "extra")).containsExactly(Set.of(1));
    }

    @Test
    void bothStoresFollowLegacysDefaultTtl() {
        t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + " WITH default_time_to_live = 5000");
        RoutedTable table = t.open(monthly("2024-02-01", 1).route(Route.of(Phase.HANDOVER, at("2024-02-01"))));
        t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + " WITH default_time_to_live = 900");

        table.write(
                List.of(t.row("2024-02-02", "n", 1), t.row("2024-02-02", "n", 2).withTtl(Duration.ZERO)));

        List<Row> inLegacy = t.stores
                .onLegacy("SELECT ttl(n), writetime(n) FROM " + t.stores.inLegacy("t"))
                .all();
        List<Row> inTarget = t.stores
                .onTarget("SELECT ttl(n), writetime(n) FROM " + t.stores.inTarget("t_202402"))
                .all();
        for (List<Row> rows : List.of(inLegacy, inTarget)) {
            assertThat(rows.get(0).getInt(0)).isBetween(800, 900);
            assertThat(rows.get(1).isNull(0)).isTrue();
            assertThat(rows.get(0).getLong(1)).isEqualTo(inLegacy.get(0).getLong(1));
        }
    }

    @Test
    void userTypesMayOrderTheirFieldsDifferently() {
        t.stores.onLegacy("CREATE TYPE " + t.stores.inLegacy("point") + " (lat int, name text)");
        t.stores.onLegacy("CREATE TYPE " + t.stores.inLegacy("trip") + " (stops list<frozen<point>>)");
        t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + " ADD (here point, trip frozen<trip>)");
        t.stores.onTarget("CREATE TYPE " + t.stores.inTarget("point") + " (name text, more int, lat int)");
        RoutedTable table = t.open(monthly("2024-02-01", 1));
        UserDefinedType point =
                (UserDefinedType) table.schema().column("here").orElseThrow().type();
        UserDefinedType trip =
                (UserDefinedType) table.schema().column("trip").orElseThrow().type();

        table.write(t.row(
                "2024-02-02", "here", point.newValue(5, "a"), "trip", trip.newValue(List.of(point.newValue(6, "b")))));
        table.write(t.row("2024-02-03", "here", point.newValue()));

        assertThat(column(table.list(ALL), "here")).containsExactly(point.newValue(5, "a"), null);
        assertThat(table.list(ALL).get(0).getUdtValue("trip").getFormattedContents())
                .isEqualTo("{stops:[{lat:6,name:'b'}]}");
        assertThat(t.stores
                        .onTarget("SELECT here.lat FROM " + t.stores.inTarget("t_202402"))
                        .one()
                        .getInt(0))
                .isEqualTo(5);
    }

    @Test
    void anUnsplitTargetBesideLegacyGetsANameOfItsOwn() {
        Dateline.Builder oneKeyspace =
                Dateline.builder().legacy(Store.of(t.legacy).withKeyspace(t.stores.legacy.name()));
        TableSpec.Builder spec = TableSpec.builder("t").route(Route.of(Phase.TARGET));

        assertThatThrownBy(() -> t.stores.open(
                        oneKeyspace, spec.target(Layout.PLAIN.withPattern("T")).build()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("names the legacy table t itself");
        t.stores.stopInstances();
        RoutedTable table = t.stores.open(oneKeyspace, spec.target(Layout.PLAIN).build());

        assertThat(t.tablesTouchedBy(() -> table.write(t.row("2024-02-02")))).containsExactly("t_v2");
    }

    @Test
    void staticCellsLiveAndGoWithTheirPartition() {
        t.stores.onLegacy("ALTER TABLE " + t.stores.inLegacy("t") + " ADD owner text STATIC");
        RoutedTable table = t.open(TableSpec.builder("t").route(Route.of(Phase.READ_TARGET)));
        table.write(List.of(t.row("2024-02-02", "owner", "ann"), t.row("2024-02-02", "account", 2, "owner", "bo")));
        table.write(Mutation.delete(Readings.ACCOUNT, Condition.eq("at", at("2024-02-02"))));
        Query both = Query.where(Condition.in("account", List.of(1, 2))).limit(1);

        Page<Row> first = table.page(both);
        assertThat(first.items().get(0).isNull("at")).isTrue();
        assertThat(column(first.items(), "owner")).containsExactly("ann");
        assertThat(column(table.list(both.after(first.nextCursor().orElseThrow())), "owner"))
                .containsExactly("bo");

        table.write(Mutation.delete());
        assertThat(table.list(Query.all())).isEmpty();
    }
}
