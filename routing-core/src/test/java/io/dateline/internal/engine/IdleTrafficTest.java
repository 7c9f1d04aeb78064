package io.dateline.internal.engine;

import static io.dateline.internal.engine.Fleet.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Phase;
import io.dateline.oracle.Stores;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

class IdleTrafficTest {
    /** A change to any keyspace of the shared nodes makes an instance list its own, with this many requests to each store. */
    private static final int LISTING = 6;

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
        IntSupplier schemaReads = () -> instance.legacy().schemaReads.get()
                + instance.target().schemaReads.get();
        IntSupplier others = () ->
                instance.legacy().requests.get() + instance.target().requests.get() - schemaReads.getAsInt();
        awaitPolls(instance, 15);
        int readsBefore = schemaReads.getAsInt();
        int before = others.getAsInt();
        double polls = awaitPolls(instance, 20);
        assertThat((schemaReads.getAsInt() - readsBefore) / polls).isLessThan(3 * LISTING);
        return (others.getAsInt() - before) / polls;
    }

    private static int awaitPolls(Fleet.Instance instance, int least) {
        int before = instance.legacy().polls.get();
        return soon().until(() -> instance.legacy().polls.get() - before, polls -> polls >= least);
    }
}
