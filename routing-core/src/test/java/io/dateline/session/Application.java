package io.dateline.session;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.TableSpec;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.migration.ShadowSettings;
import io.dateline.oracle.Stores;
import io.dateline.testkit.RecordingSession;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;

/** An application with a table {@code (account, at, n, id, doc, items)} of its own, which it uses through the routed session. */
final class Application implements AutoCloseable {
    static final Instant AT = Instant.parse("2024-02-05T00:00:00Z");
    static final Scope ALL = Scope.all().from(Instant.parse("2024-01-01T00:00:00Z"));
    static final Layout BUCKETED = Layout.PLAIN.withBuckets(3);
    static final MigrationSettings QUICK = MigrationSettings.DEFAULT.withPoll(Duration.ofMillis(100));

    private static final AtomicInteger TABLES = new AtomicInteger();

    final Stores stores;
    final String table = "s" + TABLES.incrementAndGet();
    final RecordingSession legacy;
    final RecordingSession target;
    MigrationSettings settings = QUICK;
    Dateline dateline;

    private final List<Dateline> started = new ArrayList<>();

    Application(Stores stores) {
        this(stores, stores.legacy.session(), stores.target.node().session());
    }

    Application(Stores stores, CqlSession legacy, CqlSession target) {
        this.stores = stores;
        this.legacy = RecordingSession.of(legacy);
        this.target = RecordingSession.of(target);
        onLegacy(
                "CREATE TABLE %s (account int, at timestamp, n int, id uuid, doc text, items list<int>, PRIMARY KEY (account, at))");
    }

    TableSpec.Builder spec() {
        return TableSpec.builder(table).time("at").account("account").target(BUCKETED);
    }

    Application start(TableSpec.Builder spec) {
        dateline = stores.dateline(legacy, target, AT)
                .migration(settings)
                .shadowReads(ShadowSettings.DEFAULT.withSamplePercent(0))
                .build();
        started.add(dateline);
        dateline.open(spec.build());
        return this;
    }

    /** Starts with a table that has no rows yet, and goes straight to a phase. */
    Application startIn(Phase phase) {
        return start(spec()).force(phase, ALL);
    }

    Application force(Phase phase, Scope scope) {
        migration().move(Move.to(phase, scope).forced(), Duration.ofSeconds(30));
        return this;
    }

    Migration migration() {
        return dateline.migration(table);
    }

    CqlSession session() {
        return dateline.session();
    }

    /** Takes CQL in which %s is the table, as all these methods do. */
    SimpleStatement statement(String cql, Object... values) {
        return SimpleStatement.newInstance(cql.replace("%s", table), values);
    }

    ResultSet execute(String cql, Object... values) {
        return session().execute(statement(cql, values));
    }

    ResultSet onLegacy(String cql, Object... values) {
        return stores.legacy.session().execute(statement(cql, values));
    }

    ResultSet onTarget(String cql, Object... values) {
        return stores.onTarget(cql.replace("%s", stores.inTarget(table)), values);
    }

    /** The statements that a store has been sent on the table. */
    List<Statement<?>> sentTo(RecordingSession store) {
        return store.statements().stream()
                .filter(statement -> textOf(statement).matches("(?s).*\\b" + table + "\\b.*"))
                .toList();
    }

    private static String textOf(Statement<?> statement) {
        if (statement instanceof BatchStatement batch) {
            return StreamSupport.stream(batch.spliterator(), false)
                    .map(Application::textOf)
                    .collect(joining(" "));
        }
        return statement instanceof BoundStatement bound
                ? bound.getPreparedStatement().getQuery()
                : ((SimpleStatement) statement).getQuery();
    }

    @Override
    public void close() {
        started.forEach(Dateline::close);
        started.clear();
    }
}
