package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Condition;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.model.Role;
import io.dateline.migration.JournalDepth;
import io.dateline.oracle.Stores;
import io.dateline.sync.Sync;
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
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an instance does between a change in a store and the poll at which it would notice. */
class UnnoticedChangesTest extends FleetTest {
    private final ManualTasks tasks = new ManualTasks();

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "TARGET")
    void legacyAppliesItsOwnDefaultTtl(Phase phase) {
        fleet.on(Role.LEGACY, "ALTER TABLE %s WITH default_time_to_live = 600");
        Fleet.Instance a = unaware(fleet.fixed(phase));

        fleet.on(Role.LEGACY, "ALTER TABLE %s WITH default_time_to_live = 0");
        a.put(1, AFTER, 1);
        a.table().write(Fleet.row(2, AFTER, 1).withTtl(Duration.ofMinutes(10)));

        assertThat(fleet.stored(Role.LEGACY, 1, AFTER).isNull(2)).isTrue();
        assertThat(fleet.stored(Role.LEGACY, 2, AFTER).getInt(2)).isBetween(500, 600);
    }

    @ParameterizedTest
    @ValueSource(strings = {"run again", "run again with a delete", "large", "search", "partition"})
    void anAsynchronousWriteDoesNotOvertakeOneThatWasBegunAfterIt(String kind) {
        Fleet.Instance a = unaware(fleet.spec());
        a.put(1, AFTER, 1);
        fleet.on(Role.LEGACY, "ALTER TABLE %s ADD stops list<int>");
        Mutation naming = Mutation.insert(Map.of("account", 1L, "at", AFTER, "n", 1, "stops", List.of(1, 2)));
        Mutation partition = Mutation.delete(Condition.eq("account", 1L));
        List<? extends Mutation> earlier = switch (kind) {
            case "run again" -> List.of(naming);
            case "run again with a delete" -> List.of(partition, naming);
            case "large" ->
                IntStream.rangeClosed(-11_000, 0)
                        .mapToObj(i -> Fleet.row(1, AFTER.plusMillis(i), 1))
                        .toList();
            case "search" -> List.of(Mutation.delete(Condition.eq("account", 1L), Condition.eq("n", 1)));
            default -> List.of(partition);
        };

        CompletableFuture.allOf(a.table().writeAsync(earlier), a.table().writeAsync(List.of(Fleet.row(1, AFTER, 2))))
                .join();

        assertThat(a.get(1, AFTER)).isEqualTo(2);
    }

    @Test
    void aRowThatTheTargetTookWithTheOldDefaultTtlIsRepaired() {
        fleet.on(Role.LEGACY, "ALTER TABLE %s WITH default_time_to_live = 600");
        Fleet.Instance a = migratedAndUnaware();
        fleet.on(Role.LEGACY, "ALTER TABLE %s WITH default_time_to_live = 0");
        a.put(1, AFTER, 1);
        assertThat(fleet.stored(Role.TARGET, 1, AFTER).getInt(2)).isPositive();

        tasks.watchSchemas();
        tasks.poll();
        tasks.repairAfterAlter();

        assertThat(fleet.stored(Role.TARGET, 1, AFTER).isNull(2)).isTrue();
    }

    @Test
    void aRowGetsTheDefaultTtlOfItsOwnLegacyPeriodInBothStores() {
        String columns = " (account bigint, at timestamp, n int, PRIMARY KEY (account, at))";
        fleet.on(Role.LEGACY, "CREATE TABLE %s_2024_02" + columns);
        fleet.on(Role.LEGACY, "CREATE TABLE %s_2024_03" + columns + " WITH default_time_to_live = 600");
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.HANDOVER).legacy(Layout.of(Split.MONTH)));

        a.put(1, AFTER, 1);
        a.put(2, Instant.parse("2024-03-05T00:00:00Z"), 1);

        assertThat(fleet.on(Role.LEGACY, "SELECT ttl(n) FROM %s_2024_02").one().isNull(0))
                .isTrue();
        assertThat(fleet.on(Role.TARGET, "SELECT ttl(n) FROM %s WHERE account IN (1, 2)")
                        .map(row -> row.isNull(0)))
                .containsExactly(true, false);
    }

    @Test
    void aWriteToATargetTableThatWasMadeAgainIsRefused() {
        Fleet.Instance a = unaware(fleet.fixed(Phase.TARGET));
        fleet.on(Role.TARGET, "DROP TABLE %s");
        fleet.on(
                Role.TARGET,
                "CREATE TABLE %s (account bigint, at timestamp, n int, doc text, PRIMARY KEY (account, at))");
        tasks.watchSchemas();

        assertThatThrownBy(() -> a.put(1, AFTER, 1)).hasMessageContaining("dropped and made again");
    }

    @Test
    void aCursorOfAScanOutlivesARestartInATableThatOnceLostAColumn() {
        fleet.on(Role.LEGACY, "ALTER TABLE %s DROP doc");
        Fleet.Instance a = migratedAndUnaware();
        a.table().write(List.of(Fleet.row(1, AFTER, 1), Fleet.row(2, AFTER, 1)));
        tasks.repairAfterAlter();
        String cursor = a.table().page(Query.all().limit(1)).nextCursor().orElseThrow();

        assertThat(fleet.restart(fleet.spec()).table().list(Query.all().after(cursor)))
                .hasSize(1);
    }

    @Test
    void noKeyThatADropHasLeftInTheTargetAloneIsServed() {
        fleet.on(Role.LEGACY, "UPDATE %s SET doc = 'only' WHERE account = 1 AND at = ?", AFTER);
        // The last read is made while legacy is cut off, so it cannot renew its lease.
        fleet.leases = settings -> new LeaseTerms(60_000, 60_000, 60_000);
        Fleet.Instance a = migratedAndUnaware();

        fleet.on(Role.LEGACY, "ALTER TABLE %s DROP doc");
        tasks.watchSchemas();

        assertThat(fleet.stored(Role.TARGET, 1, AFTER)).isNotNull();
        assertThat(a.table().list(Query.all())).isEmpty();

        tasks.poll();
        tasks.repairAfterAlter();
        a.legacy().cut();
        assertThat(a.table().list(Query.where(Fleet.key(1, AFTER)))).isEmpty();
        a.legacy().restore();
    }

    @Test
    @Tag("slow")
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

    private Fleet.Instance migratedAndUnaware() {
        fleet.settings = Fleet.SHORT_GRACE;
        Sync sync = fleet.start().engine().sync(fleet.name).with(SyncOptions.DEFAULT.withSplits(1));
        assertThat(fleet.finish(sync.migrate(ALL)).stoppedBecause()).isNull();
        return unaware(fleet.spec());
    }

    /** The only instance, on a session without schema metadata, which looks at nothing by itself. */
    private Fleet.Instance unaware(TableSpec.Builder spec) {
        fleet.start(spec);
        fleet.legacySession = Stores.smallPages(stores.legacy.node());
        fleet.tasks = executor -> tasks;
        return fleet.restart(spec);
    }
}
