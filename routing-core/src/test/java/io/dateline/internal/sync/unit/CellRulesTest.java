package io.dateline.internal.sync.unit;

import static io.dateline.sync.Difference.Kind.CHANGED_CELL;
import static io.dateline.sync.Difference.Kind.EXTRA_ROW;
import static io.dateline.sync.Difference.Kind.MISSING_CELL;
import static io.dateline.sync.Difference.Kind.MISSING_ROW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Phase;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.Expiry;
import io.dateline.internal.sync.rows.Part;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Counts;
import io.dateline.sync.Difference;
import io.dateline.sync.Dump;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.CassandraExtension;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a copy, a comparison and a repair do to single cells. Each test has a partition of its own. */
class CellRulesTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final AtomicInteger PARTITIONS = new AtomicInteger();
    private static CqlSession legacy;
    private static CqlSession target;
    private static Bench shared;

    private final Bench bench = shared;
    private final int p = PARTITIONS.incrementAndGet();

    @BeforeAll
    static void createTable() {
        legacy = cassandra.legacy().session();
        target = cassandra.target().session();
        legacy.execute("CREATE TABLE t (p int, k int, a text, b text, tags list<int>, PRIMARY KEY (p, k))");
        shared = new Bench(legacy, target, TableSpec.builder("t").build());
    }

    @AfterEach
    void clear() {
        bench.timing = Bench.TIMING;
        bench.onCheck = () -> {};
        bench.onConfirm = () -> {};
        for (CqlSession store : List.of(legacy, target)) {
            store.execute("DELETE FROM t USING TIMESTAMP 9000000000000000 WHERE p = " + p);
        }
    }

    @Test
    void copyKeepsEachCellsWriteTimeAndTtl() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'old') USING TIMESTAMP 1000");
        in(target, "INSERT INTO t (p, k, a) VALUES (#, 1, 'new') USING TIMESTAMP 2000");
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 2, 'x') USING TIMESTAMP 3000 AND TTL 600");
        in(legacy, "UPDATE t USING TIMESTAMP 4000 SET b = 'y' WHERE p = # AND k = 2");

        SyncReport report = bench.run(Task.COPY);

        assertThat(report.verdict()).isEqualTo(Verdict.COPIED);
        assertThat(report.counts().copied()).isEqualTo(2);
        assertThat(Dump.of(target, "t", "k, a, WRITETIME(a), b, WRITETIME(b), TTL(b)"))
                .containsExactly("1|new|2000|null|null|null", "2|x|3000|y|4000|null");
        assertThat(in(target, "SELECT TTL(a) FROM t WHERE p = # AND k = 2").getInt(0))
                .isBetween(570, 600);
    }

    @Test
    void verifyFindsTheOldCellsOfARowThatIsWrittenAgainBetweenItsTwoScans() {
        in(target, "INSERT INTO t (p, k, a, b) VALUES (#, 1, 'deleted', 'deleted') USING TIMESTAMP 1000");
        bench.afterFirstRead(() ->
                Stream.of(legacy, target).forEach(store -> in(store, "UPDATE t SET a = 'new' WHERE p = # AND k = 1")));

        SyncReport report = bench.run(Task.VERIFY);

        assertThat(report.verdict()).isEqualTo(Verdict.DIFFERENT);
        assertThat(report.counts().unresolved()).isOne();
        assertThat(report.differences())
                .extracting(Difference::kind, Difference::columns)
                .containsExactly(tuple(Difference.Kind.EXTRA_CELL, List.of("b")));
    }

    @Test
    void copyWritesNoTombstones() {
        in(legacy, "INSERT INTO t (p, k, a, b, tags) VALUES (#, 1, 'x', null, []) USING TIMESTAMP 1000");

        bench.run(Task.COPY);

        in(target, "UPDATE t USING TIMESTAMP 5 SET b = 'shows', tags = [1] WHERE p = # AND k = 1");
        assertThat(rows(target)).containsExactly("1|x|shows|[1]");
    }

    @Test
    void copyDoesNotUndoADeleteThatOvertakesIt() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x')");
        in(legacy, "INSERT INTO t (p, k, a, tags) VALUES (#, 2, 'y', [1])");
        in(legacy, "INSERT INTO t (p, k) VALUES (#, 3)");
        bench.afterFirstRead(
                () -> Stream.of(legacy, target).forEach(store -> in(store, "DELETE FROM t WHERE p = # AND k > 1")));

        assertThat(bench.run(Task.COPY).counts().copied()).isEqualTo(3);

        assertThat(rows(target)).containsExactly("1|x|null|null");
    }

    @Test
    void aStalledPageIsReadAgainAndNotSent() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x')");
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 2, 'y')");
        bench.timing = new Timing(Duration.ofMillis(700), Duration.ofSeconds(1));
        bench.afterFirstRead(() -> {
            in(legacy, "DELETE FROM t WHERE p = # AND k = 2");
            Futures.pause(Duration.ofMillis(750));
        });

        assertThat(bench.run(Task.COPY).verdict()).isEqualTo(Verdict.COPIED);

        assertThat(rows(target)).containsExactly("1|x|null|null");
    }

    @Test
    void aCopiedRowOutlivesItsCellsAsAnInsertedOneDoes() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x')");
        in(legacy, "INSERT INTO t (p, k) VALUES (#, 2)");

        bench.run(Task.COPY);
        Stream.of(legacy, target).forEach(store -> in(store, "UPDATE t SET a = null WHERE p = # AND k = 1"));

        assertThat(rows(target)).hasSize(2).isEqualTo(rows(legacy));
    }

    @Test
    void aCollectionThatIsNotFrozenKeepsItsTtl() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x')");
        in(legacy, "UPDATE t USING TTL 600 SET tags = [1, 2] WHERE p = # AND k = 1");

        bench.run(Task.COPY);

        assertThat(in(target, "SELECT TTL(tags) FROM t WHERE p = #").getList(0, Integer.class))
                .hasSize(2)
                .allMatch(ttl -> ttl > 570 && ttl <= 600);
        assertThat(bench.run(Task.VERIFY).verdict()).isEqualTo(Verdict.CLEAN);
    }

    @Test
    void aRecentWriteDoesNotHideAnUncopiedRow() {
        in(legacy, "INSERT INTO t (p, k, a, b) VALUES (#, 1, 'x', 'y') USING TIMESTAMP 1000");
        Stream.of(legacy, target).forEach(store -> in(store, "UPDATE t SET a = 'z' WHERE p = # AND k = 1"));
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 2, 'just now')");

        assertThat(bench.run(Task.VERIFY).differences())
                .extracting(Difference::kind, Difference::key, Difference::columns)
                .containsExactlyInAnyOrder(
                        tuple(MISSING_CELL, "(p=" + p + ", k=1)", List.of("b")),
                        tuple(MISSING_ROW, "(p=" + p + ", k=2)", List.of("a")));
    }

    @Test
    void aMirrorThatLandsLateIsNoDifference() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x')");
        in(target, "INSERT INTO t (p, k, a) VALUES (#, 2, 'deleted in legacy') USING TIMESTAMP 1000");
        bench.timing = new Timing(Duration.ofSeconds(20), Duration.ofSeconds(30));
        AtomicInteger checks = new AtomicInteger();
        bench.onCheck = () -> {
            switch (checks.incrementAndGet()) {
                case 4 -> in(target, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x')");
                case 9 -> in(target, "DELETE FROM t WHERE p = # AND k = 2");
                default -> {}
            }
        };

        assertThat(bench.run(Task.VERIFY).verdict()).isEqualTo(Verdict.CLEAN);
        assertThat(checks.get()).isGreaterThan(9);
    }

    @Test
    void repairGetsPastTombstonesAndNewerCells() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x') USING TIMESTAMP 1000");
        in(target, "DELETE FROM t USING TIMESTAMP 2000 WHERE p = # AND k = 1");
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 2, 'x') USING TIMESTAMP 1000");
        in(target, "INSERT INTO t (p, k, a, b) VALUES (#, 2, 'wrong', 'extra')");
        in(legacy, "INSERT INTO t (p, k) VALUES (#, 3)");
        in(target, "DELETE FROM t WHERE p = # AND k = 3");
        in(target, "INSERT INTO t (p, k) VALUES (#, 4)");

        SyncReport report = bench.run(Task.REPAIR);

        assertThat(report.verdict()).isEqualTo(Verdict.CLEAN);
        assertThat(report.counts().found()).isEqualTo(Map.of(MISSING_ROW, 2L, CHANGED_CELL, 1L, EXTRA_ROW, 1L));
        assertThat(rows(target)).hasSize(3).isEqualTo(rows(legacy));
    }

    @Test
    void aRepairThatDoesNotShowIsUnresolved() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x') USING TIMESTAMP 1000");
        in(target, "DELETE FROM t USING TIMESTAMP 8000000000000000 WHERE p = # AND k = 1");

        SyncReport report = bench.run(Task.REPAIR);

        assertThat(report.verdict()).isEqualTo(Verdict.DIFFERENT);
        assertThat(report.counts().inserted()).isZero();
        assertThat(report.differences()).extracting(Difference::kind).containsExactly(MISSING_ROW);
    }

    @Test
    void repairHidesNoWriteThatIsStillOnItsWay() {
        in(legacy, "INSERT INTO t (p, k, a) VALUES (#, 1, 'x') USING TIMESTAMP 1000");
        in(target, "INSERT INTO t (p, k, a, b) VALUES (#, 1, 'wrong', 'extra') USING TIMESTAMP 2000");
        in(target, "INSERT INTO t (p, k, a) VALUES (#, 2, 'extra') USING TIMESTAMP 2000");
        bench.timing = new Timing(Duration.ofSeconds(20), Duration.ofSeconds(60));
        long stamped = Timestamps.now();

        assertThat(bench.run(Task.REPAIR).verdict()).isEqualTo(Verdict.CLEAN);

        in(target, "UPDATE t USING TIMESTAMP " + stamped + " SET a = 'live', b = 'live' WHERE p = # AND k IN (1, 2)");
        assertThat(rows(target)).containsExactly("1|live|live|null", "2|live|live|null");
    }

    @Test
    void repairDeletesNothingOnceTheRouteHasChanged() {
        in(target, "INSERT INTO t (p, k, a) VALUES (#, 1, 'written under the new route')");
        bench.onConfirm = () -> {
            throw new JobHaltedException("changed");
        };

        assertThatThrownBy(() -> bench.run(Task.REPAIR)).isInstanceOf(JobHaltedException.class);

        assertThat(rows(target)).hasSize(1);
    }

    @Test
    void reverseRepairDoesNotDoubleALegacyList() {
        for (CqlSession store : List.of(legacy, target)) {
            in(store, "INSERT INTO t (p, k, a, tags) VALUES (#, 1, 'x', [1, 2]) USING TIMESTAMP 1000");
            in(store, "INSERT INTO t (p, k, tags) VALUES (#, 2, [3]) USING TIMESTAMP 1000");
        }
        in(target, "UPDATE t USING TIMESTAMP 1000 SET tags = tags + [3] WHERE p = # AND k = 1");
        in(target, "UPDATE t SET tags = null WHERE p = # AND k = 2");

        assertThat(bench.run(Task.REPAIR, Phase.READ_TARGET).counts().updated()).isEqualTo(2);

        assertThat(rows(legacy)).containsExactly("1|x|null|[1, 2, 3]", "2|null|null|null");
    }

    @Test
    void aSourceNeedsNeitherTokensNorWriteTimes() {
        Map<Integer, String> catalogue = new TreeMap<>(Map.of(1, "one", 2, "two"));
        UnitRunner.Stores cql = bench.stores;
        bench.stores = new UnitRunner.Stores() {
            @Override
            public RowSource source(Role role, Task task) {
                return new MapSource(catalogue);
            }

            @Override
            public Destination destination(Role role) {
                return cql.destination(role);
            }

            @Override
            public Side side(Role role, TimeRange times) {
                return cql.side(role, times);
            }

            @Override
            public long floor() {
                return cql.floor();
            }
        };
        try {
            bench.run(Task.COPY);
            catalogue.putAll(Map.of(2, "changed", 3, "three"));
            catalogue.remove(1);

            assertThat(bench.run(Task.REPAIR).counts())
                    .extracting(Counts::inserted, Counts::updated, Counts::deleted)
                    .containsExactly(1L, 1L, 1L);
            assertThat(rows(target)).containsExactly("2|changed|null|null", "3|three|null|null");
        } finally {
            bench.stores = cql;
        }
    }

    private final class MapSource implements RowSource {
        private final Map<Integer, String> values;

        MapSource(Map<Integer, String> values) {
            this.values = values;
        }

        @Override
        public List<Part> parts(TimeRange times, int wanted) {
            return List.of(new Part("catalogue", "", ""));
        }

        @Override
        public Scan scan(Part part, Detail detail) {
            Iterator<Integer> keys = values.keySet().iterator();
            return new Scan() {
                @Override
                public boolean hasMore() {
                    return keys.hasNext();
                }

                @Override
                public List<StoredRow> next(int rows) {
                    return List.of(row(keys.next()));
                }
            };
        }

        @Override
        public List<StoredRow> lookUp(List<RowKey> keys, Detail detail) {
            return keys.stream()
                    .map(key -> key.get(1).getInt(0))
                    .map(k -> values.containsKey(k) ? row(k) : null)
                    .toList();
        }

        private StoredRow row(int k) {
            Cell a = new Cell(UTF_8.encode(values.get(k)), Cell.UNKNOWN, Expiry.NEVER);
            return new StoredRow(
                    new RowKey(List.of(CqlValues.integer(p), CqlValues.integer(k)), 1),
                    Arrays.asList(a, null, null),
                    null,
                    null,
                    null);
        }
    }

    private Row in(CqlSession store, String cql) {
        return store.execute(cql.replace("#", String.valueOf(p))).one();
    }

    private static List<String> rows(CqlSession store) {
        return Dump.of(store, "t", "k, a, b, tags");
    }
}
