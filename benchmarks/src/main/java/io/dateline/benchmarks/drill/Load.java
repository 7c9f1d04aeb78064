package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.Events.SLOTS;
import static io.dateline.benchmarks.drill.History.EVERY_COLUMN;
import static io.dateline.benchmarks.drill.History.NULL;

import io.dateline.StoreException;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One process's traffic. Most of it goes to two hot accounts, on which all processes collide. The heat moves on every
 * second, so that what a fault did to an account is left to be found, and not written over. As many accounts again
 * never get hot: most of their rows reach the target only by backfill, and most of their writes are a cell's last.
 */
final class Load {
    private static final int BULK = 150;

    private final Events events;
    private final int accounts;
    private final SplittableRandom seeds;
    private final AtomicLong values;
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean stopped;

    /** Takes a number that no other process of the drill has. */
    Load(Events events, int accounts, long seed, int process) {
        this.events = events;
        this.accounts = accounts;
        this.seeds = new SplittableRandom(seed * 1_000 + process);
        this.values = new AtomicLong(process * 1_000_000_000L);
    }

    /** Writes every row, as the history that is there before a migration. */
    boolean fill() {
        return IntStream.range(0, 2 * accounts)
                .allMatch(account -> events.write(IntStream.range(0, SLOTS)
                        .mapToObj(slot -> put(Kind.INSERT, account, slot, EVERY_COLUMN, 0))
                        .toList()));
    }

    void readEverything(boolean atRest) {
        IntStream.range(0, 2 * accounts).forEach(account -> events.read(account, 0, SLOTS, atRest));
    }

    synchronized void start() {
        repeat(50, random -> {
            int account = hot(random);
            events.write(Stream.generate(
                            () -> edit(random, random.nextInt(50) == 0 ? random.nextInt(accounts) : account, 8))
                    .limit(BULK)
                    .toList());
        });
        repeat(20, random -> events.write(List.of(edit(random, any(random), SLOTS))));
        repeat(30, random -> events.write(List.of(edit(random, accounts + random.nextInt(accounts), 3))));
        repeat(40, this::read);
    }

    synchronized void stop() throws InterruptedException {
        stopped = true;
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private void repeat(int pauseMillis, Consumer<SplittableRandom> request) {
        SplittableRandom random = seeds.split();
        Thread thread = new Thread(() -> {
            while (!stopped) {
                request.accept(random);
                Drill.sleep(pauseMillis);
            }
        });
        threads.add(thread);
        thread.start();
    }

    private void read(SplittableRandom random) {
        int account = random.nextInt(4) == 0 ? accounts + random.nextInt(accounts) : any(random);
        int slot = random.nextInt(SLOTS);
        try {
            switch (random.nextInt(3)) {
                case 0 -> events.read(account, slot, slot + 1, false);
                case 1 -> events.read(account, slot, Math.min(SLOTS, slot + random.nextInt(2, 80)), false);
                default -> events.readNewest(account, slot + 1, random.nextInt(1, 30));
            }
        } catch (StoreException saysNothingOfTheRows) {
            // Reads fail in outages. Only an answer can be wrong.
        }
    }

    private Edit edit(SplittableRandom random, int account, int widestDelete) {
        int slot = random.nextInt(SLOTS);
        int columns = random.nextInt(1, EVERY_COLUMN + 1);
        int dice = random.nextInt(1000);
        if (dice < 500) {
            return put(Kind.INSERT, account, slot, columns | 1, random.nextInt(EVERY_COLUMN + 1) & ~(columns | 1));
        } else if (dice < 780) {
            return put(Kind.UPDATE, account, slot, columns, 0);
        } else if (dice < 900) {
            return new Edit(Kind.UPDATE, account, slot, slot + 1, 0, columns, NULL);
        } else if (dice < 990) {
            return Edit.delete(account, slot, slot + 1);
        } else if (dice < 999 || widestDelete < SLOTS) {
            return Edit.delete(account, slot, Math.min(SLOTS, slot + random.nextInt(2, Math.min(80, widestDelete))));
        }
        return Edit.delete(account, 0, SLOTS);
    }

    private Edit put(Kind kind, int account, int slot, int set, int cleared) {
        return new Edit(kind, account, slot, slot + 1, set, cleared, values.incrementAndGet());
    }

    private int hot(SplittableRandom random) {
        return (int) ((System.currentTimeMillis() / 1000 + random.nextInt(2)) % accounts);
    }

    private int any(SplittableRandom random) {
        return random.nextBoolean() ? hot(random) : random.nextInt(accounts);
    }
}
