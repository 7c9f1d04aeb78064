package io.dateline.session;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.SyncOptions;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The same tables in two keyspaces, of which one is routed. Closing it fails if the two have answered differently. */
final class Twins implements AutoCloseable {
    final TestKeyspace legacy;
    final TestKeyspace target;
    final Dateline dateline;

    private final TestKeyspace plain;
    private final List<String> differences = new ArrayList<>();
    private String step = "";

    Twins() {
        this(SharedNodes.legacy(), session -> session);
    }

    /** Takes what makes the target's session into a stand-in for another store. */
    Twins(CassandraNode node, Function<CqlSession, CqlSession> standIn) {
        this(node, SharedNodes.target(), standIn);
    }

    Twins(CassandraNode node, CassandraNode targetNode, Function<CqlSession, CqlSession> standIn) {
        target = targetNode.newKeyspace();
        legacy = node.newKeyspace();
        plain = node.newKeyspace();
        dateline = Dateline.builder()
                .legacy(Store.of(legacy.session()))
                .target(Store.of(standIn.apply(target.node().session())).withKeyspace(target.name()))
                .calendar(Clock.fixed(Application.AT, ZoneOffset.UTC))
                .migration(Application.QUICK.withDeadlineAndGrace(Duration.ofSeconds(6), Duration.ofSeconds(7)))
                .sync(SyncOptions.DEFAULT.withSplits(1).withYielding(false))
                .build();
    }

    /** Runs statements in both keyspaces without Dateline's knowledge. */
    void aside(String... cql) {
        for (String each : cql) {
            plain.session().execute(each);
            legacy.session().execute(each);
        }
    }

    void open(TableSpec.Builder spec) {
        dateline.open(spec.build());
    }

    void force(String table, Phase phase, Scope scope) {
        step = table + " in " + phase;
        dateline.migration(table).move(Move.to(phase, scope).forced(), Duration.ofSeconds(30));
    }

    /** Takes all the rows of a scope to READ_TARGET, through every gate. */
    void migrate(String table, Scope scope) {
        step = table + " migrated for " + scope;
        MigrateReport report = dateline.sync(table).migrate(scope).await();
        assertThat(report.complete()).as("%s", report).isTrue();
    }

    /** Takes one statement to a line. The rows of one that ends with "-- in any order" may come so. */
    void compareEach(String script) {
        script.lines().forEach(this::compare);
    }

    void compare(String cql, Object... values) {
        compare(cql, session -> SimpleStatement.newInstance(cql, values).setPageSize(2));
    }

    void compare(String name, Function<CqlSession, Statement<?>> statement) {
        StringBuilder errors = new StringBuilder();
        List<String> expected = answer(plain.session(), statement, errors);
        List<String> actual = answer(dateline.session(), statement, errors);
        if (name.endsWith("-- in any order")) {
            expected = expected.stream().sorted().toList();
            actual = actual.stream().sorted().toList();
        }
        if (!actual.equals(expected)) {
            differences.add("%n%s: %s%n   plain: %s%n  routed: %s%s".formatted(step, name, expected, actual, errors));
        }
    }

    private static List<String> answer(
            CqlSession session, Function<CqlSession, Statement<?>> statement, StringBuilder errors) {
        try {
            ResultSet result = session.execute(statement.apply(session));
            List<String> lines =
                    new ArrayList<>(result.map(Row::getFormattedContents).all());
            for (ColumnDefinition column : result.getColumnDefinitions()) {
                lines.add(column.getType().asCql(false, true).replaceAll("test_\\w+\\.", ""));
            }
            return lines;
        } catch (RuntimeException e) {
            errors.append("\n  ").append(e);
            return List.of(e.getClass().getSimpleName());
        }
    }

    @Override
    public void close() {
        dateline.close();
        List.of(legacy, target, plain).forEach(TestKeyspace::close);
        assertThat(differences).isEmpty();
    }
}
