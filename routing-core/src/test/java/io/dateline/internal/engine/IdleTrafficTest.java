package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Phase;
import io.dateline.oracle.Stores;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** It runs by itself, since every change of schema on the shared nodes makes an instance look at its tables. */
class IdleTrafficTest {
    @Test
    void anIdleInstanceMakesNoMoreRequestsForMoreTables() {
        try (Stores own = new Stores();
                Fleet first = new Fleet(own)) {
            Fleet.Instance a = first.start(first.fixed(Phase.SHADOW_READ));
            double forOne = idleRequestsPerPoll(a);
            for (int i = 0; i < 5; i++) {
                Fleet more = new Fleet(own);
                a.serving(more, more.fixed(Phase.SHADOW_READ));
            }
            assertThat(forOne).isLessThan(5);
            assertThat(idleRequestsPerPoll(a)).isLessThan(forOne + 1);
        }
    }

    private static double idleRequestsPerPoll(Fleet.Instance instance) {
        IntSupplier requests = () ->
                instance.legacy().requests.get() + instance.target().requests.get();
        awaitPolls(instance, 10);
        int before = requests.getAsInt();
        int polls = awaitPolls(instance, 20);
        return (requests.getAsInt() - before) / (double) polls;
    }

    private static int awaitPolls(Fleet.Instance instance, int least) {
        int before = instance.legacy().polls.get();
        return soon().until(() -> instance.legacy().polls.get() - before, polls -> polls >= least);
    }
}
