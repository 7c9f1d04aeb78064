package io.dateline.spark;

import static java.util.concurrent.TimeUnit.DAYS;

import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.Endpoint;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A running application in SHADOW_READ, whose history is still only in legacy. */
final class Fleet implements AutoCloseable {
    static final int ROWS = 600;
    static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    static final long WRITTEN_AT = 1_700_000_000_000_000L;
    static final Duration PATIENCE = Duration.ofSeconds(90);

    final TestKeyspace legacy = SharedNodes.legacy().newKeyspace();
    final TestKeyspace target = SharedNodes.target().newKeyspace();
    final Dateline dateline;
    final RoutedTable table;
    final Migration migration;

    Fleet(Function<Row, String> account) {
        legacy.session()
                .execute("CREATE TABLE position (device text, at timestamp, body text, PRIMARY KEY (device, at))");
        PreparedStatement insert = legacy.session()
                .prepare("INSERT INTO position (device, at, body) VALUES (?, ?, ?) USING TIMESTAMP ? AND TTL ?");
        List<CompletableFuture<?>> writes = IntStream.range(0, ROWS)
                .<CompletableFuture<?>>mapToObj(i -> legacy.session()
                        .executeAsync(insert.bind(
                                "a" + i % 3 + "-" + i % 60,
                                START.plus(Duration.ofHours(i)),
                                "{\"n\": " + i + ", \"pad\": \"" + "x".repeat(300) + "\"}",
                                WRITTEN_AT,
                                (int) DAYS.toSeconds(1)))
                        .toCompletableFuture())
                .toList();
        writes.forEach(CompletableFuture::join);
        dateline = Dateline.builder()
                .legacy(Store.of(legacy.session()))
                .target(Store.of(target.session()))
                .calendar(Clock.fixed(START, ZoneOffset.UTC))
                .migration(MigrationSettings.DEFAULT
                        .withPoll(Duration.ofMillis(200))
                        .withDeadlineAndGrace(Duration.ofSeconds(3), Duration.ofMillis(3100)))
                .build();
        table = dateline.open(TableSpec.builder("position")
                .time("at")
                .account(account)
                .target(Layout.of(Split.MONTH).withBuckets(3))
                .compressed("body")
                .build());
        migration = dateline.migration("position");
        migration.move(Move.to(Phase.SHADOW_READ, Scope.all().from(START)), PATIENCE);
    }

    String configuration() {
        return section("legacy", SharedNodes.legacy(), legacy) + section("target", SharedNodes.target(), target);
    }

    long rowsInTarget() {
        return target.session()
                .execute("SELECT count(*) FROM position_2025_01")
                .one()
                .getLong(0);
    }

    @Override
    public void close() {
        dateline.close();
        legacy.close();
        target.close();
    }

    private static String section(String name, Endpoint node, TestKeyspace keyspace) {
        return "%s { contact-points = \"%s\", local-datacenter = %s, keyspace-name = %s }\n"
                .formatted(name, node.hostAndPort(), node.datacenter(), keyspace.name());
    }
}
