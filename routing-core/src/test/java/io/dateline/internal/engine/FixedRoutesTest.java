package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.BEFORE;
import static io.dateline.internal.engine.Fleet.QUICK;
import static io.dateline.internal.engine.Fleet.SHORT_GRACE;
import static io.dateline.internal.engine.Fleet.assertHeld;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dateline.Condition;
import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.model.Role;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.oracle.Stores;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class FixedRoutesTest extends FleetTest {

    @Test
    void aRouteThatCouldHideRowsNeedsTheTokenForExactlyThatChange() {
        fleet.start().put(1, AFTER, 1);
        String forward =
                token(fleet.fixed(Phase.TARGET), "all accounts", "[2024-02-01T00:00:00Z, end)", "only legacy has");
        assertThat(token(
                        fleet.fixed(Phase.TARGET)
                                .route("042", Route.of(Phase.LEGACY))
                                .confirm(forward),
                        "for another change"))
                .isNotEqualTo(forward);

        Fleet.Instance moved = fleet.restart(fleet.fixed(Phase.TARGET).confirm(" " + forward.toUpperCase(Locale.ROOT)));
        assertThat(moved.get(1, AFTER)).isNull();
        moved.put(2, AFTER, 2);
        assertThat(fleet.restart(fleet.fixed(Phase.TARGET)).get(2, AFTER)).isEqualTo(2);

        // Stopping in READ_TARGET on the way back does not get round it.
        fleet.restart(fleet.fixed(Phase.READ_TARGET));
        String back = token(fleet.fixed(Phase.LEGACY).confirm(forward), "only the target has");
        assertThat(fleet.restart(fleet.fixed(Phase.LEGACY).confirm(back)).get(1, AFTER))
                .isEqualTo(1);
    }

    @Test
    void aRollingDeployTakesTheOldInstancesAlong() {
        Fleet.Instance old = fleet.start(fleet.fixed(Phase.LEGACY));
        Fleet.Instance next = fleet.start(fleet.fixed(Phase.TARGET));
        old.put(1, AFTER, 1);
        assertThat(fleet.value(Role.LEGACY, 1, AFTER)).isNull();
        assertThat(next.get(1, AFTER)).isEqualTo(1);
        assertThat(next.actions()).filteredOn(AuditEntry.Action.STEP::equals).hasSize(5);

        Fleet.Instance unfixed = fleet.start();
        assertHeld(Hold.Gate.FIXED, () -> unfixed.move(Move.rollback(Phase.READ_TARGET, ALL)));
        Fleet.Instance alone = fleet.restart(fleet.spec());
        assertThat(alone.phase(1, AFTER)).isEqualTo(Phase.TARGET);
        alone.move(Move.rollback(Phase.READ_TARGET, ALL));
        assertThat(alone.phase(1, AFTER)).isEqualTo(Phase.READ_TARGET);
    }

    @Test
    void aRowThatAnUnregisteredInstanceWritesToAnEmptyLegacyStaysReadable() {
        try (Stores fresh = new Stores();
                Fleet bare = new Fleet(fresh)) {
            bare.target = store -> null;
            bare.settings = SHORT_GRACE.withPoll(Duration.ofSeconds(1));
            ManualTasks unaware = new ManualTasks();
            bare.tasks = executor -> unaware;
            Fleet.Instance a = bare.start();
            // The write is on its way while the other instance finds legacy empty.
            CompletableFuture<Boolean> release = new CompletableFuture<>();
            a.legacy().holdNextWrite(release);
            CompletableFuture<Void> write = a.table().writeAsync(List.of(Fleet.row(1, AFTER, 1)));
            bare.tasks = PeriodicTasks::on;
            CompletableFuture<Fleet.Instance> starting =
                    CompletableFuture.supplyAsync(() -> bare.start(bare.fixed(Phase.TARGET)));
            soon().ignoreExceptions().until(() -> a.actions().contains(AuditEntry.Action.FIXED_ROUTE));
            release.complete(true);
            write.handle((acknowledged, refused) -> true).join();
            soon().until(() -> {
                unaware.poll();
                return starting.isDone();
            });

            Fleet.Instance b = starting.join();
            assertThat(b.get(1, AFTER)).isEqualTo(1);
            assertThat(b.migration().audit(1).get(0).detail()).contains("stops in SHADOW_READ", "Backfill and verify");

            a.engine().close();
            Sync sync = b.engine().sync(bare.name).with(SyncOptions.DEFAULT.withSplits(2));
            sync.backfill(ALL).await();
            assertThat(sync.verify(ALL).await().gateOpened()).isTrue();
            Fleet.Instance restarted = bare.restart(bare.fixed(Phase.TARGET));
            assertThat(restarted.phase(1, AFTER)).isEqualTo(Phase.TARGET);
            assertThat(restarted.get(1, AFTER)).isEqualTo(1);
        }
    }

    @Test
    void aLoneInstanceWaitsForNoPoll() {
        fleet.settings = MigrationSettings.DEFAULT.withPoll(Duration.ofHours(1));
        Fleet.Instance killed = fleet.start(fleet.fixed(Phase.TARGET));
        assertThat(killed.phase(1, AFTER)).isEqualTo(Phase.TARGET);
        killed.kill();
        assertThat(fleet.start(fleet.fixed(Phase.TARGET)).phase(1, AFTER)).isEqualTo(Phase.TARGET);
    }

    @Test
    void aKilledProcessHoldsTheRouteShortOfHidingWhatIsWrittenMeanwhile() {
        Fleet.Instance elsewhere = fleet.start(fleet.fixed(Phase.LEGACY));
        String elsewhereId = elsewhere.id();
        elsewhere.kill();

        Fleet.Instance restarted = fleet.start(fleet.fixed(Phase.TARGET));
        assertThat(restarted.phase(1, AFTER).isAtLeast(Phase.SHADOW_READ)).isFalse();
        soon().untilAsserted(() ->
                assertThat(restarted.migration().status().hold().reason()).contains(elsewhereId, "lease"));
        restarted.put(1, AFTER, 1);
        restarted.migration().evict(elsewhereId, "ann");
        soon().until(() -> restarted.phase(1, AFTER) == Phase.SHADOW_READ);
        assertThat(restarted.get(1, AFTER))
                .as("written while the route was held")
                .isEqualTo(1);

        String token = token(fleet.fixed(Phase.TARGET), "only legacy has");
        assertThat(fleet.restart(fleet.fixed(Phase.TARGET).confirm(token)).phase(1, AFTER))
                .isEqualTo(Phase.TARGET);
    }

    @Test
    void anotherTargetStopsStartUpUntilEverythingIsBackInLegacy() {
        fleet.start(fleet.fixed(Phase.DUAL_WRITE));
        try (TestKeyspace other = SharedNodes.target().newKeyspace()) {
            fleet.target = store -> store.withKeyspace(other.name());
            for (TableSpec.Builder spec : List.of(fleet.spec(), fleet.fixed(Phase.DUAL_WRITE))) {
                assertThatThrownBy(() -> fleet.restart(spec))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining("contact points");
            }
            Fleet.Instance back = fleet.restart(fleet.fixed(Phase.LEGACY));
            assertThat(back.phase(1, AFTER)).isEqualTo(Phase.LEGACY);
            assertThat(fleet.restart(fleet.fixed(Phase.TARGET)).phase(1, AFTER)).isEqualTo(Phase.TARGET);
            fleet.close();
        }
    }

    @Test
    void settingsThatWouldRerouteRowsStopStartUp() {
        fleet.start(fleet.fixed(Phase.DUAL_WRITE).route("7", Route.of(Phase.LEGACY)));
        for (TableSpec.Builder spec : List.of(
                TableSpec.builder(fleet.name).account("account"),
                TableSpec.builder(fleet.name).time("at"),
                fleet.spec().zone(ZoneId.of("Asia/Tokyo")))) {
            assertThatThrownBy(() -> fleet.restart(spec)).hasMessageContaining("its routes were made with");
        }
    }

    @Test
    void bypassesMustBeAcknowledgedPastLegacy() {
        Fleet.Instance live = fleet.start(fleet.spec().bypassedBy("Reports"));
        assertHeld(
                Hold.Gate.BYPASS, () -> live.move(Move.to(Phase.DUAL_WRITE, ALL).forced()), "Reports");
        assertThatThrownBy(() -> fleet.restart(fleet.fixed(Phase.DUAL_WRITE).bypassedBy("Reports")))
                .hasMessageContainingAll("Reports", "'acknowledge'");
        fleet.restart(fleet.fixed(Phase.DUAL_WRITE).bypassedBy("Reports").acknowledge("reports"));
        assertThatThrownBy(() -> fleet.restart(fleet.spec().bypassedBy("Reports")))
                .hasMessageContaining("Reports");
    }

    @Test
    void theAnnotationAloneCreatesNothingAndIsSafeUnderALaterMove() {
        try (Stores fresh = new Stores();
                Fleet bare = new Fleet(fresh)) {
            bare.target = store -> null;
            Fleet.Instance mover = bare.start();
            Fleet.Instance bystander = bare.start();
            bare.tasks = executor -> new ManualTasks();
            Fleet.Instance stalled = bare.start();
            bystander.put(1, BEFORE, 1);
            assertThat(bystander.migration().status().instances()).isEmpty();
            assertThat(fresh.onLegacy(
                            "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", fresh.legacy.name()))
                    .hasSize(1);

            mover.move(Move.to(Phase.TARGET, ALL).forced());
            bystander.put(1, AFTER, 2);
            assertThat(mover.get(1, AFTER)).isEqualTo(2);
            assertThatThrownBy(() -> stalled.put(1, AFTER, 3))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("Repeat");
            stalled.put(1, AFTER, 4);
            assertThat(mover.get(1, AFTER)).isEqualTo(4);
        }
    }

    @Test
    void withCreationOffTheControlTablesGiveTheirDdl() {
        try (Stores fresh = new Stores();
                Fleet strict = new Fleet(fresh)) {
            Throwable refusal = catchThrowable(() -> strict.start(strict.spec().createTables(false)));
            assertThat(refusal).hasMessageContainingAll("dateline_routes", "dateline_control", "dateline_journal");
            refusal.getMessage().lines().skip(1).forEach(fresh::onLegacy);
            assertThat(strict.start(strict.spec().createTables(false))
                            .migration()
                            .status()
                            .instances())
                    .hasSize(1);
        }
    }

    @Test
    void retiredLegacyNeedsNoConnectionAndTheTargetKeepsEarlierRows() {
        Layout monthly = Layout.of(Split.MONTH);
        fleet.settings = SHORT_GRACE;
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.TARGET).target(monthly));
        a.put(1, AFTER, 1);
        assertThat(a.sync().retire().await().problems())
                .singleElement()
                .asString()
                .contains("or remove it");
        assertThat(fleet.finish(fleet.restart(fleet.spec().target(monthly))
                                .sync()
                                .retire())
                        .problems())
                .isEmpty();
        assertThatThrownBy(() -> fleet.restart(
                        fleet.fixed(Phase.READ_TARGET).target(monthly).legacyRetired(true)))
                .hasMessageContaining("a fixed route can only be to TARGET");

        Fleet.Instance retired =
                fleet.restart(fleet.fixed(Phase.TARGET).target(monthly).legacyRetired(true));
        assertThat(retired.table().list(Query.where(Condition.eq("account", 1))))
                .hasSize(1);
        assertThat(retired.get(1, BEFORE)).isNull();
        retired.put(1, BEFORE, 2);
        assertThat(retired.get(1, BEFORE)).isEqualTo(2);
        assertThat(retired.legacy().requests).hasValue(0);
    }

    @Test
    void upkeepCreatesTablesAheadAndDropsExpiredOnesOnceAllInstancesKnow() {
        AtomicReference<Instant> now = new AtomicReference<>(fleet.calendar.instant());
        fleet.calendar = ((InstantSource) now::get).withZone(ZoneOffset.UTC);
        fleet.settings = QUICK.withUpkeep(Duration.ofMillis(100));
        TableSpec.Builder spec = fleet.fixed(Phase.TARGET)
                .target(Layout.of(Split.MONTH))
                .ahead(Duration.ZERO)
                .retention(Period.ofDays(20));
        Fleet.Instance first = fleet.start(spec);
        Fleet.Instance lagging = fleet.start(spec);
        first.put(1, AFTER, 1);
        lagging.target().cut();

        now.set(Instant.parse("2024-03-25T00:00:00Z"));
        soon().until(() -> first.get(1, AFTER) == null && months().contains("2024_04"));
        Futures.pause(Duration.ofMillis(400));
        assertThat(months()).contains("2024_02");
        assertThatThrownBy(() -> first.put(1, AFTER, 2)).hasMessageContaining("Retention");

        lagging.target().restore();
        soon().untilAsserted(() -> assertThat(months()).containsExactly("2024_03", "2024_04", "overflow"));
        assertThat(lagging.get(1, AFTER)).isNull();
    }

    private List<String> months() {
        return stores
                .onTarget("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", stores.target.name())
                .all()
                .stream()
                .map(row -> row.getString(0))
                .filter(table -> table.startsWith(fleet.name + "_"))
                .map(table -> table.substring(fleet.name.length() + 1))
                .toList();
    }

    private String token(TableSpec.Builder spec, String... words) {
        Throwable refusal = catchThrowable(() -> fleet.restart(spec));
        assertThat(refusal).isInstanceOf(ConfigurationException.class).hasMessageContainingAll(words);
        return Pattern.compile("ok-\\w+")
                .matcher(refusal.getMessage())
                .results()
                .findFirst()
                .orElseThrow()
                .group();
    }
}
