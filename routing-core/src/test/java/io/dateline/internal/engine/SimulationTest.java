package io.dateline.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Phase;
import io.dateline.migration.AuditEntry;
import io.dateline.oracle.Stores;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
@Tag("alone")
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class SimulationTest {
    /** Raise it with {@code -Dsimulation.seeds} for a longer search. */
    private static final int SEEDS = Integer.getInteger("simulation.seeds", 2);

    private static final int FIRST_SEED = Integer.getInteger("simulation.first", 1);
    private static final int STEPS = 1000;

    private final Set<Phase> phasesRead = EnumSet.noneOf(Phase.class);
    private final List<AuditEntry> audit = new ArrayList<>();

    @Test
    void noAcknowledgedWriteIsLostOrResurrected() {
        // What a seed reaches depends on the machine's speed, so the search goes on until it has been everywhere.
        for (int seed = 0; seed < SEEDS || (phasesRead.size() < Phase.values().length && seed < SEEDS + 10); seed++) {
            Phase goal = seed % 2 == 0 || !phasesRead.contains(Phase.TARGET) ? Phase.TARGET : Phase.READ_TARGET;
            simulate(FIRST_SEED + seed, STEPS, goal, Simulation.Safeguard.NONE, SimulatedOperator::moveByHand);
        }
        assertThat(phasesRead).containsExactly(Phase.values());
        assertThat(audit).anyMatch(entry -> entry.detail().contains("its lease has run out"));
    }

    @Test
    void norWhileJobsChangeHands() {
        for (int seed = 0; seed < SEEDS / 2 || (!phasesRead.contains(Phase.READ_TARGET) && seed < SEEDS + 10); seed++) {
            simulate(
                    FIRST_SEED + seed,
                    3 * STEPS,
                    Phase.READ_TARGET,
                    Simulation.Safeguard.NONE,
                    SimulatedOperator::moveByJobs);
        }
        assertThat(phasesRead).contains(Phase.READ_TARGET);
        assertThat(audit).extracting(AuditEntry::action).contains(AuditEntry.Action.JOB_TAKEN_OVER);
    }

    @ParameterizedTest
    @EnumSource(names = {"SETTLING", "LEASE_WAIT"})
    void withoutASafeguardOneIs(Simulation.Safeguard missing) {
        assertThatThrownBy(() -> IntStream.rangeClosed(1, 30)
                        .forEach(seed ->
                                simulate(seed, STEPS, Phase.READ_TARGET, missing, SimulatedOperator::moveByHand)))
                .hasCauseInstanceOf(Simulation.Violation.class);
    }

    private void simulate(
            int seed,
            int steps,
            Phase goal,
            Simulation.Safeguard missing,
            BiConsumer<SimulatedOperator, Simulation.Machine> turn) {
        try (Stores stores = new Stores();
                Simulation simulation = new Simulation(stores, seed, missing)) {
            SimulatedOperator operator = new SimulatedOperator(simulation, goal);
            phasesRead.addAll(simulation.run(steps, machine -> turn.accept(operator, machine)));
            audit.addAll(simulation.audit());
        } catch (Simulation.Violation violation) {
            throw new AssertionError("With seed " + seed + ": " + violation.getMessage(), violation);
        }
    }
}
