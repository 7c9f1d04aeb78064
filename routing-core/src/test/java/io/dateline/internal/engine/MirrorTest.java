package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.QUICK;
import static io.dateline.internal.engine.Fleet.SHORT_GRACE;
import static io.dateline.internal.engine.Fleet.assertHeld;
import static io.dateline.internal.engine.Fleet.key;
import static io.dateline.internal.engine.Fleet.row;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.Condition;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.migration.AuditEntry.Action;
import io.dateline.migration.Hold;
import io.dateline.migration.JournalDepth;
import io.dateline.migration.Move;
import io.dateline.oracle.Stores;
import io.dateline.testkit.RecordingSession;
import io.dateline.testkit.StrictStore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MirrorTest extends FleetTest {
    private static final Layout SMALL = Layout.of(Split.MONTH);

    @Test
    void aFailingTargetIsJournaledInShadowReadAndRaisesInHandover() {
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ).route("9", Route.of(Phase.HANDOVER)));
        a.put(1, AFTER, 1);
        a.target().cut();
        a.put(2, AFTER, 2);
        assertThatThrownBy(() -> a.put(9, AFTER, 9))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("target");
        assertThat(a.migration().status().journal().entries()).isPositive();
        assertThat(fleet.value(Role.TARGET, 2, AFTER)).isNull();

        a.kill();
        fleet.start();
        soon().until(() -> fleet.value(Role.TARGET, 2, AFTER) != null);
        assertThat(fleet.stored(Role.TARGET, 2, AFTER).getLong(1))
                .isEqualTo(fleet.stored(Role.LEGACY, 2, AFTER).getLong(1));
    }

    @Test
    void aSealThatLandsUnannouncedHoldsNoGate() {
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ));
        a.put(1, AFTER, 1);
        String list = "INSERT INTO " + stores.inLegacy("dateline_journal")
                + " (name, segment, id, size) VALUES (?, 'PENDING', ?, ?)";
        long now = System.currentTimeMillis();

        // Beside this many segments, a sealed one counts for all the entries that it was given.
        for (int unsealed = 0; unsealed < 10; unsealed++) {
            stores.onLegacy(list, fleet.name, now + "-" + unsealed, null);
        }
        stores.onLegacy(list, fleet.name, now + "-sealed", 406);

        soon().until(() -> a.migration().status().journal().entries() == 0);
    }

    @Test
    void routesAndJournalUseQuorumWhateverTheDriversDefault() {
        RecordingSession legacy = RecordingSession.of(stores.legacy.node().session());
        fleet.legacySession = legacy;
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ));
        a.target().cut();
        a.put(1, AFTER, 1);
        a.target().restore();
        soon().until(() -> a.migration().mirrorCounts().replayed() > 0);
        fleet.close();

        List<String> cql = legacy.executed();
        List<Statement<?>> statements = legacy.statements();
        for (String table : List.of("dateline_routes", "dateline_control", "dateline_journal")) {
            assertThat(IntStream.range(0, cql.size())
                            .filter(i -> cql.get(i).contains(table))
                            // Heartbeats, which are the lease too, need one replica.
                            .filter(i -> !(statements.get(i) instanceof SimpleStatement simple
                                    && simple.getPositionalValues().containsAll(List.of("/", "instances"))))
                            .mapToObj(i -> statements.get(i).getConsistencyLevel()))
                    .containsOnly(ConsistencyLevel.QUORUM);
        }
    }

    @Test
    void everyKindOfWriteReplaysToTheSameRows() {
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ));
        a.table()
                .write(IntStream.range(0, 20)
                        .mapToObj(i -> Mutation.insert(
                                Map.of("account", i % 2, "at", AFTER.plusSeconds(i), "n", i, "doc", "d" + i)))
                        .toList());
        a.target().cut();
        a.table()
                .write(IntStream.range(0, 1200)
                        .mapToObj(i -> row(5, AFTER.plusSeconds(i), i))
                        .toList());
        a.table()
                .write(List.of(
                        Mutation.update(Collections.singletonMap("doc", null), key(0, AFTER)),
                        Mutation.update(Map.of("doc", ""), key(0, AFTER.plusSeconds(2))),
                        Mutation.delete(key(0, AFTER.plusSeconds(4))),
                        Mutation.delete(
                                Condition.eq("account", 0),
                                Condition.gt("at", AFTER.plusSeconds(8)),
                                Condition.le("at", AFTER.plusSeconds(12))),
                        Mutation.delete(Condition.eq("account", 1)),
                        row(1, AFTER, 100)));
        a.target().restore();
        soon().until(() -> a.migration().status().journal().equals(JournalDepth.EMPTY));
        assertThat(everything(Role.TARGET)).hasSize(1208).isEqualTo(everything(Role.LEGACY));
    }

    @Test
    void aReplayAgesTtlsAndAnExpiredWriteStillHidesWhatItReplaced() {
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ));
        a.put(1, AFTER, 1);
        soon().until(() -> fleet.value(Role.TARGET, 1, AFTER) != null);
        a.target().cut();
        a.table()
                .write(List.of(
                        row(1, AFTER, 2).withTtl(Duration.ofSeconds(1)),
                        row(2, AFTER, 3).withTtl(Duration.ofSeconds(600))));
        Futures.pause(Duration.ofMillis(2100));
        a.target().restore();
        soon().until(() -> a.migration().status().journal().equals(JournalDepth.EMPTY));
        assertThat(fleet.stored(Role.TARGET, 2, AFTER).getInt(2)).isBetween(500, 598);
        assertThat(fleet.value(Role.TARGET, 1, AFTER)).isNotIn(1, 2);
        soon().until(() -> fleet.stored(Role.TARGET, 1, AFTER) == null);
    }

    @Test
    void aStalledTargetDelaysNoAnswerBeyondTheMirrorWait() {
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ).route("2", Route.of(Phase.DUAL_WRITE)));
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        for (int account = 1; account <= 2; account++) {
            a.target().holdNextWrite(release);
            a.put(account, AFTER, 1);
            soon().until(a.target()::isHolding);
        }
        assertThat(a.migration().mirrorCounts().journaled()).isEqualTo(1);
        release.complete(true);
    }

    @Test
    void dualWriteRetriesUntilTheDeadlineThenCountsALossAndNeverJournals() {
        fleet.settings = SHORT_GRACE;
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.DUAL_WRITE));
        a.target().cut();
        a.put(1, AFTER, 1);
        soon().until(() -> a.migration().mirrorCounts().lost() == 1);
        assertThat(a.migration().mirrorCounts().breakerOpen()).isTrue();
        a.put(2, AFTER, 2);
        a.target().restore();
        soon().until(() -> a.migration().mirrorCounts().mirrored() == 1);
        assertThat(a.migration().status().journal()).isEqualTo(JournalDepth.EMPTY);

        a.target().holdNextWrite(Futures.after(Duration.ofMillis(300)));
        a.put(3, AFTER, 3);
        a.engine().close();
        assertThat(everything(Role.TARGET)).hasSize(2);
        assertThatThrownBy(() -> a.put(4, AFTER, 4)).hasMessageContaining("closed");
    }

    @Test
    void aWritePastItsDeadlineIsNotAcknowledgedAndItsRowIsMended() {
        fleet.settings = SHORT_GRACE;
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ));
        a.legacy().holdNextWrite(Futures.after(SHORT_GRACE.grace().plusMillis(200)));
        assertThatThrownBy(() -> a.put(1, AFTER, 1)).isInstanceOf(StoreException.class);
        soon().until(() -> fleet.value(Role.TARGET, 1, AFTER) != null);
        assertThat(a.migration().mirrorCounts().mirrored()).isZero();
        soon().until(() -> a.migration().status().journal().equals(JournalDepth.EMPTY));
    }

    @Test
    void aTargetThatWasNeverReachedFailsNeitherStartUpNorRequests() {
        AtomicBoolean up = new AtomicBoolean();
        fleet.target = store -> Store.connecting(() -> {
                    if (!up.get()) {
                        throw new IllegalStateException("no route to the target");
                    }
                    return store.session().get();
                })
                .withKeyspace(store.keyspace());
        assertThatThrownBy(() -> fleet.start(fleet.fixed(Phase.READ_TARGET))).isInstanceOf(StoreException.class);
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ));
        a.put(1, AFTER, 1);
        a.put(2, AFTER, 2);
        a.table().write(Mutation.delete(Condition.eq("account", 2)));
        assertThat(a.get(1, AFTER)).isEqualTo(1);
        soon().until(() -> Objects.toString(
                        a.migration().status().instances().get(0).targetProblem())
                .contains("no route to the target"));

        up.set(true);
        soon().until(() -> a.migration().status().journal().equals(JournalDepth.EMPTY));
        assertThat(everything(Role.TARGET)).hasSize(1).isEqualTo(everything(Role.LEGACY));
    }

    @Test
    void whatTheTargetRefusesIsParkedAndHoldsTheGate() {
        fleet.settings = SHORT_GRACE;
        Instant later = AFTER.plusSeconds(1);
        TableSpec.Builder spec = fleet.spec().target(SMALL).compressed("doc");
        fleet.limits = Limits.DEFAULT.withMaxDecompressedBytes(1000);
        Fleet.Instance a = fleet.start(spec);
        a.move(Move.to(Phase.SHADOW_READ, ALL));
        a.verify(ALL);
        a.table()
                .write(List.of(
                        row(1, AFTER, 1),
                        Mutation.insert(Map.of("account", 1, "at", later, "n", 2, "doc", "x".repeat(1500))),
                        Mutation.insert(Map.of("account", 2, "at", later, "n", 3, "doc", "x".repeat(2500)))));
        soon().until(() -> a.migration().status().journal().equals(new JournalDepth(0, 2, null)));
        assertThat(a.migration().parked(10).get(0).reason()).contains(fleet.name + "_2024_02");
        assertHeld(Hold.Gate.PARKED, () -> a.move(Move.to(Phase.READ_TARGET, ALL)));

        fleet.limits = Limits.DEFAULT.withMaxDecompressedBytes(2000);
        Fleet.Instance b = fleet.restart(spec);
        assertThat(b.migration().retryParked("ann")).isEqualTo(2);
        soon().until(() -> b.migration().status().journal().equals(new JournalDepth(0, 1, null)));
        assertThat(b.migration().discardParked("ann")).isEqualTo(1);
        assertThat(b.actions()).startsWith(Action.PARKED_DISCARDED, Action.VOIDED, Action.PARKED_RETRIED);
        b.move(Move.to(Phase.READ_TARGET, ALL).forced());
        assertThat(b.get(1, later)).isEqualTo(2);
    }

    @Test
    void anEntryThatMayHaveOutlivedATombstoneIsMendedAndNotRepeated() {
        fleet.settings = SHORT_GRACE;
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ).targetOption("gc_grace_seconds", "0"));
        a.target().cut();
        a.put(1, AFTER, 1);
        a.put(2, AFTER, 2);
        // The target is as it would be after this delete, once the tombstone had gone.
        fleet.on(Role.LEGACY, "DELETE FROM %s WHERE account = 1");
        a.target().restore();

        soon().until(() -> a.migration().status().journal().equals(JournalDepth.EMPTY));
        assertThat(fleet.value(Role.TARGET, 1, AFTER)).isNull();
        assertThat(fleet.value(Role.TARGET, 2, AFTER)).isEqualTo(2);
        assertThat(a.phase(2, AFTER)).isEqualTo(Phase.SHADOW_READ);
    }

    @Test
    void pastItsCapTheJournalIsGivenUpForDualWrite() {
        fleet.settings = QUICK.withJournalCaps(3, Duration.ofHours(1));
        Fleet.Instance a = fleet.start(fleet.fixed(Phase.SHADOW_READ));
        a.target().cut();
        a.table().write(IntStream.range(0, 4).mapToObj(i -> row(i, AFTER, i)).toList());
        soon().until(() -> a.phase(1, AFTER) == Phase.DUAL_WRITE);
        a.put(5, AFTER, 5);
        assertThat(a.migration().status().journal().entries()).isEqualTo(4);
        assertThat(a.actions()).contains(Action.FALL);
    }

    @Test
    void anEntryOutsideKeyspacesWindowIsDiscardedAndTheRouteFalls() {
        try (Stores own = new Stores();
                Fleet keyspaces = new Fleet(own)) {
            StrictStore strict = StrictStore.keyspaces(keyspaces.targetSession);
            keyspaces.targetSession = strict;
            keyspaces.settings = QUICK.withJournalCaps(1000, Duration.ofDays(5));
            Fleet.Instance a = keyspaces.start(keyspaces.fixed(Phase.SHADOW_READ));
            a.target().cut();
            a.table().write(List.of(row(1, AFTER, 1), row(2, AFTER, 2)));

            // An entry begins with a null and its time of issue, each after a 4-byte length. Its timestamp stays.
            String journal = own.inLegacy("dateline_journal");
            Row entry = own.onLegacy("SELECT segment, body FROM " + journal + " WHERE id = '000' ALLOW FILTERING")
                    .one();
            ByteBuffer body = ByteBuffer.wrap(CqlValues.bytes(entry.getByteBuffer(1)));
            body.putLong(8, body.getLong(8) - TimeUnit.DAYS.toMicros(3));
            own.onLegacy(
                    "UPDATE " + journal + " SET body = ? WHERE name = ? AND segment = ? AND id = '000'",
                    body,
                    keyspaces.name,
                    entry.getString(0));
            soon().until(() -> a.phase(1, AFTER) == Phase.DUAL_WRITE);

            a.target().restore();
            soon().until(() -> a.migration().mirrorCounts().lost() == 1);
            assertThat(keyspaces.value(Role.TARGET, 1, AFTER)).isNull();
            assertThat(keyspaces.value(Role.TARGET, 2, AFTER)).isEqualTo(2);
            assertThat(strict.refusals()).isZero();
        }
    }

    private List<String> everything(Role role) {
        return fleet.on(role, "SELECT account, at, n, doc, writetime(n) FROM %s")
                .map(Row::getFormattedContents)
                .all();
    }
}
