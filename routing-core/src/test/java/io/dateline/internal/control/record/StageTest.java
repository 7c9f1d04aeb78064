package io.dateline.internal.control.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Phase;
import org.junit.jupiter.api.Test;

class StageTest {
    @Test
    void verifiedRowsAreMendedFromTheStoreThatDecides() {
        Stage unverified = Stage.atRestIn(Phase.READ_TARGET);
        Stage verified = unverified.proven(1, new Stage.Proof(0, ""));

        assertThat(verified.mendingPhase()).isEqualTo(Phase.HANDOVER);
        assertThat(verified.headingFor(Phase.TARGET, false).mendingPhase()).isEqualTo(Phase.READ_TARGET);
        assertThat(unverified.headingFor(Phase.TARGET, true).mendingPhase()).isEqualTo(Phase.HANDOVER);
    }
}
