package io.dateline.internal.sync.unit;

import static io.dateline.sync.Difference.Kind.CHANGED_CELL;
import static io.dateline.sync.Difference.Kind.EXTRA_CELL;
import static io.dateline.sync.Difference.Kind.EXTRA_ROW;
import static io.dateline.sync.Difference.Kind.MISSING_CELL;
import static io.dateline.sync.Difference.Kind.MISSING_ROW;
import static io.dateline.sync.Difference.Kind.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Difference;
import io.dateline.sync.Dump;
import io.dateline.sync.Lifetime;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.StrictStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Units over the shapes that a table and a store can have. */
class LayoutsTest {
    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    private static final Instant JANUARY = Instant.parse("2024-01-01T00:00:00Z");
    private static final Clock CALENDAR = Clock.fixed(JANUARY, ZoneOffset.UTC);
    private static final String LONG_TEXT = "compressible ".repeat(40);

    private CqlSession legacy;
    private CqlSession target;

    @BeforeEach
    void connect() {
        legacy = cassandra.legacy().session();
        target = cassandra.target().session();
    }

    @Test
    void staticColumnsAreCopiedComparedAndRepairedOnce() {
        legacy.execute(
                "CREATE TABLE fleet (p int, k int, owner text STATIC, marks set<int> STATIC, v text, PRIMARY KEY (p, k))");
        legacy.execute("INSERT INTO fleet (p, owner, marks) VALUES (1, 'only static', {1})");
        legacy.execute("INSERT INTO fleet (p, k, owner, v) VALUES (2, 1, 'both', 'x')");
        legacy.execute("INSERT INTO fleet (p, k) VALUES (2, 2)");
        legacy.execute("INSERT INTO fleet (p, k, v) VALUES (3, 1, 'no static')");
        Bench bench = new Bench(legacy, target, TableSpec.builder("fleet").build());

        assertThat(bench.run(Task.COPY).counts().copied()).isEqualTo(5);
        assertSame("fleet", "fleet", "p, k, owner, marks, v, WRITETIME(owner)", 4);

        target.execute("UPDATE fleet SET owner = 'wrong' WHERE p IN (2, 3, 4)");
        target.execute("DELETE FROM fleet WHERE p = 1");
        assertThat(bench.run(Task.VERIFY).counts().found())
                .isEqualTo(Map.of(CHANGED_CELL, 1L, EXTRA_CELL, 2L, MISSING_CELL, 1L));
        assertThat(bench.run(Task.REPAIR).verdict()).isEqualTo(Verdict.CLEAN);
        assertSame("fleet", "fleet", "p, k, owner, marks, v", 4);
    }

    @Test
    void aTableOfKeysAloneIsSynced() {
        legacy.execute("CREATE TABLE member (p int PRIMARY KEY)");
        IntStream.range(0, 5).forEach(p -> legacy.execute("INSERT INTO member (p) VALUES (?)", p));
        Bench bench = new Bench(legacy, target, TableSpec.builder("member").build());
        bench.run(Task.COPY);
        legacy.execute("DELETE FROM member WHERE p = 1");
        legacy.execute("INSERT INTO member (p) VALUES (9)");

        assertThat(bench.run(Task.REPAIR).counts().found()).isEqualTo(Map.of(MISSING_ROW, 1L, EXTRA_ROW, 1L));

        assertSame("member", "member", "p", 5);
    }

    @Test
    void rowsGoThroughPeriodsSlotsBucketsAndCompressionAndBack() {
        legacy.execute("CREATE TYPE spot (x int, y int)");
        legacy.execute("CREATE TABLE trip (p int, at timestamp, n decimal, doc text, spot spot, m map<text, int>,"
                + " PRIMARY KEY (p, at, n)) WITH CLUSTERING ORDER BY (at DESC, n ASC)");
        for (int i = 0; i < 300; i++) {
            legacy.execute(
                    "INSERT INTO trip (p, at, n, doc, spot, m) VALUES (?, ?, 1.50, ?, {x: 1}, {'b': 2, 'a': 1}) USING TTL 9000",
                    i % 2,
                    JANUARY.plus(Duration.ofHours(4L * i)),
                    LONG_TEXT + i);
        }
        Layout layout = Layout.of(Split.MONTH).withBuckets(3).withSlot(Layout.Slot.DAY);
        TableSpec spec = TableSpec.builder("trip")
                .time("at")
                .target(layout)
                .compressed("doc")
                .build();
        Bench bench = new Bench(legacy, target, spec, JANUARY, CALENDAR);

        assertThat(bench.run(Task.COPY).counts().copied()).isEqualTo(300);
        assertThat(bench.run(Task.VERIFY).verdict()).isEqualTo(Verdict.CLEAN);
        assertSame("trip", "trip_2024_.*", "p, at, n, doc, m, WRITETIME(doc)", 300);
        assertThat(target.execute("SELECT TTL(spot) FROM trip_2024_02")
                        .one()
                        .getList(0, Integer.class)
                        .get(0))
                .isBetween(8900, 9000);

        legacy.execute("DELETE FROM trip WHERE p = 0");
        assertThat(bench.run(Task.REPAIR, Phase.READ_TARGET).counts().inserted())
                .isEqualTo(150);
        assertSame("trip", "trip_2024_.*", "p, at, n, doc, m", 300);

        Row row = target.execute("SELECT * FROM trip_2024_01").one();
        target.execute(
                "UPDATE trip_2024_01 SET doc = 0x28B52FFD00 WHERE p = ? AND dateline_slot = ? AND dateline_bucket = ? AND at = ? AND n = 1.5",
                row.getInt("p"),
                row.getInstant("dateline_slot"),
                row.getInt("dateline_bucket"),
                row.getInstant("at"));
        assertThat(bench.run(Task.REPAIR, Phase.READ_TARGET).counts().found()).isEqualTo(Map.of(REFUSED, 1L));
        assertThat(bench.run(Task.REPAIR).counts().found()).isEqualTo(Map.of(CHANGED_CELL, 1L));

        legacy.execute("INSERT INTO trip (p, at, n) VALUES (1, '2031-01-01', 1)");
        assertThat(bench.run(Task.COPY).differences()).isEmpty();
        assertThat(target.execute("SELECT n FROM trip_overflow")).hasSize(1);
    }

    @Test
    void keyspacesGetsNoWriteTimeFromOutsideItsWindow() {
        legacy.execute("CREATE TABLE old (p int, a int, b int, v text, w text, PRIMARY KEY (p, a, b))");
        long recent = Timestamps.now() - Duration.ofHours(1).toNanos() / 1000;
        for (int i = 0; i < 250; i++) {
            legacy.execute("INSERT INTO old (p, a, b, v) VALUES (1, ?, ?, 'x') USING TIMESTAMP 1000", i % 2, i);
        }
        legacy.execute("UPDATE old USING TIMESTAMP ? SET w = 'y' WHERE p = 1 AND a = 0 AND b = 0", recent);
        legacy.execute("INSERT INTO old (p, a, b) VALUES (2, 0, 0)");
        legacy.execute("INSERT INTO old (p, a, b, v) VALUES (3, 0, 0, ?)", "secret".repeat(200_000));
        StrictStore keyspaces = StrictStore.keyspaces(target);
        Bench bench = new Bench(legacy, keyspaces, TableSpec.builder("old").build());

        keyspaces.throttleNext(5);
        SyncReport copy = bench.run(Task.COPY);

        assertThat(copy.counts().copied()).isEqualTo(251);
        assertThat(copy.differences())
                .singleElement()
                .asString()
                .contains("REFUSED", "p=3")
                .doesNotContain("secret");
        Row row = target.execute("SELECT WRITETIME(v), WRITETIME(w) FROM old WHERE p = 1 AND a = 0 AND b = 0")
                .one();
        assertThat(Duration.ofMillis((Timestamps.now() - row.getLong(0)) / 1000))
                .isBetween(Duration.ofHours(46), Duration.ofHours(48));
        assertThat(row.getLong(1)).isEqualTo(recent);

        legacy.execute("DELETE FROM old WHERE p = 3");
        // Keyspaces cannot tell how long the bare key lasts.
        bench.stated = Lifetime.NONE;
        assertThat(bench.run(Task.VERIFY).verdict()).isEqualTo(Verdict.CLEAN);
        target.execute("UPDATE old USING TIMESTAMP 5 SET w = 'extra' WHERE p = 1 AND a = 1 AND b IN (1, 1001)");
        assertThat(bench.run(Task.REPAIR).counts().found()).isEqualTo(Map.of(EXTRA_CELL, 1L, EXTRA_ROW, 1L));
        assertSame("old", "old", "p, a, b, v, w", 251);
        assertThat(keyspaces.refusals()).isZero();
    }

    @Test
    void aStoreThatHidesACollectionsTtlIsCopiedAsStated() {
        legacy.execute("CREATE TABLE tagged (p int, k int, v text, tags set<text>, PRIMARY KEY (p, k))");
        legacy.execute("INSERT INTO tagged (p, k, v, tags) VALUES (1, 1, 'x', {'a'}) USING TTL 600");
        legacy.execute("INSERT INTO tagged (p, k, tags) VALUES (1, 2, {'b'})");
        StrictStore scylla = StrictStore.scylla(legacy);
        Bench bench = new Bench(scylla, target, TableSpec.builder("tagged").build());
        assertThat(bench.run(Task.COPY).counts().found()).isEqualTo(Map.of(Difference.Kind.UNKNOWN_LIFETIME, 2L));
        bench.stated = Lifetime.ofCells().or(Lifetime.NONE);

        bench.run(Task.COPY);

        assertThat(bench.run(Task.VERIFY).verdict()).isEqualTo(Verdict.CLEAN);
        assertThat(target.execute("SELECT TTL(tags) FROM tagged WHERE p = 1")
                        .map(row -> CqlValues.split(DataTypes.listOf(DataTypes.INT), row.getBytesUnsafe(0))
                                .get(0))
                        .all())
                .satisfiesExactly(
                        ttl -> assertThat(ttl.getInt(0)).isBetween(570, 600),
                        ttl -> assertThat(ttl).isNull());
        assertThat(scylla.refusals()).isZero();
    }

    private void assertSame(String legacyTables, String targetTables, String columns, int rows) {
        assertThat(Dump.of(target, targetTables, columns))
                .hasSize(rows)
                .isEqualTo(Dump.of(legacy, legacyTables, columns));
    }
}
