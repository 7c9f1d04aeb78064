package io.dateline.benchmarks;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.benchmarks.app.Application;
import io.dateline.benchmarks.app.PlainPositions;
import io.dateline.benchmarks.app.Position;
import io.dateline.benchmarks.app.RoutedPositions;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;

/** Two nodes, each behind a proxy that adds the round trip. */
final class Rig implements AutoCloseable {
    static final Instant YEAR_START = Instant.parse("2025-01-01T00:00:00Z");
    static final Instant YEAR_END = Instant.parse("2026-01-01T00:00:00Z");

    static final String FOUR_BUCKETS = "dateline.tables.position.buckets=4";

    private final List<CassandraNode> nodes = CassandraNode.builder()
            .jvmOptions("-Xms4g", "-Xmx4g", "-XX:TieredStopAtLevel=4")
            .startSeparate(2);
    private final FaultProxy legacy = FaultProxy.to(nodes.get(0));
    private final FaultProxy target = FaultProxy.to(nodes.get(1));
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private @Nullable Deployment year;

    /** A running application, with empty tables of its own. */
    record Deployment(
            ConfigurableApplicationContext context, TestKeyspace legacy, TestKeyspace target, List<String> properties) {

        RoutedPositions routed() {
            return context.getBean(RoutedPositions.class);
        }

        PlainPositions plain() {
            return context.getBean(PlainPositions.class);
        }
    }

    FaultProxy legacy() {
        return legacy;
    }

    FaultProxy target() {
        return target;
    }

    void addRoundTrip(Duration time) {
        legacy.delay(time);
        target.delay(time);
    }

    /** One account's 120,000 rows of a year, as 12 months of 10 buckets in the target and as legacy's plain table. */
    Deployment year() {
        if (year == null) {
            year = deploy("TARGET", YEAR_START);
            List<Position> rows = Position.spread(1, YEAR_START, YEAR_END, 120_000);
            year.routed().saveAll(rows);
            HandWritten.load(year.legacy().session(), "plain", rows);
        }
        return year;
    }

    /** Deploys with a fixed route. */
    Deployment deploy(String phase, Instant cutover, String... more) {
        Stream<String> route = Stream.of(
                "dateline.tables.position.route.phase=" + phase, "dateline.tables.position.route.cutover=" + cutover);
        return deploy(Stream.concat(route, Stream.of(more)).toArray(String[]::new));
    }

    Deployment deploy(String... more) {
        return deploy(
                Application.class,
                List.of("CREATE TABLE position " + Position.COLUMNS, "CREATE TABLE plain " + Position.COLUMNS),
                more);
    }

    /** Takes the statements that make legacy's tables. */
    Deployment deploy(Class<?> application, List<String> schema, String... more) {
        TestKeyspace inLegacy = nodes.get(0).newKeyspace();
        TestKeyspace inTarget = nodes.get(1).newKeyspace();
        schema.forEach(inLegacy.session()::execute);
        List<String> properties = new ArrayList<>(List.of(more));
        properties.addAll(store("spring.cassandra", legacy, inLegacy));
        properties.addAll(store("dateline.target", target, inTarget));
        ConfigurableApplicationContext context = Application.start(application, properties);
        closers.push(context::close);
        return new Deployment(context, inLegacy, inTarget, properties);
    }

    /** A session for a baseline, through the same proxy as the application's. */
    CqlSession session(FaultProxy store, TestKeyspace keyspace) {
        CqlSession session =
                store.sessionBuilder().withKeyspace(keyspace.name()).build();
        closers.push(session::close);
        return session;
    }

    /** A session on a new keyspace, through one of the proxies. */
    CqlSession newSession(FaultProxy store) {
        return session(store, nodes.get(store.equals(legacy) ? 0 : 1).newKeyspace());
    }

    /** Closes something before all that was opened earlier. */
    void closeLater(Runnable close) {
        closers.push(close);
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
        legacy.close();
        target.close();
        nodes.forEach(CassandraNode::close);
    }

    private static List<String> store(String prefix, Endpoint endpoint, TestKeyspace keyspace) {
        return List.of(
                prefix + ".contact-points=" + endpoint.hostAndPort(),
                prefix + ".local-datacenter=" + endpoint.datacenter(),
                prefix + ".keyspace-name=" + keyspace.name());
    }
}
