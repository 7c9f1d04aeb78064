package io.dateline.schema;

import static io.dateline.schema.Deployment.COLUMNS;
import static io.dateline.schema.Deployment.CUTOVER;
import static io.dateline.schema.Deployment.FEBRUARY;
import static io.dateline.schema.Deployment.JANUARY;
import static io.dateline.schema.Deployment.monthly;
import static io.dateline.schema.Deployment.plain;
import static io.dateline.schema.Deployment.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.Condition;
import io.dateline.ConfigurationException;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.TableSpec;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.schema.Deployment.Instance;
import io.dateline.sync.Job;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.StrictStore;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Columns, UDT fields and the default TTL change in legacy while a table is being migrated. */
@Tag("slow")
class ColumnChangesTest {
    private final Deployment d = new Deployment();

    @AfterEach
    void close() {
        d.close();
    }

    @Test
    void whatIsAddedBehindAnInstancesBackIsCopiedAndCompared() {
        d.onLegacy("CREATE TYPE point (x int)");
        d.onBoth("CREATE TABLE %s (k int, at timestamp, stops list<frozen<point>>, PRIMARY KEY (k, at))");
        d.onBoth("INSERT INTO %s (k, at, stops) VALUES (1, 1, [{x: 1}])");
        Instance a = d.start(plain());
        a.move(Move.to(Phase.DUAL_WRITE, Scope.all()));

        d.onBoth("ALTER TABLE %s ADD (email text, owner text STATIC)");
        d.onLegacy("ALTER TYPE point ADD y int");
        d.onBoth("INSERT INTO %s (k, at, email, owner, stops) VALUES (2, 2, 'e', 'o', [{x: 2, y: 3}])");
        a.migrate(Scope.all());

        assertThat(a.rows()).isEqualTo(d.twin("k, at, email, stops, owner"));
        assertThat(Deployment.text(d.onTarget("SELECT * FROM t").all())).isEqualTo(d.twin("*"));
    }

    @ParameterizedTest
    @EnumSource(Phase.class)
    void requestsGoOnAcrossADropAndAnAdd(Phase phase) {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        Instance a = d.start(plain().route(Route.of(phase)));
        a.put(1, JANUARY, "n", 1, "card", "secret");

        d.onLegacy("ALTER TABLE t DROP card");
        a.put(2, JANUARY, "n", 2);
        d.onLegacy("ALTER TABLE t ADD email text");
        a.table()
                .writeAsync(List.of(Mutation.insert(Map.of("k", 3, "at", JANUARY, "n", 3, "email", "e"))), null)
                .join();

        assertThat(a.rows("n", "email")).containsExactly("[n:1, email:NULL]", "[n:2, email:NULL]", "[n:3, email:'e']");
        assertThat(a.rows().toString()).doesNotContain("secret");
        assertThatThrownBy(() -> a.put(4, JANUARY, "card", "c"))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("no column 'card'");
        if (phase != Phase.LEGACY) {
            soon().ignoreExceptions()
                    .untilAsserted(() -> assertThat(Deployment.text(
                                    d.onTarget("SELECT n, email FROM t").all()))
                            .isEqualTo(a.rows("n", "email")));
            // In TARGET the values are the only copy.
            assertThat(d.targetColumns("t").contains("card")).isEqualTo(phase == Phase.TARGET);
        }
    }

    @Test
    void aStreamBeginsAgainIfAColumnHasJustGone() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        Instance a = d.start(plain());
        a.put(1, JANUARY, "n", 1);

        try (Stream<Row> rows = a.table().stream(Query.all())) {
            d.onLegacy("ALTER TABLE t DROP card");
            assertThat(rows.map(row -> row.getInt("n"))).containsExactly(1);
        }
    }

    @Test
    void aColumnThatIsDroppedAndAddedUnseenLosesItsOldValuesAndKeepsItsNew() {
        d.onBoth("CREATE TABLE %s " + COLUMNS);
        TableSpec.Builder spec = monthly().compressed("card").route(Route.of(Phase.READ_TARGET, CUTOVER));
        Instance a = d.start(spec);
        a.put(1, JANUARY, "n", 1, "card", "old");
        d.onLegacy("INSERT INTO twin (k, at, n, card) VALUES (1, '2024-01-15Z', 1, 'old')");
        d.stop();

        d.onBoth("ALTER TABLE %s DROP card");
        d.onBoth("ALTER TABLE %s ADD card text");
        // As an instance that has yet to notice would write it.
        d.onBoth("UPDATE %s SET card = 'new' WHERE k = 1 AND at = '2024-02-05Z'");
        for (int bucket = 0; bucket < 2; bucket++) {
            d.onTarget(
                    "UPDATE t_2024_02 SET card = textAsBlob('new') WHERE k = 1 AND at = '2024-02-05Z' AND dateline_bucket = "
                            + bucket);
        }
        Instance b = d.start(spec);

        assertThat(b.rows("n", "card")).hasSameElementsAs(d.twin("n, card"));

        b.put(1, JANUARY, "card", "again");
        d.onLegacy("ALTER TABLE t DROP card");
        d.onLegacy("ALTER TABLE t ADD card text");
        soon().untilAsserted(() -> assertThat(b.rows("card")).containsOnly("[card:NULL]"));
        b.put(1, JANUARY, "card", "third");
        assertThat(b.rows("card")).contains("[card:'third']");
    }

    @Test
    void aColumnMayComeBackWithAnotherType() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        Instance a = d.start(plain().route(Route.of(Phase.READ_TARGET)));
        a.put(1, JANUARY, "n", 1, "card", "old");

        d.onLegacy("ALTER TABLE t DROP card");
        d.onLegacy("ALTER TABLE t ADD card blob");
        soon().untilAsserted(() -> assertThat(a.rows("card")).containsExactly("[card:NULL]"));
        a.put(1, JANUARY, "card", ByteBuffer.wrap(new byte[] {-1}));

        assertThat(a.rows("card")).containsExactly("[card:0xff]");
    }

    @Test
    void aColumnThatOnlyTheTargetHasDroppedIsNotServedEmpty() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        Instance a = d.start(plain().route(Route.of(Phase.READ_TARGET)));
        a.put(1, JANUARY, "n", 1, "card", "kept");

        d.onTarget("ALTER TABLE t DROP card");
        a.put(2, JANUARY, "n", 2);
        assertThatThrownBy(a::rows).hasMessageContaining("drop it in legacy too");

        d.onLegacy("ALTER TABLE t DROP card");
        d.onLegacy("ALTER TABLE t ADD card text");
        assertThat(a.rows("n", "card")).containsExactly("[n:1, card:NULL]", "[n:2, card:NULL]");
    }

    @Test
    void valuesThatOnlyTheTargetHasAreNeitherServedNorDiscarded() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        TableSpec.Builder spec = plain().route(Route.of(Phase.TARGET));
        Instance a = d.start(spec);
        a.put(1, JANUARY, "n", 1, "card", "secret");

        d.onLegacy("ALTER TABLE t DROP card");
        d.onLegacy("ALTER TABLE t ADD card text");
        soon().untilAsserted(() -> assertThatThrownBy(a::rows).hasMessageContaining("the only copy"));
        a.put(2, JANUARY, "n", 2);
        assertThat(a.rows("n")).containsExactly("[n:1]", "[n:2]");
        Throwable refusal = catchThrowable(() -> d.start(spec));
        assertThat(refusal).isInstanceOf(ConfigurationException.class).hasMessageNotContaining("secret");
        assertThat(Deployment.text(d.onTarget("SELECT card FROM t").all())).contains("[card:'secret']");

        d.follow(refusal);
        assertThat(a.rows("n", "card")).containsExactly("[n:1, card:NULL]", "[n:2, card:NULL]");
    }

    @Test
    void retirementKeepsADropAndTheNewDefaultTtlAndTheTargetIsThenFollowed() {
        d.onLegacy("CREATE TABLE t " + COLUMNS + " WITH default_time_to_live = 2000");
        Instance a = d.start(plain().route(Route.of(Phase.TARGET)));
        a.put(1, JANUARY, "n", 1, "card", "secret");
        d.onLegacy("ALTER TABLE t DROP card");
        d.onLegacy("ALTER TABLE t WITH default_time_to_live = 0");
        assertThat(a.sync().retire().await().problems()).isEmpty();
        d.stop();

        Instance retired = d.startRetired(plain());
        retired.put(2, JANUARY, "n", 2);

        assertThat(retired.rows().toString()).doesNotContain("secret");
        assertThat(d.onTarget("SELECT ttl(n) FROM t WHERE k = 2").one().isNull(0))
                .isTrue();

        d.onTarget("ALTER TABLE t DROP n");
        retired.put(3, JANUARY);
        d.onTarget("ALTER TABLE t ADD email text");
        retired.put(4, JANUARY, "email", "e");
        assertThat(retired.rows("email")).hasSize(4).contains("[email:'e']");
    }

    @Test
    void renamedKeysAndFieldsKeepTheirValues() {
        d.onLegacy("CREATE TYPE point (x int, y int)");
        d.onBoth("CREATE TABLE %s (k int, at timestamp, stops list<frozen<point>>, PRIMARY KEY (k, at))");
        Instance a = d.start(plain().route(Route.of(Phase.TARGET)));
        UserDefinedType point = (UserDefinedType)
                ((ListType) a.table().schema().column("stops").orElseThrow().type()).getElementType();
        a.put(1, JANUARY, "stops", List.of(point.newValue(1, 2)));
        d.onLegacy("INSERT INTO twin (k, at, stops) VALUES (1, '2024-01-15Z', [{x: 1, y: 2}])");

        d.onLegacy("ALTER TYPE point ADD z int");
        soon().until(() -> a.rows().toString().contains("z:"));
        a.put(2, JANUARY, "stops", List.of(point.newValue(3, 4)));
        d.onLegacy("INSERT INTO twin (k, at, stops) VALUES (2, '2024-01-15Z', [{x: 3, y: 4}])");
        d.stop();
        d.onLegacy("ALTER TYPE point RENAME x TO y AND y TO x");
        d.onLegacy("ALTER TYPE point RENAME z TO height");
        d.onBoth("ALTER TABLE %s RENAME at TO seen");

        assertThat(d.start(plain()).rows()).isEqualTo(d.twin("*"));
        assertThat(Deployment.text(d.onTarget("SELECT * FROM t").all())).isEqualTo(d.twin("*"));
    }

    @Test
    void aFieldThatMayHaveBeenRenamedIsAskedAboutWhereNothingWasRecorded() {
        d.onLegacy("CREATE TYPE point (x int)");
        d.onBoth("CREATE TABLE %s (k int PRIMARY KEY, here point)");
        TableSpec.Builder spec = plain().route(Route.of(Phase.TARGET));
        d.start(spec);
        d.stop();
        d.onTarget("INSERT INTO t (k, here) VALUES (1, {x: 1})");
        d.onLegacy("INSERT INTO twin (k, here) VALUES (1, {x: 1})");
        d.onTarget("DELETE FROM dateline_catalog WHERE name = 't/schema' IF EXISTS");
        d.onLegacy("ALTER TYPE point RENAME x TO east");

        assertThatThrownBy(() -> d.start(spec)).hasMessageContainingAll("RENAME \"x\" TO \"east\"", "ADD \"east\" int");

        d.onTarget("ALTER TYPE point RENAME x TO east");
        assertThat(d.start(spec).rows()).isEqualTo(d.twin("*"));
    }

    @Test
    void aTableThatHeldAColumnFrozenTakesItBackFrozen() {
        d.onLegacy("CREATE TABLE t (k int, at timestamp, tags set<int>, PRIMARY KEY (k, at))");
        d.onTarget("CREATE TABLE t (k int, at timestamp, tags frozen<set<int>>, PRIMARY KEY (k, at))");
        Instance a = d.start(plain().route(Route.of(Phase.READ_TARGET)));
        a.put(1, JANUARY, "tags", Set.of(1));

        d.onLegacy("ALTER TABLE t DROP tags");
        soon().until(() -> !d.targetColumns("t").contains("tags"));
        d.onLegacy("ALTER TABLE t ADD tags set<int>");
        a.put(2, JANUARY, "tags", Set.of(2));

        assertThat(a.rows("k", "tags")).containsExactly("[k:1, tags:{}]", "[k:2, tags:{2}]");
    }

    @Test
    void keyspacesKeepsADroppedColumnUnusedUntilItsTableIsRebuilt() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        d.target = StrictStore.keyspaces(d.target);
        Instance a = d.start(plain());
        a.put(1, JANUARY, "n", 1, "card", "secret");
        a.migrate(Scope.all());

        d.onLegacy("ALTER TABLE t DROP card");
        a.put(2, JANUARY, "n", 2);
        d.onLegacy("ALTER TABLE t ADD card text");
        soon().untilAsserted(() ->
                assertThatThrownBy(() -> a.put(2, JANUARY, "card", null)).hasMessageContaining("cannot drop a column"));

        a.move(Move.rollback(Phase.LEGACY, Scope.all()));
        d.onTarget("DROP TABLE t");
        a.migrate(Scope.all());
        assertThat(a.rows("n", "card")).containsExactly("[n:1, card:NULL]", "[n:2, card:NULL]");
    }

    @Test
    void withCreationOffTheStatementsArePrintedAndOtherColumnsGoOn() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        d.start(plain().route(Route.of(Phase.READ_TARGET))).put(1, JANUARY, "n", 1, "card", "secret");
        d.stop();
        Instance a = d.start(plain().createTables(false));

        d.onLegacy("ALTER TABLE t DROP card");
        d.onLegacy("ALTER TABLE t ADD (card text, email text)");
        Throwable refusal = catchThrowable(() -> a.put(2, JANUARY, "email", "e"));
        a.put(2, JANUARY, "n", 2);

        assertThat(refusal).hasMessageContaining("create-tables is off");
        assertThatThrownBy(() -> a.rows("card")).hasMessageContaining("still has its values");
        assertThatThrownBy(() -> a.sync().verify(Scope.all()).await()).hasMessageContaining("ALTER TABLE");
        assertThat(d.targetColumns("t")).doesNotContain("email");

        d.follow(refusal);
        a.put(2, JANUARY, "email", "e");
        assertThat(a.rows("card", "email")).containsExactly("[card:NULL, email:'e']", "[card:NULL, email:NULL]");
    }

    @Test
    void journalEntriesFromBeforeADropBringNothingBackAndAreNotParked() {
        d.onLegacy("CREATE TABLE t (k int, at timestamp, n int, card text, note blob, PRIMARY KEY (k, at))");
        try (FaultProxy proxy = FaultProxy.to(d.stores.target.node());
                CqlSession session = proxy.sessionBuilder().build()) {
            d.target = session;
            Instance a = d.start(plain().route(Route.of(Phase.SHADOW_READ)));
            proxy.stall();
            a.put(1, JANUARY, "n", 1, "card", "secret", "note", ByteBuffer.wrap(new byte[] {-1}));
            a.table()
                    .write(Mutation.update(Map.of("card", "later"), Condition.eq("k", 1), Condition.eq("at", JANUARY)));
            proxy.cut();
            d.onLegacy("ALTER TABLE t DROP (card, note)");
            d.onLegacy("ALTER TABLE t ADD (card text, email text)");
            a.put(2, FEBRUARY, "n", 2, "email", "e");
            proxy.restore();

            soon().ignoreExceptions()
                    .untilAsserted(() -> assertThat(Deployment.text(
                                    d.onTarget("SELECT n, card, email FROM t").all()))
                            .containsExactly("[n:1, card:NULL, email:NULL]", "[n:2, card:NULL, email:'e']"));
            soon().until(() ->
                    a.dateline().migration("t").mirrorCounts().journal().entries() == 0);
            assertThat(a.dateline().migration("t").parked(1)).isEmpty();
            d.stop();
        }
    }

    @Test
    void aDropHoldsTheWayToTargetUntilRowsThatWentWithItAreRepaired() {
        d.onBoth("CREATE TABLE %s " + COLUMNS);
        d.onBoth("INSERT INTO %s (k, at, card) VALUES (1, 1, 'inserted')");
        d.onBoth("UPDATE %s SET card = 'updated' WHERE k = 2 AND at = 1");
        Instance a = d.start(plain());
        a.migrate(Scope.all());

        d.onBoth("ALTER TABLE %s DROP card");

        assertThatThrownBy(() -> a.move(Move.to(Phase.TARGET, Scope.all()))).isInstanceOf(MoveHeldException.class);
        assertThat(a.sync().repair(Scope.all()).await().verdict()).isEqualTo(Verdict.CLEAN);
        assertThat(a.rows()).hasSize(1).isEqualTo(d.twin("*"));
    }

    @Test
    void aPassWhoseSchemaChangesDoesNotCount() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        Instance a = d.start(plain().route(Route.of(Phase.SHADOW_READ)));
        a.table()
                .write(IntStream.range(0, 30)
                        .mapToObj(k -> Mutation.insert(Map.of("k", k, "at", JANUARY, "n", k)))
                        .toList());
        Job<SyncReport> slow = a.sync()
                .with(SyncOptions.DEFAULT.withSplits(2).withYielding(false).withRowsPerSecond(5))
                .verify(Scope.all());
        soon().until(() -> slow.status().toString().contains("Running"));
        slow.pause();

        d.onLegacy("ALTER TABLE t ADD email text");
        d.onLegacy("UPDATE t SET email = 'e' WHERE k = 1 AND at = '2024-01-15Z'");
        slow.limitRate(0);
        slow.resume();

        SyncReport report = slow.await();
        assertThat(report.gateOpened()).isFalse();
        assertThat(report.problems().toString()).contains("schema");
        SyncReport again = a.sync().verify(Scope.all()).await();
        assertThat(again.resumedUnits()).isZero();
        assertThat(again.verdict()).isEqualTo(Verdict.DIFFERENT);
    }

    @Test
    void aChangeThatCannotBeRoutedStopsJobsAndNotRequests() {
        d.onLegacy("CREATE TABLE t " + COLUMNS);
        Instance a = d.start(monthly().route(Route.of(Phase.DUAL_WRITE, CUTOVER)));

        d.onLegacy("ALTER TABLE t ADD owner text STATIC");
        d.onLegacy("ALTER TABLE t DROP card");
        a.put(1, JANUARY, "n", 1);

        assertThatThrownBy(() -> a.sync().backfill(Scope.all()).await()).hasMessageContaining("owner is static");
        d.onLegacy("ALTER TABLE t DROP owner");
        assertThat(a.sync().backfill(Scope.all()).await().verdict()).isEqualTo(Verdict.COPIED);
    }
}
