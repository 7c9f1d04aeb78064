package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.BEFORE;
import static io.dateline.internal.engine.Fleet.CUTOVER;
import static io.dateline.internal.engine.Fleet.assertHeld;
import static io.dateline.internal.engine.Fleet.key;
import static io.dateline.internal.engine.Fleet.row;
import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Role;
import io.dateline.migration.Hold;
import io.dateline.migration.JournalDepth;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Three instances under continuous writes, deletes and reads, with the target behind a proxy that can be cut. */
class LiveTrafficTest extends FleetTest {
    private final FaultProxy proxy = FaultProxy.to(SharedNodes.target());
    private final CqlSession throughProxy = proxy.newSession();
    private final AtomicBoolean running = new AtomicBoolean();
    private final AtomicLong rounds = new AtomicLong();
    private final AtomicInteger values = new AtomicInteger();
    private List<Fleet.Instance> instances;
    private CompletableFuture<Void> traffic = Futures.done();

    @BeforeEach
    void startInstances() {
        fleet.targetSession = throughProxy;
        instances = List.of(fleet.start(), fleet.start(), fleet.start());
    }

    @AfterEach
    void disconnect() {
        running.set(false);
        proxy.restore();
        fleet.close();
        throughProxy.close();
        proxy.close();
    }

    @Test
    void legacyToReadTargetAndBackFailsNoRequestAndServesNoStaleRead() {
        startTraffic();
        for (Move move : List.of(
                Move.to(Phase.READ_TARGET, Scope.percent(50).from(CUTOVER)).forced(),
                Move.to(Phase.READ_TARGET, ALL).forced(),
                Move.rollback(Phase.LEGACY, Scope.all()))) {
            instances.get(0).move(move);
            letTrafficRun();
        }
        stopTraffic();
        assertThat(instances).allMatch(instance -> instance.phase(1, AFTER) == Phase.LEGACY);
    }

    @Test
    void withTheTargetCutInShadowReadNoRequestFailsAndTheJournalDrains() {
        instances.get(0).move(Move.to(Phase.SHADOW_READ, ALL));
        startTraffic();
        proxy.stall();
        letTrafficRun();
        proxy.cut();
        letTrafficRun();
        stopTraffic();
        assertThat(instances.get(0).migration().status().journal().entries()).isPositive();
        assertHeld(
                Hold.Gate.TARGET,
                () -> instances.get(0).move(Move.to(Phase.READ_TARGET, ALL).forced()));

        proxy.restore();
        soon().until(() -> instances.get(0).migration().status().journal().equals(JournalDepth.EMPTY));
        for (int account = 0; account < 4; account++) {
            assertThat(fleet.value(Role.TARGET, account, AFTER)).isEqualTo(fleet.value(Role.LEGACY, account, AFTER));
        }
    }

    @Test
    void withTheTargetCutInReadTargetRollbackCompletesWithoutIt() {
        instances.get(0).move(Move.to(Phase.READ_TARGET, ALL).forced());
        instances.get(1).put(1, AFTER, 7);
        proxy.cut();
        assertThatThrownBy(() -> instances.get(1).get(1, AFTER)).isInstanceOf(StoreException.class);

        fleet.start().move(Move.rollback(Phase.LEGACY, Scope.all()));
        assertThat(instances)
                .allSatisfy(instance -> assertThat(instance.get(1, AFTER)).isEqualTo(7));
        startTraffic();
        stopTraffic();
    }

    /** Each client writes or deletes its row through one instance, and must read the result through another. */
    private void startTraffic() {
        running.set(true);
        traffic = Futures.all(IntStream.range(0, 4)
                .mapToObj(account ->
                        CompletableFuture.runAsync(() -> runClient(account), task -> new Thread(task).start()))
                .toList());
        letTrafficRun();
    }

    private void runClient(int account) {
        Random random = new Random(account);
        while (running.get()) {
            Instant at = random.nextInt(4) == 0 ? BEFORE : AFTER;
            Integer value = random.nextInt(4) == 0 ? null : values.incrementAndGet();
            instances
                    .get(random.nextInt(3))
                    .table()
                    .write(value == null ? Mutation.delete(key(account, at)) : row(account, at, value));
            assertThat(instances.get(random.nextInt(3)).get(account, at)).isEqualTo(value);
            rounds.incrementAndGet();
        }
    }

    private void letTrafficRun() {
        long enough = rounds.get() + 100;
        soon().until(() -> rounds.get() >= enough || traffic.isDone());
    }

    private void stopTraffic() {
        running.set(false);
        traffic.join();
    }
}
