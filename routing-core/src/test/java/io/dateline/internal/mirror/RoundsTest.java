package io.dateline.internal.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.internal.concurrent.Workers;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RoundsTest {
    private final List<Integer> started = new CopyOnWriteArrayList<>();

    @Test
    void aFullRoundStartsAtOnceAndInOrder() {
        Rounds rounds = new Rounds(Duration.ofHours(1), Runnable::run);
        IntStream.range(0, Rounds.MOST_TASKS - 1).forEach(task -> rounds.execute(() -> started.add(task)));
        assertThat(started).isEmpty();

        rounds.execute(() -> started.add(Rounds.MOST_TASKS - 1));
        rounds.execute(() -> started.add(-1));

        assertThat(started)
                .isEqualTo(IntStream.range(0, Rounds.MOST_TASKS).boxed().toList());
    }

    @Test
    void everyTaskRunsOnceWhetherItsRoundFillsOrNot() throws InterruptedException {
        Rounds rounds = new Rounds(Duration.ofNanos(20_000), new Workers(Clock.systemUTC()).compute());
        int tasks = 40 * Rounds.MOST_TASKS + 1;
        CountDownLatch left = new CountDownLatch(tasks);

        IntStream.range(0, tasks)
                .parallel()
                .forEach(task -> rounds.execute(() -> {
                    started.add(task);
                    left.countDown();
                }));

        assertThat(left.await(1, TimeUnit.MINUTES)).isTrue();
        assertThat(started).hasSize(tasks).doesNotHaveDuplicates();
    }
}
