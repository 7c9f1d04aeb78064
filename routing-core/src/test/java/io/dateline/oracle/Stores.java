package io.dateline.oracle;

import static org.assertj.core.api.Assertions.catchThrowable;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import io.dateline.Dateline;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** A keyspace on each shared node, and the Dateline instances that a test opens over them. */
public final class Stores implements AutoCloseable {
    private static final Map<Endpoint, CqlSession> SMALL_PAGES = new ConcurrentHashMap<>();

    public final TestKeyspace legacy = SharedNodes.legacy().newKeyspace();
    public final TestKeyspace target = SharedNodes.target().newKeyspace();
    private final List<Dateline> instances = new ArrayList<>();

    /** A session, kept for the JVM's life, whose pages end after a few rows. */
    public static CqlSession smallPages(Endpoint node) {
        // Dateline must work without schema metadata, which only StrictStore, on the target, needs.
        boolean followsSchema = node.equals(SharedNodes.target());
        return SMALL_PAGES.computeIfAbsent(
                node,
                absent -> node.sessionBuilder()
                        .withConfigLoader(Endpoint.driverConfig()
                                .withInt(DefaultDriverOption.REQUEST_PAGE_SIZE, 6)
                                .withBoolean(DefaultDriverOption.METADATA_SCHEMA_ENABLED, followsSchema)
                                .build())
                        .build());
    }

    public String inLegacy(String table) {
        return legacy.name() + "." + table;
    }

    public String inTarget(String table) {
        return target.name() + "." + table;
    }

    public ResultSet onLegacy(String cql, Object... values) {
        return legacy.node().session().execute(cql, values);
    }

    public ResultSet onTarget(String cql, Object... values) {
        return target.node().session().execute(cql, values);
    }

    public Dateline.Builder dateline(CqlSession legacySession, CqlSession targetSession, Instant now) {
        return Dateline.builder()
                .legacy(Store.of(legacySession).withKeyspace(legacy.name()))
                .target(Store.of(targetSession).withKeyspace(target.name()))
                .calendar(Clock.fixed(now, ZoneOffset.UTC));
    }

    public Dateline.Builder dateline(Instant now) {
        return dateline(legacy.node().session(), target.node().session(), now);
    }

    public RoutedTable open(Dateline.Builder builder, TableSpec spec) {
        Dateline dateline = builder.build();
        instances.add(dateline);
        return dateline.open(spec);
    }

    /** Opens a table as an operator would whose legacy is lost for good: with the token that the refusal gives. */
    public static <T> T withLegacyLost(TableSpec.Builder spec, Function<TableSpec.Builder, T> open) {
        String refusal =
                catchThrowable(() -> open.apply(spec.legacyRetired(true))).getMessage();
        return open.apply(spec.confirm(refusal.replaceFirst(".*confirm: (\\S+)\\.", "$1")));
    }

    /** Shuts down every instance opened so far. */
    public void stopInstances() {
        instances.forEach(Dateline::close);
        instances.clear();
    }

    @Override
    public void close() {
        stopInstances();
        legacy.close();
        target.close();
    }
}
