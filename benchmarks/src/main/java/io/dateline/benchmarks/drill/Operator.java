package io.dateline.benchmarks.drill;

import io.dateline.Phase;
import io.dateline.benchmarks.drill.Commands.Reply;
import io.dateline.benchmarks.drill.Stores.Site;
import io.dateline.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the migration through whichever process is up. It never forces a gate or evicts an instance. Each step begins amid a
 * set number of faults, and is repeated until it succeeds, which may be only once they are over.
 */
final class Operator {
    private static final Batch EVERYTHING = new Batch(100, 0);

    /** For how long a step may go on failing after its last fault. */
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Setup setup;
    private final int faultsPerStep;
    private final Stores stores;
    private final Fleet fleet;
    private final Faults faults;
    private final Random random;
    private final Consumer<String> log;
    private int asked;

    /** A share of the accounts, from a cutover on. */
    private record Batch(int percent, int firstDay) {
        @Override
        public String toString() {
            return percent + " " + firstDay;
        }
    }

    /**
     * @param attempt says whether it succeeded
     * @param killed the store that loses a node during the step, if any
     */
    private record Step(
            BooleanSupplier attempt, int faults, @Nullable Site killed) {}

    Operator(Drill.Options options, Stores stores, Fleet fleet, Consumer<String> log) {
        this.setup = options.setup();
        this.faultsPerStep = options.faultsPerStep();
        this.stores = stores;
        this.fleet = fleet;
        this.random = new Random(options.seed());
        this.log = log;
        this.faults = new Faults(setup, stores, fleet, new Random(random.nextLong()), log);
    }

    Map<String, Integer> faults() {
        return faults.counts();
    }

    /** Returns once every row is in TARGET, the load has stopped, and the final state has been read. */
    void migrate() {
        insist("fill");
        fleet.awaitAll();
        fleet.tellAll("start");
        course().forEach(this::take);
        fleet.awaitAll().forEach(instance -> instance.ask("stop"));
        stores.legacy().proxies().forEach(FaultProxy::cut);
        for (int i = 0; i < Fleet.SEATS; i++) {
            insist("read-final");
        }
    }

    private List<Step> course() {
        List<Step> steps = new ArrayList<>();
        if (setup == Setup.SHORT) {
            steps.addAll(toTarget(EVERYTHING));
            steps.add(2, new Step(this::addColumn, 0, null));
            return steps;
        }
        Batch some = new Batch(random.nextInt(30, 70), random.nextInt(10, 45));
        steps.addAll(toTarget(some));
        int inTarget = steps.size();
        steps.addAll(backFromTarget(some));
        steps.addAll(toTarget(EVERYTHING));
        steps.add(random.nextInt(1, inTarget + 1), amidFaults(this::addColumn));
        List<Site> toKill = new ArrayList<>(List.of(stores.legacy(), stores.target()));
        while (!toKill.isEmpty()) {
            int index = random.nextInt(steps.size());
            Step step = steps.get(index);
            if (step.faults() > 0 && step.killed() == null) {
                steps.set(index, new Step(step.attempt(), step.faults(), toKill.remove(0)));
            }
        }
        if (setup == Setup.DATACENTERS) {
            // Before any write is mirrored, so that it also misses deletes of which the target never hears.
            steps.add(0, new Step(Operator::stay, faultsPerStep, stores.legacy()));
        }
        return steps;
    }

    private List<Step> toTarget(Batch batch) {
        return List.of(
                amidFaults("move " + batch + " " + Phase.DUAL_WRITE),
                amidFaults("backfill " + batch),
                amidFaults("move " + batch + " " + Phase.SHADOW_READ),
                amidFaults(() -> throughGate(batch, Phase.READ_TARGET)),
                amidFaults(Operator::stay),
                new Step(() -> fleeDeadTarget(batch), 0, null),
                amidFaults(() -> throughGate(batch, Phase.TARGET)),
                amidFaults(Operator::stay));
    }

    private List<Step> backFromTarget(Batch batch) {
        return List.of(
                amidFaults("rollback " + batch + " " + Phase.READ_TARGET),
                // A reverse whose answer was lost has left none to run.
                amidFaults(() -> ask("reverse " + batch) || ask("verify " + batch)),
                amidFaults("rollback " + batch + " " + (random.nextBoolean() ? Phase.LEGACY : Phase.DUAL_WRITE)));
    }

    /** The move comes first, so the gate is tried without a verification too. One that opens amid faults is trusted. */
    private boolean throughGate(Batch batch, Phase phase) {
        String move = "move " + batch + " " + phase;
        String verify = "verify " + batch;
        return ask(move) || ((ask(verify) || (ask("repair " + batch) && ask(verify))) && ask(move));
    }

    private boolean fleeDeadTarget(Batch batch) {
        faults.without(stores.target(), () -> {
            insist("rollback " + batch + " " + Phase.SHADOW_READ);
            insist("read");
        });
        return true;
    }

    /** Leaves the rows where they are while the step's faults are dealt. */
    private static boolean stay() {
        return true;
    }

    private boolean addColumn() {
        boolean added = ask("add-column");
        if (added) {
            fleet.tellAll("use-added-column");
        }
        return added;
    }

    private Step amidFaults(String command) {
        return amidFaults(() -> ask(command));
    }

    private Step amidFaults(BooleanSupplier attempt) {
        return new Step(attempt, faultsPerStep, null);
    }

    private void take(Step step) {
        Site killed = step.killed();
        CompletableFuture<Void> damage = Drill.inBackground(() -> {
            if (killed == null) {
                faults.deal(step.faults());
            } else {
                faults.dealWithANodeKilled(killed, step.faults());
            }
        });
        insist(step.attempt(), damage);
        insist("read");
        damage.join();
    }

    private void insist(String command) {
        insist(() -> ask(command), CompletableFuture.completedFuture(null));
    }

    private void insist(BooleanSupplier attempt, CompletableFuture<Void> damage) {
        CompletableFuture<Long> calmSince = damage.thenApply(over -> System.nanoTime());
        while (!attempt.getAsBoolean()) {
            if (calmSince.isDone() && System.nanoTime() - calmSince.join() > PATIENCE.toNanos()) {
                throw new IllegalStateException(
                        "A step has failed for %d s without a fault".formatted(PATIENCE.toSeconds()));
            }
            Drill.sleep(300);
        }
    }

    private boolean ask(String command) {
        Reply reply = fleet.near(++asked).ask(command);
        String detail = reply.detail().substring(0, Math.min(reply.detail().length(), 600));
        log.accept(command + (reply.done() ? ": done " : ": not yet: ") + detail);
        return reply.done();
    }
}
