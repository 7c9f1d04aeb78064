package io.dateline.benchmarks.drill;

import io.dateline.Phase;
import io.dateline.benchmarks.drill.Application.Reply;
import io.dateline.benchmarks.drill.Stores.Site;
import io.dateline.testkit.CassandraNode;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Runs the migration through whichever process is up, repeats what fails, and never forces a gate. Every step is taken
 * amid faults. A verification or repair that they spoil is repeated in peace, since a write that fails half way is a
 * difference.
 */
final class Operator {
    private static final Batch EVERYTHING = new Batch(100, 0);
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final Setup setup;
    private final Stores stores;
    private final Fleet fleet;
    private final Faults faults;
    private final Random random;
    private final Consumer<String> log;
    private final AtomicInteger asked = new AtomicInteger();
    private volatile boolean replicaDown;

    /** A share of the accounts, from a cutover on. */
    private record Batch(int percent, int firstSlot) {
        @Override
        public String toString() {
            return percent + " " + firstSlot;
        }
    }

    Operator(Setup setup, Stores stores, Fleet fleet, long seed, Consumer<String> log) {
        this.setup = setup;
        this.stores = stores;
        this.fleet = fleet;
        this.random = new Random(seed);
        this.log = log;
        this.faults = new Faults(stores, fleet, new Random(random.nextLong()), log, this::evictIfNeeded);
    }

    Map<String, Integer> faults() {
        return faults.counts();
    }

    /** Returns once every row is in TARGET, the load has stopped, and the final state has been read. */
    void migrate() {
        insist("fill");
        fleet.startLoad();
        switch (setup) {
            case SHORT -> shadow(EVERYTHING);
            case SINGLE -> {
                thereAndBack(new Batch(random.nextInt(30, 70), random.nextInt(20, 100)));
                shadow(EVERYTHING);
            }
            case CLUSTER -> shadowWithANodeDown();
        }
        switchOver(EVERYTHING);

        fleet.awaitAll().forEach(instance -> instance.ask("stop"));
        stores.legacy().proxies().forEach(proxy -> proxy.cut());
        for (int i = 0; i < Fleet.SEATS; i++) {
            insist("read-final");
        }
    }

    private void thereAndBack(Batch batch) {
        shadow(batch);
        restart(random.nextBoolean() ? stores.legacy() : stores.target());
        switchOver(batch);
        amidFaults("rollback " + batch + " " + Phase.READ_TARGET);
        if (!onceAmidFaults("reverse " + batch)) {
            // A reverse whose answer was lost has left none to run.
            insist("reverse " + batch, () -> ask("verify " + batch));
        }
        amidFaults("rollback " + batch + " " + (random.nextBoolean() ? Phase.LEGACY : Phase.DUAL_WRITE));
        insist("read");
    }

    private void shadow(Batch batch) {
        amidFaults("move " + batch + " " + Phase.DUAL_WRITE);
        amidFaults("backfill " + batch);
        amidFaults("move " + batch + " " + Phase.SHADOW_READ);
    }

    private void shadowWithANodeDown() {
        // Before any write is mirrored, so that it also misses deletes of which the target never hears.
        CassandraNode node = stores.legacy().nodes().get(random.nextInt(3));
        replicaDown = true;
        faults.kill(stores.legacy(), node);
        shadow(EVERYTHING);
        fleet.awaitAll();
        Reply verified = reply("verify " + EVERYTHING);
        if (verified.done() || !verified.detail().matches("INCOMPLETE .* at consistency ALL .*")) {
            throw new IllegalStateException("A verification did not fail for the replica that is down: " + verified);
        }
        node.restart();
        replicaDown = false;
        log.accept("the node is back");
    }

    /** From SHADOW_READ to TARGET, with a flight from a dead target on the way. */
    private void switchOver(Batch batch) {
        verify(batch);
        throughGate(batch, Phase.READ_TARGET);
        insist("read");
        fleet.awaitAll();
        faults.without(stores.target(), () -> {
            insist("rollback " + batch + " " + Phase.SHADOW_READ);
            insist("read");
        });
        throughGate(batch, Phase.TARGET);
        insist("read");
    }

    /** Passing a killed process voids the verification, so the move may need another. */
    private void throughGate(Batch batch, Phase phase) {
        String move = "move " + batch + " " + phase;
        if (!onceAmidFaults(move)) {
            insist(move, () -> {
                if (!ask("verify " + batch)) {
                    ask("repair " + batch);
                }
                return false;
            });
        }
    }

    /** A gate that opens amid faults is trusted like any other. */
    private void verify(Batch batch) {
        fleet.awaitAll();
        if (setup != Setup.SHORT) {
            if (onceAmidFaults("verify " + batch)) {
                return;
            }
            onceAmidFaults("repair " + batch);
        }
        while (!ask("verify " + batch)) {
            insist("repair " + batch);
        }
    }

    private void restart(Site site) {
        CassandraNode node = site.nodes().get(0);
        faults.kill(site, node);
        node.restart();
        log.accept("the node is back");
    }

    private void amidFaults(String command) {
        CompletableFuture<Void> storm = Drill.inBackground(() -> faults.deal(setup.faultsPerStep));
        Drill.sleep(random.nextInt(400));
        insist(command);
        storm.join();
    }

    /** Returns whether the command succeeded, once the faults are over and every process is up. */
    private boolean onceAmidFaults(String command) {
        CompletableFuture<Void> storm = Drill.inBackground(() -> faults.deal(setup.faultsPerStep));
        boolean done = ask(command);
        storm.join();
        fleet.awaitAll();
        return done;
    }

    /** Dateline passes a dead instance by itself, but only while every replica of legacy is up. */
    private void evictIfNeeded() {
        if (replicaDown) {
            Drill.inBackground(() -> {
                Drill.sleep(Faults.SURELY_DEAD_MILLIS + 500);
                insist("evict");
            });
        }
    }

    private void insist(String command) {
        insist(command, () -> false);
    }

    /** Takes what to do after each failure, which says whether that has made the command needless. */
    private void insist(String command, BooleanSupplier remedy) {
        long start = System.nanoTime();
        while (!ask(command) && !remedy.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new IllegalStateException("'%s' has failed for %d s".formatted(command, PATIENCE.toSeconds()));
            }
            Drill.sleep(300);
        }
    }

    private boolean ask(String command) {
        return reply(command).done();
    }

    private Reply reply(String command) {
        Reply reply = fleet.near(asked.incrementAndGet()).ask(command);
        String detail = reply.detail().substring(0, Math.min(reply.detail().length(), 300));
        log.accept(command + (reply.done() ? ": done " : ": not yet: ") + detail);
        return reply;
    }
}
