package io.dateline.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.internal.concurrent.PeriodicTasks;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Background work that happens only when a test says so. */
final class ManualTasks implements PeriodicTasks {
    private final Map<String, Supplier<Duration>> turns = new ConcurrentHashMap<>();

    @Override
    public Handle start(String name, Duration pause, Supplier<Duration> turn) {
        turns.put(name, turn);
        return new Handle() {
            @Override
            public void wake() {}

            @Override
            public void stop() {
                turns.remove(name);
            }
        };
    }

    void poll() {
        beat();
        take("following the routes");
        take("passing");
        take("retiring");
    }

    /** Sends a heartbeat and reads the others'. */
    void beat() {
        take("following the other");
    }

    void lookAfterJobs() {
        Stream.of("looking after", "the renewal", "sharing", "helping").forEach(this::take);
    }

    void replay() {
        take("replaying");
    }

    void keepUp() {
        take("keeping");
    }

    void watchSchemas() {
        take("watching legacy");
        take("watching the target");
    }

    void repairAfterAlter() {
        take("repairing");
    }

    private void take(String chore) {
        turns.forEach((name, turn) -> {
            if (name.startsWith(chore)) {
                assertThat(turn.get()).isGreaterThanOrEqualTo(Duration.ZERO);
            }
        });
    }
}
