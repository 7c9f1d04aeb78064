package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.AFTER;
import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.internal.model.Role;
import io.dateline.internal.write.Timestamps;
import org.junit.jupiter.api.Test;

class WriteOrderTest extends FleetTest {
    @Test
    void aWriteStampedAheadOfTheClockDoesNotHideOneThatBeginsAfterItReturns() {
        fleet.target = store -> null;
        Fleet.Instance a = fleet.start();
        a.put(1, AFTER, 0);

        // As bulk writes on other threads do.
        Timestamps.reserve(400_000);
        a.put(1, AFTER, 1);
        fleet.on(Role.LEGACY, "UPDATE %s SET n = 2 WHERE account = 1 AND at = ?", AFTER);

        assertThat(a.get(1, AFTER)).isEqualTo(2);
    }
}
