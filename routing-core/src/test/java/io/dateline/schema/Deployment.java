package io.dateline.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.oracle.Stores;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;

/**
 * A legacy table {@code t}, a plain twin that is given the same statements, and the instances that migrate the first.
 * Their legacy session keeps no schema metadata, so they learn of a change only by looking.
 */
final class Deployment implements AutoCloseable {
    static final String COLUMNS = "(k int, at timestamp, n int, card text, PRIMARY KEY (k, at))";
    static final Instant JANUARY = Instant.parse("2024-01-15T00:00:00Z");
    static final Instant FEBRUARY = Instant.parse("2024-02-05T00:00:00Z");
    static final Instant CUTOVER = Instant.parse("2024-01-01T00:00:00Z");
    static final Duration WAIT = Duration.ofSeconds(30);

    private static final MigrationSettings QUICK = MigrationSettings.DEFAULT
            .withPoll(Duration.ofMillis(100))
            .withDeadlineAndGrace(Duration.ofMillis(2000), Duration.ofMillis(2100));

    final Stores stores = new Stores();
    CqlSession target = stores.target.node().session();
    private final List<Dateline> instances = new ArrayList<>();

    record Instance(Dateline dateline, RoutedTable table) {
        void put(int k, Instant at, Object... namesAndValues) {
            Map<String, Object> values = new HashMap<>(Map.of("k", k, "at", at));
            for (int i = 0; i < namesAndValues.length; i += 2) {
                values.put((String) namesAndValues[i], namesAndValues[i + 1]);
            }
            table.write(Mutation.insert(values));
        }

        /** Some columns of every row, or with no names all of them. */
        List<String> rows(String... columns) {
            return text(table.list(Query.all().select(columns)));
        }

        Sync sync() {
            return dateline.sync("t").with(SyncOptions.DEFAULT.withSplits(2).withYielding(false));
        }

        void migrate(Scope scope) {
            assertThat(sync().migrate(scope).await().stoppedBecause()).isNull();
        }

        void move(Move move) {
            dateline.migration("t").move(move, WAIT);
        }
    }

    static TableSpec.Builder plain() {
        return TableSpec.builder("t");
    }

    static TableSpec.Builder monthly() {
        return plain().time("at").target(Layout.of(Split.MONTH).withBuckets(2));
    }

    static ConditionFactory soon() {
        return await().atMost(WAIT).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50));
    }

    /** Runs CQL on the legacy table and on its twin, for which %s stands. */
    void onBoth(String cql) {
        onLegacy(cql.formatted("t"));
        onLegacy(cql.formatted("twin"));
    }

    ResultSet onLegacy(String cql) {
        return stores.legacy.session().execute(cql);
    }

    ResultSet onTarget(String cql) {
        return stores.target.session().execute(cql);
    }

    List<String> twin(String columns) {
        return text(onLegacy("SELECT " + columns + " FROM twin").all());
    }

    List<String> targetColumns(String table) {
        return stores.onTarget(
                        "SELECT column_name FROM system_schema.columns WHERE keyspace_name = ? AND table_name = ?",
                        stores.target.name(),
                        table)
                .map(row -> row.getString(0))
                .all();
    }

    /** Runs the statements that a message lists, one to a line, or ends with. */
    void follow(Throwable advice) {
        Matcher statements = Pattern.compile("(ALTER|CREATE) [^;]*(?=;)").matcher(advice.getMessage());
        assertThat(statements.find()).as(advice.getMessage()).isTrue();
        do {
            onTarget(statements.group());
        } while (statements.find());
    }

    Instance start(TableSpec.Builder spec) {
        return start(stores.dateline(Stores.smallPages(stores.legacy.node()), target, FEBRUARY), spec);
    }

    Instance startRetired(TableSpec.Builder spec) {
        return start(stores.dateline(FEBRUARY), spec.legacyRetired(true));
    }

    void stop() {
        instances.forEach(Dateline::close);
        instances.clear();
    }

    @Override
    public void close() {
        stop();
        stores.close();
    }

    static List<String> text(List<Row> rows) {
        return rows.stream().map(Row::getFormattedContents).sorted().toList();
    }

    Instance start(Dateline.Builder builder, TableSpec.Builder spec) {
        Dateline dateline = builder.migration(QUICK).build();
        instances.add(dateline);
        return new Instance(dateline, dateline.open(spec.build()));
    }
}
