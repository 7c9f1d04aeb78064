package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.model.Role;
import io.dateline.migration.JournalDepth;
import io.dateline.oracle.Stores;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an instance does between a change in a store and the poll at which it would notice. */
@Tag("side-by-side")
class UnnoticedChangesTest extends FleetTest {
    private final ManualTasks tasks = new ManualTasks();

    @ParameterizedTest
    @EnumSource(names = {"LEGACY", "DUAL_WRITE"})
    void legacyAppliesItsOwnDefaultTtl(Phase phase) {
        fleet.on(Role.LEGACY, "ALTER TABLE %s WITH default_time_to_live = 600");
        Fleet.Instance a = unaware(fleet.fixed(phase));

        fleet.on(Role.LEGACY, "ALTER TABLE %s WITH default_time_to_live = 0");
        a.put(1, AFTER, 1);
        a.table().write(Fleet.row(2, AFTER, 1).withTtl(Duration.ofMinutes(10)));

        assertThat(fleet.stored(Role.LEGACY, 1, AFTER).isNull(2)).isTrue();
        assertThat(fleet.stored(Role.LEGACY, 2, AFTER).getInt(2)).isBetween(500, 600);
    }

    @Test
    void aWriteThatIsRunAgainDoesNotOvertakeOneThatWasBegunAfterIt() {
        Fleet.Instance a = unaware(fleet.spec());
        fleet.on(Role.LEGACY, "ALTER TABLE %s ADD stops list<int>");

        CompletableFuture<Void> first = a.table()
                .writeAsync(
                        List.of(Mutation.insert(Map.of("account", 1L, "at", AFTER, "n", 1, "stops", List.of(1, 2)))));
        CompletableFuture<Void> second = a.table().writeAsync(List.of(Fleet.row(1, AFTER, 2)));
        CompletableFuture.allOf(first, second).join();

        assertThat(fleet.on(Role.LEGACY, "SELECT n, stops FROM %s").one().getFormattedContents())
                .isEqualTo("[n:2, stops:[1,2]]");
    }

    @Test
    void noKeyThatADropHasLeftInTheTargetAloneIsServed() {
        fleet.settings = Fleet.SHORT_GRACE;
        fleet.on(Role.LEGACY, "UPDATE %s SET doc = 'only' WHERE account = 1 AND at = ?", AFTER);
        Fleet.Instance first = fleet.start();
        assertThat(fleet.finish(first.engine()
                                .sync(fleet.name)
                                .with(SyncOptions.DEFAULT.withSplits(1))
                                .migrate(ALL))
                        .stoppedBecause())
                .isNull();
        Fleet.Instance a = unaware(fleet.spec());

        fleet.on(Role.LEGACY, "ALTER TABLE %s DROP doc");
        tasks.watchSchemas();

        assertThat(fleet.stored(Role.TARGET, 1, AFTER)).isNotNull();
        assertThat(a.table().list(Query.all())).isEmpty();

        tasks.poll();
        tasks.repairAfterDrop();
        a.legacy().cut();
        assertThat(a.table().list(Query.where(Fleet.key(1, AFTER)))).isEmpty();
        a.legacy().restore();
    }

    @Test
    void aJournaledRowThatWasDeletedBeforeItsTableExistedStaysDeleted() {
        Instant later = Instant.now().truncatedTo(ChronoUnit.MILLIS).plus(Duration.ofDays(100));
        fleet.calendar = Clock.systemUTC();
        TableSpec.Builder spec =
                fleet.spec().target(Layout.of(Split.MONTH)).route(Route.of(Phase.SHADOW_READ, Instant.now()));
        Fleet.Instance a = unaware(spec);
        a.target().cut();
        a.put(1, later, 1);
        a.target().restore();
        a.table().write(Mutation.delete(Fleet.key(1, later)));

        fleet.tasks = PeriodicTasks::on;
        Fleet.Instance b = fleet.start(spec.ahead(Duration.ofDays(101)));
        b.put(2, later, 2);
        soon().until(() -> b.migration().status().journal().equals(JournalDepth.EMPTY));

        String table = fleet.name
                + DateTimeFormatter.ofPattern("_yyyy_MM")
                        .withZone(ZoneOffset.UTC)
                        .format(later);
        assertThat(stores.onTarget("SELECT account FROM " + stores.inTarget(table))
                        .map(row -> row.getLong(0)))
                .containsExactly(2L);
    }

    /** The only instance, on a session without schema metadata, which looks at nothing by itself. */
    private Fleet.Instance unaware(TableSpec.Builder spec) {
        fleet.start(spec);
        fleet.legacySession = Stores.smallPages(stores.legacy.node());
        fleet.tasks = executor -> tasks;
        return fleet.restart(spec);
    }
}
