package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.key;
import static io.dateline.internal.engine.Fleet.row;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.TableGroup;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.MoveHeldException;
import io.dateline.oracle.Stores;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Real instances of two tables on real nodes, with no background threads: a seeded schedule decides when each one polls,
 * replays, writes, reads, pauses, loses a store or dies, while an operator keeps moving rows back and forth. Nobody
 * evicts an instance. Every read must give the last acknowledged write or a later one. The seed fixes the schedule, not
 * the stores' timing.
 */
final class Simulation implements AutoCloseable {
    static final int ACCOUNTS = 2;
    static final Duration GRACE = Duration.ofMillis(270);

    private static final Duration DEADLINE = Duration.ofMillis(250);
    private static final LeaseTerms LEASE = new LeaseTerms(200, 600, 900);

    final Random random;
    final List<Fleet> tables;

    private final Safeguard missing;
    private final List<Machine> machines = new ArrayList<>();
    private final List<Link> links = new ArrayList<>();
    private final Map<List<Integer>, History> histories = new HashMap<>();
    private final Set<Phase> phasesRead = EnumSet.noneOf(Phase.class);
    private int step;
    private int values;

    /** What can be taken out of the protocol, to show that the simulation would notice. */
    enum Safeguard {
        NONE,
        SETTLING,
        LEASE_WAIT
    }

    /** A read gave a value that an acknowledged write had replaced, or missed one. */
    static final class Violation extends AssertionError {
        private static final long serialVersionUID = 1;

        Violation(String message) {
            super(message);
        }
    }

    final class Machine {
        final ManualTasks tasks = new ManualTasks();
        final List<Fleet.Instance> instances;
        final Link legacy;
        final Link target;
        int laggingUntil;
        int pausedUntil;
        int outageUntil;

        Machine() {
            tables.get(0).tasks = executor -> tasks;
            Fleet.Instance first = tables.get(0).start();
            instances =
                    List.of(first, first.serving(tables.get(1), tables.get(1).spec()));
            legacy = first.legacy();
            target = first.target();
            links.addAll(List.of(legacy, target));
        }

        TableGroup group() {
            return instances.get(0).engine().group();
        }
    }

    Simulation(Stores stores, long seed, Safeguard missing) {
        this.tables = List.of(new Fleet(stores), new Fleet(stores));
        this.random = new Random(seed);
        this.missing = missing;
        tables.get(0).leases = settings -> LEASE;
        tables.get(0).settings = MigrationSettings.DEFAULT
                .withPoll(Duration.ofMillis(30))
                .withDeadlineAndGrace(DEADLINE, GRACE)
                .withMirrorWait(Duration.ofMillis(30));
        IntStream.range(0, 3).forEach(i -> machines.add(new Machine()));
    }

    /** Takes what the operator does on a turn at some machine. Gives the phases in which reads were checked. */
    Set<Phase> run(int steps, Consumer<Machine> operator) {
        for (step = 0; step < steps; step++) {
            endOutages();
            Machine machine = any();
            despiteOutages(() -> act(machine, random.nextInt(tables.size()), random.nextInt(ACCOUNTS), operator));
        }
        step = Integer.MAX_VALUE;
        endOutages();
        machines.forEach(this::readAll);
        return phasesRead;
    }

    /** Whether some write is being kept from its store. */
    boolean isHoldingAWrite() {
        return links.stream().anyMatch(Link::isHolding);
    }

    /** Every audit entry of the first table. */
    List<AuditEntry> audit() {
        return machines.get(0).instances.get(0).migration().audit(10_000);
    }

    @Override
    public void close() {
        links.forEach(Link::cut);
        tables.get(0).close();
    }

    private void act(Machine machine, int table, int account, Consumer<Machine> operator) {
        int roll = random.nextInt(400);
        if (roll < 180) {
            work(machine);
        } else if (roll < 250) {
            write(machine, table, account).handle((done, error) -> true).join();
            machines.forEach(reader -> despiteOutages(() -> read(reader, table, account)));
        } else if (roll < 310) {
            read(machine, table, account);
        } else if (roll < 326) {
            (random.nextBoolean() ? machine.legacy : machine.target)
                    .holdNextWrite(Futures.after(Duration.ofMillis(20 + random.nextInt(100))));
            write(machine, table, account);
        } else if (roll < 334) {
            machine.laggingUntil = step + random.nextInt(40);
        } else if (roll < 336) {
            machine.pausedUntil = step + 30 + random.nextInt(100);
        } else if (roll < 344) {
            (random.nextInt(4) == 0 ? machine.legacy : machine.target).cut();
            machine.outageUntil = step + random.nextInt(25);
        } else if (roll < 346) {
            // A partition that leaves the rows within reach, and lasts long enough for the others to go on without it.
            machine.legacy.cutControl();
            machine.outageUntil = step + 30 + random.nextInt(100);
        } else if (roll < 347) {
            crash(machine, table, account);
        } else {
            operator.accept(machine);
        }
    }

    /** A machine that lags still sends heartbeats. One that is paused does nothing but serve requests. */
    private void work(Machine machine) {
        machines.stream().filter(each -> step >= each.pausedUntil).forEach(each -> despiteOutages(each.tasks::beat));
        if (step < Math.max(machine.laggingUntil, machine.pausedUntil)) {
            return;
        }
        tables.forEach(this::removeSafeguard);
        machine.tasks.poll();
        machine.tasks.lookAfterJobs();
        machine.tasks.keepUp();
        if (random.nextInt(3) == 0) {
            machine.tasks.replay();
        }
    }

    /** Makes every instance seem to have every version already, or to hold a lease that ends at once. */
    private void removeSafeguard(Fleet table) {
        if (missing == Safeguard.NONE) {
            return;
        }
        String cql = "SELECT id, body FROM %s WHERE name = ? AND list = 'instances'"
                .formatted(table.stores.inLegacy("dateline_control"));
        for (Row row : table.stores.onLegacy(cql, table.name)) {
            if (missing == Safeguard.SETTLING) {
                table.onInstance(
                        "UPDATE %s SET beat = ?",
                        "{\"version\":999999,\"prepared\":999999,\"floor\":0,\"at\":0}", row.getString(0));
            } else if (!row.isNull(1) && !row.getString(1).contains("\"requests\":0")) {
                table.onInstance(
                        "UPDATE %s SET body = ?",
                        row.getString(1).replaceAll("\"(targetReads|requests)\":\\d+", "\"$1\":0"), row.getString(0));
            }
        }
    }

    private CompletableFuture<Void> write(Machine machine, int table, int account) {
        Integer value = random.nextInt(3) == 0 ? null : ++values;
        CompletableFuture<Void> outcome = machine.instances
                .get(table)
                .table()
                .writeAsync(List.of(value == null ? Mutation.delete(key(account, AFTER)) : row(account, AFTER, value)));
        history(table, account).add(value, outcome);
        return outcome;
    }

    private void readAll(Machine machine) {
        for (int table = 0; table < tables.size(); table++) {
            for (int account = 0; account < ACCOUNTS; account++) {
                read(machine, table, account);
            }
        }
    }

    private void read(Machine machine, int table, int account) {
        Fleet.Instance instance = machine.instances.get(table);
        List<Integer> allowed = history(table, account).allowed();
        Integer value = instance.get(account, AFTER);
        Phase phase = instance.phase(account, AFTER);
        phasesRead.add(phase);
        if (!allowed.contains(value)) {
            throw new Violation("At step %d, in %s, account %d read %s and not one of %s"
                    .formatted(step, phase, account, value, allowed));
        }
    }

    private History history(int table, int account) {
        return histories.computeIfAbsent(List.of(table, account), absent -> new History());
    }

    /** The worst moment for a pause: the other machines take their steps as fast as they can, while one serves on. */
    void hurryPastAPause(Machine operated) {
        List<Machine> others = new ArrayList<>(machines);
        Machine paused = others.remove((machines.indexOf(operated) + 1) % machines.size());
        paused.pausedUntil = step + 1;
        for (int round = 0; round < 15; round++) {
            others.forEach(other -> despiteOutages(() -> work(other)));
            int table = random.nextInt(tables.size());
            write(operated, table, 0).handle((done, error) -> true).join();
            despiteOutages(() -> read(paused, table, 0));
        }
    }

    /** Dies in the middle of a write. */
    void crash(Machine machine, int table, int account) {
        Machine replacement = new Machine();
        write(machine, table, account);
        machine.legacy.cut();
        machine.target.cut();
        machines.set(machines.indexOf(machine), replacement);
    }

    private Machine any() {
        return machines.get(random.nextInt(machines.size()));
    }

    private void endOutages() {
        machines.stream().filter(machine -> step >= machine.outageUntil).forEach(machine -> {
            machine.legacy.restore();
            machine.target.restore();
        });
    }

    private static void despiteOutages(Runnable action) {
        try {
            action.run();
        } catch (StoreException | MoveHeldException expected) {
            // Outages fail requests, and gates refuse moves. Neither may cost an acknowledged write.
        }
    }
}
