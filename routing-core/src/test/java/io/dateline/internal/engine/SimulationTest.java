package io.dateline.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Phase;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SimulationTest extends FleetTest {
    /** Raise it with {@code -Dsimulation.seeds} for a longer search. */
    private static final int SEEDS = Integer.getInteger("simulation.seeds", 3);

    private static final int STEPS = 700;

    @Test
    void noAcknowledgedWriteIsLostOrResurrected() {
        Set<Phase> phasesRead = EnumSet.noneOf(Phase.class);
        for (int seed = 1; seed <= SEEDS; seed++) {
            phasesRead.addAll(simulate(seed, true));
        }
        assertThat(phasesRead).containsExactly(Phase.values());
    }

    @Test
    void withoutSettlingOneIs() {
        assertThatThrownBy(() -> IntStream.rangeClosed(1, 30).forEach(seed -> simulate(seed, false)))
                .hasCauseInstanceOf(Simulation.Violation.class);
    }

    private Set<Phase> simulate(int seed, boolean settling) {
        try (Fleet own = new Fleet(stores)) {
            return new Simulation(own, seed, settling).run(STEPS);
        } catch (Simulation.Violation violation) {
            throw new AssertionError("With seed " + seed + ": " + violation.getMessage(), violation);
        }
    }
}
