package io.dateline.cases;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.oracle.Stores;
import io.dateline.testkit.RecordingSession;
import io.dateline.testkit.SharedNodes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A small table, {@code t (account, at, seq)}, on a pair of stores whose requests are recorded. */
final class Readings implements AutoCloseable {
    static final Condition ACCOUNT = Condition.eq("account", 1);
    static final Query ALL = Query.where(ACCOUNT);
    static final String COLUMNS =
            "(account bigint, at timestamp, seq int, n int, m decimal, label text, doc text, PRIMARY KEY (account, at, seq))";

    final Stores stores = new Stores();
    final RecordingSession legacy = RecordingSession.of(SharedNodes.legacy().session());
    final RecordingSession target;
    Instant now = at("2024-02-10");
    Limits limits = Limits.DEFAULT;
    private int seq;

    Readings() {
        this(SharedNodes.target().session());
    }

    Readings(CqlSession targetSession) {
        target = RecordingSession.of(targetSession);
        stores.onLegacy("CREATE TABLE " + stores.inLegacy("t") + " " + COLUMNS);
    }

    /** Month tables named {@code t_202401}, from the cutover on. */
    static TableSpec.Builder monthly(String cutover, int buckets) {
        return TableSpec.builder("t")
                .time("at")
                .account("account")
                .compressed("doc")
                .target(Layout.of(Split.MONTH).withBuckets(buckets).withPattern("t_{yyyyMM}"))
                .route(Route.of(Phase.TARGET, at(cutover)));
    }

    static Instant at(String time) {
        return Route.parseCutover(time, ZoneOffset.UTC);
    }

    static Query between(String from, String to) {
        return ALL.and(Condition.ge("at", at(from)), Condition.lt("at", at(to)));
    }

    static List<Object> column(List<Row> rows, String name) {
        return rows.stream().map(row -> row.getObject(name)).toList();
    }

    RoutedTable open(TableSpec.Builder spec) {
        return stores.open(stores.dateline(legacy, target, now).limits(limits), spec.build());
    }

    RoutedTable restart(TableSpec.Builder spec) {
        stores.stopInstances();
        return open(spec);
    }

    Mutation.Insert row(String time, Object... namesAndValues) {
        Map<String, Object> values = new HashMap<>(Map.of("account", 1, "at", at(time), "seq", seq++));
        for (int i = 0; i < namesAndValues.length; i += 2) {
            values.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return Mutation.insert(values);
    }

    List<Mutation> rows(String time, String column, Object... values) {
        return Arrays.stream(values)
                .<Mutation>map(value -> row(time, column, value))
                .toList();
    }

    /** The data tables that an action's requests name, legacy's first. */
    List<String> tablesTouchedBy(Runnable action) {
        legacy.clear();
        target.clear();
        action.run();
        return Stream.concat(legacy.tables().stream(), target.tables().stream().sorted())
                .map(name -> name.substring(name.indexOf('.') + 1).replace("\"", ""))
                .filter(name -> name.equals("t") || name.startsWith("t_"))
                .toList();
    }

    long countInTarget(String table) {
        return stores.onTarget("SELECT count(*) FROM " + stores.inTarget(table))
                .one()
                .getLong(0);
    }

    List<String> targetTables() {
        return stores.onTarget(
                        "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", stores.target.name())
                .map(row -> row.getString(0))
                .all();
    }

    @Override
    public void close() {
        stores.close();
    }
}
