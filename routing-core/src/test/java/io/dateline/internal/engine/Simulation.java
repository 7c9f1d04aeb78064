package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.CUTOVER;
import static io.dateline.internal.engine.Fleet.key;
import static io.dateline.internal.engine.Fleet.row;
import static io.dateline.internal.engine.Fleet.soon;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Role;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.Hold;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Real instances on real nodes, with no background threads: a seeded schedule decides when each one polls, replays,
 * writes, reads, stalls, loses a store or dies, while an operator keeps moving rows back and forth through the gates.
 * Every read must give the last acknowledged write or a later one. The seed fixes the schedule, not the stores' timing.
 */
final class Simulation {
    private static final int ACCOUNTS = 2;
    private static final Duration DEADLINE = Duration.ofMillis(150);
    private static final Duration GRACE = Duration.ofMillis(170);

    private final Fleet fleet;
    private final Random random;
    private final boolean settling;
    private final List<Machine> instances = new ArrayList<>();
    private final List<Link> links = new ArrayList<>();
    private final List<String> dead = new ArrayList<>();
    private final Map<Integer, List<Write>> history = new HashMap<>();
    private final Set<Phase> phasesRead = EnumSet.noneOf(Phase.class);
    private boolean forward = true;
    private int step;

    /** A read gave a value that an acknowledged write had replaced, or missed one. */
    static final class Violation extends AssertionError {
        private static final long serialVersionUID = 1;

        Violation(String message) {
            super(message);
        }
    }

    /** A put, or with no value a delete. */
    private record Write(Integer value, CompletableFuture<Void> outcome) {
        boolean acknowledged() {
            return outcome.isDone() && !outcome.isCompletedExceptionally();
        }
    }

    private final class Machine {
        final ManualTasks tasks = new ManualTasks();
        final Fleet.Instance instance;
        final String id;
        int stalledUntil;
        int outageUntil;

        Machine() {
            fleet.tasks = executor -> tasks;
            instance = fleet.start();
            id = instance.id();
            links.addAll(List.of(instance.legacy(), instance.target()));
        }
    }

    Simulation(Fleet fleet, long seed, boolean settling) {
        this.fleet = fleet;
        this.random = new Random(seed);
        this.settling = settling;
        fleet.settings = MigrationSettings.DEFAULT
                .withPoll(Duration.ofMillis(10))
                .withDeadlineAndGrace(DEADLINE, GRACE)
                .withMirrorWait(Duration.ofMillis(30));
    }

    /** Gives the phases in which reads were checked. */
    Set<Phase> run(int steps) {
        IntStream.range(0, 3).forEach(i -> instances.add(new Machine()));
        for (step = 0; step < steps; step++) {
            endOutages();
            try {
                act(instances.get(random.nextInt(instances.size())), random.nextInt(ACCOUNTS));
            } catch (StoreException | MoveHeldException expected) {
                // Outages fail requests, and gates refuse moves. Neither may cost an acknowledged write.
            }
        }
        step = Integer.MAX_VALUE;
        endOutages();
        instances.forEach(machine -> IntStream.range(0, ACCOUNTS).forEach(account -> read(machine, account)));
        return phasesRead;
    }

    private void act(Machine machine, int account) {
        int roll = random.nextInt(100);
        if (roll < 42) {
            work(machine);
        } else if (roll < 60) {
            write(machine, account).handle((done, error) -> true).join();
            read(instances.get(random.nextInt(instances.size())), account);
        } else if (roll < 78) {
            read(machine, account);
        } else if (roll < 82) {
            Link link = random.nextBoolean() ? machine.instance.legacy() : machine.instance.target();
            link.holdNextWrite(Futures.after(Duration.ofMillis(20 + random.nextInt(100))));
            write(machine, account);
        } else if (roll < 85) {
            machine.stalledUntil = step + random.nextInt(50);
        } else if (roll < 88) {
            (random.nextInt(4) == 0 ? machine.instance.legacy() : machine.instance.target()).cut();
            machine.outageUntil = step + random.nextInt(25);
        } else if (roll < 89) {
            crash(machine, account);
        } else {
            operate(
                    machine.instance,
                    random.nextInt(4) == 0
                            ? Scope.accounts(String.valueOf(account)).from(CUTOVER)
                            : ALL);
        }
    }

    private void work(Machine machine) {
        if (step < machine.stalledUntil) {
            return;
        }
        if (!settling) {
            // Every instance seems to have every version already.
            String beat =
                    "{\"version\":999999,\"prepared\":999999,\"floor\":0,\"at\":" + System.currentTimeMillis() + "}";
            instances.forEach(each -> fleet.onInstance("UPDATE %s SET beat = ?", beat, each.id));
        }
        machine.tasks.poll();
        machine.tasks.keepUp();
        if (random.nextInt(3) == 0) {
            machine.tasks.replay();
        }
    }

    private CompletableFuture<Void> write(Machine machine, int account) {
        Integer value = random.nextInt(3) == 0 ? null : step;
        CompletableFuture<Void> outcome = machine.instance
                .table()
                .writeAsync(List.of(value == null ? Mutation.delete(key(account, AFTER)) : row(account, AFTER, value)));
        writes(account).add(new Write(value, outcome));
        return outcome;
    }

    private void read(Machine machine, int account) {
        List<Integer> allowed = new ArrayList<>();
        for (Write write : writes(account)) {
            if (write.acknowledged()) {
                allowed.clear();
            }
            allowed.add(write.value());
        }
        Integer value = machine.instance.get(account, AFTER);
        Phase phase = machine.instance.phase(account, AFTER);
        phasesRead.add(phase);
        if (!allowed.contains(value)) {
            throw new Violation("At step %d, in %s, account %d read %s and not one of %s"
                    .formatted(step, phase, account, value, allowed));
        }
    }

    private List<Write> writes(int account) {
        return history.computeIfAbsent(account, absent -> new ArrayList<>(List.of(new Write(null, Futures.done()))));
    }

    /** Dies in the middle of a write. */
    private void crash(Machine machine, int account) {
        Machine replacement = new Machine();
        write(machine, account);
        machine.instance.legacy().cut();
        machine.instance.target().cut();
        dead.add(machine.id);
        instances.set(instances.indexOf(machine), replacement);
    }

    private void endOutages() {
        instances.stream().filter(machine -> step >= machine.outageUntil).forEach(machine -> {
            machine.instance.legacy().restore();
            machine.instance.target().restore();
        });
    }

    /** Heads for TARGET, then for LEGACY, and so on, never by force. */
    private void operate(Fleet.Instance instance, Scope scope) {
        dead.forEach(id -> fleet.onInstance("DELETE FROM %s", id));
        dead.clear();
        Migration migration = instance.migration();
        Set<Phase> phases = IntStream.range(0, ACCOUNTS)
                .mapToObj(account -> instance.phase(account, AFTER))
                .collect(Collectors.toSet());
        if (phases.equals(Set.of(forward ? Phase.TARGET : Phase.LEGACY)) || random.nextInt(40) == 0) {
            forward = !forward;
        }
        migration.move(forward ? Move.to(Phase.SHADOW_READ, scope) : Move.rollback(Phase.READ_TARGET, scope));
        Move onward = forward ? Move.to(Phase.TARGET, scope) : Move.rollback(Phase.LEGACY, scope);
        if (migration.plan(onward).hold() != null) {
            verify(instance, instance.rows(scope));
        }
        migration.move(onward);
    }

    private void verify(Fleet.Instance instance, ResolvedScope rows) {
        SyncGates.Readiness readiness = instance.gate().readyToVerify(rows);
        if (readiness instanceof SyncGates.Held held && held.hold().gate() == Hold.Gate.GRACE) {
            Futures.pause(GRACE);
            readiness = instance.gate().readyToVerify(rows);
        }
        if (readiness instanceof SyncGates.Settled ready) {
            // The protocol assumes that what was sent lands within the grace period, which a busy machine may not
            // honour.
            soon().until(() -> links.stream().noneMatch(Link::isHolding));
            if (IntStream.range(0, ACCOUNTS)
                    .filter(account -> rows.hasAccount(String.valueOf(account)))
                    .allMatch(account -> repair(
                            account, ready.routes().of(String.valueOf(account)).phaseAt(AFTER.toEpochMilli())))) {
                instance.recordClean(ready);
            }
        }
    }

    /** Makes the other store agree with the primary, keeping write times, and says whether it now does. */
    private boolean repair(int account, Phase phase) {
        Role primary = Role.primaryIn(phase);
        Row copy = fleet.stored(primary.other(), account, AFTER);
        Row source = fleet.stored(primary, account, AFTER);
        if (source != null) {
            fleet.on(
                    primary.other(),
                    "INSERT INTO %s (account, at, n) VALUES (?, ?, ?) USING TIMESTAMP ?",
                    (long) account,
                    AFTER,
                    source.getInt(0),
                    source.getLong(1));
        } else if (copy != null) {
            fleet.on(
                    primary.other(),
                    "DELETE FROM %s USING TIMESTAMP ? WHERE account = ? AND at = ?",
                    copy.getLong(1),
                    (long) account,
                    AFTER);
        }
        return Objects.equals(fleet.value(primary, account, AFTER), fleet.value(primary.other(), account, AFTER));
    }
}
