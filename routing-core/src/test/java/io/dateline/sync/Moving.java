package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * One table, filled by raw CQL and on its way to another cluster. Legacy itself is the plain table. Statements call it
 * {@code t}, and all such tables share their keyspaces, which are dropped when the JVM exits.
 */
final class Moving implements AutoCloseable {
    private static final Map<CassandraVersion, List<TestKeyspace>> KEYSPACES = new ConcurrentHashMap<>();
    private static final AtomicInteger TABLES = new AtomicInteger();

    final CqlSession legacy;
    final CqlSession target;
    private final String name = "t" + TABLES.incrementAndGet();
    private Dateline dateline;

    Moving(CassandraVersion version, String... statements) {
        List<TestKeyspace> pair = KEYSPACES.computeIfAbsent(
                version,
                absent -> List.of(
                        SharedNodes.legacy(version).newKeyspace(),
                        SharedNodes.target().newKeyspace()));
        legacy = pair.get(0).session();
        target = pair.get(1).session();
        Stream.of(statements).forEach(cql -> run(legacy, cql));
    }

    ResultSet run(CqlSession store, String cql, Object... values) {
        return store.execute(cql.replaceAll("\\bt\\b", name), values);
    }

    Sync open() {
        return open(legacy, target);
    }

    Sync open(CqlSession toLegacy, CqlSession toTarget) {
        dateline = Dateline.builder()
                .legacy(Store.of(toLegacy)
                        .withKeyspace(legacy.getKeyspace().orElseThrow().asInternal()))
                .target(Store.of(toTarget))
                .migration(Fleet.PATIENT)
                .sync(Fleet.OPTIONS.withSplits(1))
                .build();
        dateline.open(TableSpec.builder(name).build());
        return dateline.sync(name);
    }

    RoutedTable table() {
        return dateline.tables().get(0);
    }

    Migration migration() {
        return dateline.migration(name);
    }

    void move(Phase phase) {
        migration().move(Move.to(phase, Scope.all()), Fleet.WAIT);
    }

    /** Migrates, and expects the first verification to be clean: the backfill alone was faithful. */
    void migrateWithoutRepair(Sync sync) {
        MigrateReport report = sync.migrate(Scope.all()).await();
        assertThat(report.complete()).as("%s", report).isTrue();
        assertThat(report.passes()).extracting(MigrateReport.Pass::kind).doesNotContain(JobStatus.Kind.REPAIR);
    }

    /** Compares the stores as they will be in so many seconds. */
    void assertEqualIn(String columns, int... seconds) {
        for (int ahead : seconds) {
            assertThat(rowsIn(target, columns, ahead)).as("in %d s", ahead).isEqualTo(rowsIn(legacy, columns, ahead));
        }
    }

    /** Reading at a later time is safe here, since each store is one node. */
    List<String> rowsIn(CqlSession store, String columns, int seconds) {
        SimpleStatement select = SimpleStatement.newInstance("SELECT JSON " + columns + " FROM " + name);
        if (seconds > 0) {
            select = select.setNowInSeconds((int) Instant.now().getEpochSecond() + seconds);
        }
        return store.execute(select).all().stream()
                .map(row -> row.getString(0))
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        if (dateline != null) {
            dateline.close();
        }
    }
}
