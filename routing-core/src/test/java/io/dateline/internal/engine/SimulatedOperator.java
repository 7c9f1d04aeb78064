package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static io.dateline.internal.engine.Fleet.ALL;
import static io.dateline.internal.engine.Fleet.CUTOVER;
import static io.dateline.internal.engine.Fleet.soon;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Phase;
import io.dateline.TableGroup;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.model.Role;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.SyncOptions;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Takes both tables of a {@link Simulation} to its goal and back, and so on, as a group and never by force. */
final class SimulatedOperator {
    private final Simulation simulation;
    private final Phase goal;
    private boolean forward = true;

    private boolean startedAJob;

    SimulatedOperator(Simulation simulation, Phase goal) {
        this.simulation = simulation;
        this.goal = goal;
    }

    /** Repairs and verifies by hand, which is quick. */
    void moveByHand(Simulation.Machine machine) {
        Scope scope = simulation.random.nextInt(4) == 0
                ? Scope.accounts(String.valueOf(simulation.random.nextInt(Simulation.ACCOUNTS)))
                        .from(CUTOVER)
                : ALL;
        Set<Phase> phases = phases(machine);
        if (forward && phases.equals(Set.of(Phase.READ_TARGET)) && goal == Phase.READ_TARGET) {

            machine.group().move(Move.rollback(Phase.LEGACY, Scope.all()));
            simulation.hurryPastAPause(machine);
            return;
        }
        if (phases.equals(Set.of(forward ? Phase.TARGET : Phase.LEGACY)) || simulation.random.nextInt(60) == 0) {
            forward = !forward;
        }
        machine.group().move(forward ? Move.to(Phase.SHADOW_READ, scope) : Move.rollback(Phase.READ_TARGET, scope));
        Move onward = forward ? Move.to(goal, scope) : Move.rollback(Phase.LEGACY, scope);
        for (Fleet.Instance instance : machine.instances) {
            if (instance.migration().plan(onward).hold() != null) {
                verify(instance, instance.rows(scope));
            }
        }
        machine.group().move(onward);
    }

    /** Migrates by a job, whose first owner dies at once, and rolls back when every row has arrived. */
    void moveByJobs(Simulation.Machine machine) {
        TableGroup group =
                machine.group().with(SyncOptions.DEFAULT.withSplits(1).withYielding(false));
        if (group.jobs().stream().anyMatch(job -> !job.status().state().hasEnded())) {
            return;
        }
        if (phases(machine).equals(Set.of(Phase.READ_TARGET))) {
            group.move(Move.rollback(Phase.LEGACY, Scope.all()));
            return;
        }
        group.migrate(ALL);
        if (!startedAJob) {
            startedAJob = true;
            simulation.crash(machine, 0, 0);
        }
    }

    private static Set<Phase> phases(Simulation.Machine machine) {
        return machine.instances.stream()
                .flatMap(instance ->
                        IntStream.range(0, Simulation.ACCOUNTS).mapToObj(account -> instance.phase(account, AFTER)))
                .collect(Collectors.toSet());
    }

    private void verify(Fleet.Instance instance, ResolvedScope rows) {
        SyncGates.Readiness readiness = instance.gate().readyToVerify(rows);
        if (readiness instanceof SyncGates.Held held && held.hold().gate() == Gate.GRACE) {
            Futures.pause(Simulation.GRACE);
            readiness = instance.gate().readyToVerify(rows);
        }
        if (readiness instanceof SyncGates.Settled ready) {
            // The protocol assumes that what was sent lands within the grace period, which a busy machine may not
            // honour.
            soon().until(() -> !simulation.isHoldingAWrite());
            if (IntStream.range(0, Simulation.ACCOUNTS)
                    .filter(account -> rows.hasAccount(String.valueOf(account)))
                    .allMatch(account -> repair(
                            instance.fleet(),
                            account,
                            ready.routes().of(String.valueOf(account)).phaseAt(AFTER.toEpochMilli())))) {
                instance.recordClean(ready);
            }
        }
    }

    /** Makes the other store agree with the primary, keeping write times, and says whether it now does. */
    private static boolean repair(Fleet table, int account, Phase phase) {
        Role primary = Role.primaryIn(phase);
        Row copy = table.stored(primary.other(), account, AFTER);
        Row source = table.stored(primary, account, AFTER);
        if (source != null) {
            table.on(
                    primary.other(),
                    "INSERT INTO %s (account, at, n) VALUES (?, ?, ?) USING TIMESTAMP ?",
                    (long) account,
                    AFTER,
                    source.getInt(0),
                    source.getLong(1));
        } else if (copy != null) {
            table.on(
                    primary.other(),
                    "DELETE FROM %s USING TIMESTAMP ? WHERE account = ? AND at = ?",
                    copy.getLong(1),
                    (long) account,
                    AFTER);
        }
        return Objects.equals(table.value(primary, account, AFTER), table.value(primary.other(), account, AFTER));
    }
}
