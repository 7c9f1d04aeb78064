package io.dateline.sync;

import static io.dateline.Condition.eq;
import static io.dateline.Condition.ge;
import static io.dateline.Condition.lt;

import io.dateline.Condition;
import io.dateline.Mutation;
import io.dateline.RoutedTable;
import io.dateline.internal.concurrent.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** An application that inserts, updates, clears and deletes, until it is closed or a few minutes have passed. */
final class Traffic implements AutoCloseable {
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final AtomicInteger writes = new AtomicInteger();
    private final List<CompletableFuture<Void>> writers = new ArrayList<>();

    /** One writer ranges over the rows, and two rewrite a single row without pause. */
    Traffic(RoutedTable table, int rows) {
        Random random = new Random(5);
        start(() -> table.write(anything(random, rows)));
        for (int hot = 0; hot < 2; hot++) {
            start(() -> table.write(Mutation.update(Map.of("speed", writes.get()), key(0))));
        }
    }

    private static Mutation anything(Random random, int rows) {
        int row = 1 + random.nextInt(rows * 5 / 4);
        int value = random.nextInt(1000);
        return switch (random.nextInt(20)) {
            case 0 ->
                Mutation.delete(
                        eq("account", Fleet.account(row)),
                        ge("at", Fleet.at(row)),
                        lt("at", Fleet.at(row).plusSeconds(3600)));
            case 1, 2, 3 -> Mutation.delete(key(row));
            case 4, 5, 6 -> Mutation.update(Collections.singletonMap("note", null), key(row));
            case 7, 8, 9, 10 -> Mutation.update(Map.of("speed", value), key(row));
            case 11, 12 ->
                Mutation.update(Map.of("doc", Fleet.doc(value)), key(row)).withTtl(Duration.ofDays(1));
            default ->
                Mutation.insert(
                        Map.of("account", Fleet.account(row), "at", Fleet.at(row), "speed", value, "note", "live"));
        };
    }

    static Condition[] key(int row) {
        return new Condition[] {eq("account", Fleet.account(row)), eq("at", Fleet.at(row))};
    }

    private void start(Runnable write) {
        Deadline end = Deadline.in(Duration.ofMinutes(4));
        writers.add(CompletableFuture.runAsync(
                () -> {
                    while (!stopped.get() && !end.hasPassed()) {
                        write.run();
                        writes.incrementAndGet();
                    }
                },
                task -> new Thread(task, "traffic").start()));
    }

    int writes() {
        return writes.get();
    }

    /** Fails if any write did. */
    @Override
    public void close() {
        stopped.set(true);
        writers.forEach(CompletableFuture::join);
    }
}
