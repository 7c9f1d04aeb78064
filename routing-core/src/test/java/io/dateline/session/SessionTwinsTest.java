package io.dateline.session;

import static io.dateline.session.Application.ALL;
import static io.dateline.session.Application.AT;
import static io.dateline.session.Application.BUCKETED;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.migration.Scope;
import io.dateline.sync.Lifetime;
import io.dateline.sync.Sync;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.StrictStore;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Types, keys, stores and changes of schema that the random CQL of the differential test does not have. */
@Tag("slow")
class SessionTwinsTest {
    @Test
    void valuesOfEveryTypeAreTakenAndRefusedAsByAPlainTable() {
        try (Twins twins = new Twins()) {
            twins.aside(
                    "CREATE TYPE inner_t (x int, y text)",
                    "CREATE TYPE outer_t (i frozen<inner_t>, l frozen<list<frozen<inner_t>>>)",
                    "CREATE TABLE t (k text, at timeuuid, b blob, ip inet, tm time, du duration, vi varint, v vector<float,2>, o outer_t, ts timestamp, d date, a ascii, l list<int>, fl frozen<list<int>>, m map<int,frozen<inner_t>>, sm smallint, f float, bo boolean, de decimal, PRIMARY KEY (k, at)) WITH default_time_to_live = 100000",
                    "CREATE TABLE other (k int PRIMARY KEY, n int)");
            twins.target
                    .node()
                    .session()
                    .execute("CREATE TYPE " + twins.target.name() + ".inner_t" + " (y text, x int)");
            twins.open(TableSpec.builder("t")
                    .time("at")
                    .account("k")
                    .compressed("a")
                    .target(Layout.of(Split.MONTH).withBuckets(2)));
            for (Phase phase : List.of(Phase.READ_TARGET, Phase.TARGET)) {
                twins.force("t", phase, ALL);
                String row = " WHERE k = 'a' AND at = minTimeuuid('2024-02-05 10:00Z')";
                for (String set : """
                    b = 0x
                    b = bigintAsBlob(3)
                    ip = '::1'
                    ip = '10.0.0.1'
                    tm = '10:11:12.5'
                    tm = '10:11'
                    tm = 5
                    du = 1h30m
                    du = P1Y2M
                    du = -2d
                    du = '1h'
                    du = P0001-02-03T04:05:06
                    du = 0
                    vi = 123456789012345678901234567890
                    v = [1.5, 2]
                    v = [1.5]
                    v = fromJson('[3, 4]')
                    o = {i: {x: 1, y: 'a'}, l: [{y: 'b'}]}
                    o.i = {x: 2}
                    m[1] = {x: 3, y: 'c'}
                    m = m + {2: {x: 4, y: 'c'}}
                    ts = '2024-02-05'
                    ts = '2024-02-05+0100'
                    ts = '2024-02-05 10:00:01.5-03'
                    ts = '2024-02-05T10:00:01.123456+05:30'
                    ts = '2024-02-05 10:00 PST'
                    ts = '2024-07-05 10:00:00 CET'
                    ts = '2024-07-05 10:00:00 Europe/Berlin'
                    ts = '2024-07-05 10:00:00 UTC'
                    ts = '2024-2-5 1:2'
                    ts = ''
                    ts = '12345'
                    ts = toTimestamp(minTimeuuid(5))
                    d = '2024-02-05'
                    d = '2024-2-5'
                    d = 2147483650
                    d = '-0001-02-05'
                    a = 'é'
                    a = 'ok'
                    a = ''
                    sm = 40000
                    sm = blobAsSmallint(0x01)
                    f = NaN
                    f = 1e3
                    de = 1.50e3
                    bo = TRUE
                    l = [1, null]
                    fl = []""".lines().toList()) {
                    twins.compare("UPDATE t SET " + set + row);
                    String column = set.replaceFirst("\\W.*", "");
                    twins.compare("SELECT " + column + ", k FROM t WHERE k = 'a' AND at >= minTimeuuid('2024-01-01Z')");
                }
                twins.compare("SELECT * FROM t" + row);
                for (String column : List.of("b", "ip", "tm", "du", "vi", "ts", "d", "a", "l", "fl", "m", "sm", "de")) {
                    twins.compare("UPDATE t SET " + column + " = ?" + row, "é");
                    twins.compare("UPDATE t SET " + column + " = ?" + row, "\u0001bcdefg");
                    twins.compare("SELECT k FROM t WHERE k = 'a' AND " + column + " = ? ALLOW FILTERING", "zbcdefg");
                }
                twins.compare("UPDATE t SET l = l + ?" + row, "é");
                twins.compare("SELECT k FROM t WHERE k = 'a' AND at = ?", UUID.randomUUID());
                twins.compare("SELECT k FROM t WHERE k = 'a' AND at IN ?", "abc");
                twins.compare("SELECT k FROM t WHERE k = ?", ByteBuffer.wrap(new byte[] {(byte) 0xff}));
                twins.compare("SELECT k FROM t WHERE k = ?", "x".repeat(70000));
                twins.compare(
                        "named",
                        session -> SimpleStatement.newInstance(
                                "UPDATE t USING TTL ? SET sm = ?, vi = :z WHERE k = ? AND at = minTimeuuid('2024-02-05 10:00Z')",
                                Map.of("\"[ttl]\"", 50000, "sm", (short) 4, "z", BigInteger.TEN, "k", "a")));
                twins.compareEach("""
                    SELECT sm, vi FROM t WHERE k = 'a'
                    DELETE FROM t WHERE k = 'b' AND at = minTimeuuid('2031-02-05Z') IF EXISTS
                    UPDATE t SET sm = 1 WHERE k = 'b' AND at = minTimeuuid('2032-02-05Z') IF sm = 2
                    INSERT INTO t (k, at, sm) VALUES ('b', minTimeuuid('2033-02-05Z'), 1) IF NOT EXISTS
                    INSERT INTO t (k, at, sm) VALUES ('b', minTimeuuid('2033-02-05Z'), 2) IF NOT EXISTS
                    UPDATE t SET l = l + [1] WHERE k = 'b' AND at = minTimeuuid('2034-02-05Z')
                    UPDATE t SET sm = 7 WHERE k = 'b' AND at = minTimeuuid('2035-02-05Z') IF sm = null
                    INSERT INTO t (k, at) VALUES ('b', minTimeuuid('2024-02-01Z')) USING TTL 0
                    INSERT INTO t (k, at, sm) VALUES ('b', minTimeuuid('2024-02-02Z'), 1)
                    INSERT INTO t (k, at, sm) VALUES ('b', minTimeuuid('2024-02-03Z'), 1)
                    INSERT INTO t JSON '{"k":"b","at":"00000000-c400-11ee-8080-808080808080","du":"1h","b":"0x01","ip":"1.2.3.4","tm":"01:02:03","v":[1,2],"vi":"5","d":"2024-01-01","bo":"true","o":{"i":{"x":1}}}'
                    SELECT * FROM t WHERE k = 'b'
                    SELECT at FROM t WHERE k = 'b' AND at < now()
                    SELECT at FROM t WHERE k = 'b' AND at < maxTimeuuid(currentTimestamp() - 1d)
                    SELECT min(at), max(tm), sum(vi), avg(vi), max(ip), count(du), sum(f), avg(sm) FROM t WHERE k = 'b'
                    SELECT sum(vi), avg(de), avg(f) FROM t WHERE k = 'zz'
                    BEGIN BATCH USING TIMESTAMP 5 INSERT INTO t (k, at, sm) VALUES ('c', minTimeuuid('2024-02-03Z'), 1) INSERT INTO other (k, n) VALUES (1, 1) APPLY BATCH
                    SELECT writetime(sm) FROM t WHERE k = 'c'
                    SELECT writetime(n) FROM other
                    BEGIN BATCH INSERT INTO t (k, at, sm) VALUES ('d', minTimeuuid('2024-02-03Z'), 1) INSERT INTO other (k, n) VALUES (1, 1) IF NOT EXISTS APPLY BATCH
                    SELECT at FROM t WHERE k = 'd'""");
                twins.compare(
                        "serial",
                        session -> SimpleStatement.newInstance("SELECT at FROM t WHERE k = 'b'")
                                .setConsistencyLevel(ConsistencyLevel.SERIAL));
                twins.compare(
                        "serial1",
                        session -> SimpleStatement.newInstance("SELECT at FROM t" + row)
                                .setConsistencyLevel(ConsistencyLevel.SERIAL));
                for (BatchType type : List.of(BatchType.LOGGED, BatchType.UNLOGGED)) {
                    twins.compare("large " + type, session -> {
                        BatchStatementBuilder b = BatchStatement.builder(type);
                        for (int i = 0; i < 40; i++) {
                            b.addStatement(SimpleStatement.newInstance(
                                    "INSERT INTO t (k, at, b) VALUES ('e', minTimeuuid(?), ?)",
                                    AT.plusSeconds(i),
                                    ByteBuffer.allocate(2000)));
                        }
                        return b.build();
                    });
                }
                twins.compare(
                        "ddl in batch",
                        session -> BatchStatement.newInstance(
                                BatchType.LOGGED, SimpleStatement.newInstance("DROP TABLE nothing")));
                twins.compare("DELETE FROM t WHERE k IN ('a', 'b', 'e')");
            }
        }
    }

    private static final String KEYS = """
        INSERT INTO s (k, st) VALUES (1, 1)
        INSERT INTO s (k) VALUES (2)
        SELECT * FROM s WHERE k = 1
        UPDATE s SET st = 2 WHERE k = 1 IF st = 1
        UPDATE s SET sl = sl + [1] WHERE k = 1
        BEGIN BATCH INSERT INTO s (k, sl) VALUES (6, [1]) DELETE sl FROM s WHERE k = 6 IF st = null APPLY BATCH
            SELECT sl FROM s WHERE k = 6
            INSERT INTO s (k, st) VALUES (3, 1) IF NOT EXISTS
        INSERT INTO s (k, st) VALUES (3, 1) IF NOT EXISTS
        INSERT INTO s JSON '{"k": 4, "st": 4}' DEFAULT UNSET
        INSERT INTO s JSON '{"k": 5, "st": 4}'
        UPDATE s SET n = 1, st = 5 WHERE k = 1 AND c = 1 IF st = 2
        UPDATE s SET n = 2 WHERE k = 1 AND c = 2 IF st = 2
        DELETE st FROM s WHERE k = 3 IF EXISTS
        DELETE FROM s WHERE k = 1 IF st = 9
        SELECT * FROM s WHERE k IN (1, 2, 3, 4, 5)
        SELECT DISTINCT k, st FROM s WHERE k IN (1, 3)
        SELECT count(*) FROM s WHERE k IN (1, 2, 3, 4, 5)
        DELETE FROM s WHERE k = 1 IF st = 5
        SELECT * FROM s WHERE k IN (1, 2, 3, 4, 5)
        DELETE FROM s WHERE k IN (1, 2, 3, 4, 5)
        INSERT INTO o (k, day) VALUES (1, '2024-02-05')
        INSERT INTO o (k, day) VALUES (1, '2024-02-06') IF NOT EXISTS
        INSERT INTO o (k, day) VALUES (1, '2024-02-06') IF NOT EXISTS
        INSERT INTO o (k, day) VALUES (1, '2024-01-06') IF NOT EXISTS USING TTL 500
        BEGIN BATCH INSERT INTO o (k, day) VALUES (1, '2024-02-07') INSERT INTO o (k, day) VALUES (1, '2024-02-08') DELETE FROM o WHERE k = 1 AND day > '2024-02-09' APPLY BATCH
        SELECT * FROM o WHERE k = 1
        SELECT JSON * FROM o WHERE k = 1
        SELECT count(*), max(day) FROM o WHERE k = 1
        DELETE FROM o WHERE k = 1 AND day = '2024-02-06' IF EXISTS
        DELETE FROM o WHERE k = 1 AND day = '2024-02-06' IF EXISTS
        SELECT * FROM o WHERE k = 1 ORDER BY day DESC
        DELETE FROM o WHERE k = 1""";

    private static void keys(CassandraNode node, Function<CqlSession, CqlSession> target) {
        try (Twins twins = new Twins(node, target)) {
            twins.aside(
                    "CREATE TABLE s (k int, c int, st int static, sl list<int> static, n int, PRIMARY KEY (k, c))",
                    "CREATE TABLE o (k int, day date, PRIMARY KEY (k, day))");
            twins.open(TableSpec.builder("s").account("k"));
            twins.open(TableSpec.builder("o").account("k").time("day").target(BUCKETED));
            twins.force("s", Phase.TARGET, Scope.accounts("3"));
            twins.compareEach(KEYS);
            for (Phase phase : List.of(Phase.READ_TARGET, Phase.TARGET)) {
                twins.force("s", phase, Scope.accounts(List.of("1", "2", "4", "5")));
                twins.force("o", phase, ALL);
                if (phase == Phase.READ_TARGET) {
                    // Cassandra 3.11 cannot tell how long a bare key or a list's element lives.
                    Sync ofStatics = twins.dateline.sync("s").stating(Lifetime.NONE);
                    ofStatics.backfill(Scope.accounts("1")).await();
                    Sync ofKeys = twins.dateline.sync("o").stating(Lifetime.NONE);
                    ofKeys.backfill(Scope.accounts("1").from(AT)).await();
                }
                twins.compareEach(KEYS);
            }
        }
    }

    @Test
    void staticCellsAndBareKeysFromAnOldLegacy() {
        keys(SharedNodes.legacy(CassandraVersion.V3_11), session -> session);
    }

    @Test
    void staticCellsAndBareKeysInKeyspaces() {
        keys(SharedNodes.legacy(), StrictStore::keyspaces);
    }

    @Test
    void staticCellsAndBareKeysInScylla() {
        keys(SharedNodes.legacy(), StrictStore::scylla);
    }

    @Test
    void changesOfSchemaAreFollowed() {
        try (Twins twins = new Twins()) {
            twins.aside(
                    "CREATE TABLE t (k int PRIMARY KEY, n int)",
                    "CREATE TABLE u (k int PRIMARY KEY, n int, x int, y int, l list<int>)");
            twins.open(TableSpec.builder("t"));
            twins.open(TableSpec.builder("u"));
            twins.compareEach("""
                DROP TABLE t
                SELECT * FROM t
                INSERT INTO t (k) VALUES (1)
                CREATE TABLE t (a text, b int, c counter, PRIMARY KEY (a, b))
                UPDATE t SET c = c + 1 WHERE a = 'a' AND b = 1
                SELECT * FROM t
                DROP TABLE t
                CREATE TABLE t (k int PRIMARY KEY, z text)
                INSERT INTO t (k, z) VALUES (1, 'z')
                SELECT * FROM t""");
            twins.force("u", Phase.READ_TARGET, Scope.all());
            twins.compare("INSERT INTO u (k, l) VALUES (1, [1])");
            twins.aside("ALTER TABLE u DROP x");
            twins.compare("INSERT INTO u (k, l) VALUES (1, [2])");
            twins.aside("ALTER TABLE u ADD z int");
            twins.compare("UPDATE u SET z = 1, l = l + [3] WHERE k = 1 IF n = null");
            twins.compare("SELECT * FROM u");
        }
    }
}
