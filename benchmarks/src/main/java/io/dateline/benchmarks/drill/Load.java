package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.History.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One process's traffic. Most of it goes to three hot accounts, on which all processes collide. The heat moves on every
 * half second, so that what a fault did to an account is left to be found, and not written over. Half of the accounts never
 * get hot: most of their rows reach the target only by backfill, and most of their writes are a cell's last.
 */
final class Load {
    private static final int HOT = 3;
    private static final long HEAT_MICROS = 500_000;

    private final Events events;
    private final Permits permits;
    private final Cargoes cargoes;
    private final Tallies tallies;
    private final List<Traffic> tables;
    private final Calls calls;
    private final Setup setup;
    private final SplittableRandom seeds;
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean stopped;

    Load(Events events, Permits permits, Cargoes cargoes, Tallies tallies, Calls calls, Launch launch) {
        this.events = events;
        this.permits = permits;
        this.cargoes = cargoes;
        this.tallies = tallies;
        this.tables = List.of(events, permits, cargoes, tallies);
        this.calls = calls;
        this.setup = launch.setup();
        this.seeds = new SplittableRandom(launch.seed() * 1_000 + launch.process());
    }

    /** Writes the history that is there before a migration, repeating each write that fails. */
    synchronized void fill() {
        for (int account = 0; account < setup.accounts; account++) {
            for (Traffic table : tables) {
                while (!table.fill(seeds, account)) {
                    Drill.sleep(100);
                }
            }
        }
    }

    /** Reads every row by its key, and every holder's through the index, repeating each read that fails. */
    void readEverything(boolean atRest) {
        IntStream.range(0, setup.accounts)
                .forEach(account -> tables.forEach(table -> insist(atRest, () -> table.readAll(account))));
        IntStream.range(0, History.HOLDERS).forEach(holder -> insist(atRest, () -> permits.heldBy(holder)));
    }

    synchronized void start() {
        repeat(60, random -> {
            long heat = History.now() / HEAT_MICROS;
            events.writeMany(random, IntStream.range(0, HOT).map(offset -> hot(heat, offset)));
        });
        repeat(30, random -> events.write(random, any(random)));
        repeat(40, random -> (random.nextBoolean() ? permits : cargoes).write(random, any(random)));
        repeat(120, random -> tallies.write(random, any(random)));
        repeat(40, random -> {
            Traffic table = random.nextBoolean() ? events : tables.get(random.nextInt(tables.size()));
            calls.read(false, () -> table.read(random, any(random)));
        });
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
                Drill.sleep((long) pauseMillis * setup.slowdown);
            }
        });
        threads.add(thread);
        thread.start();
    }

    private void insist(boolean atRest, Supplier<Answer> read) {
        while (calls.read(atRest, read).isEmpty()) {
            Drill.sleep(100);
        }
    }

    private int hot(long heat, int offset) {
        return Math.floorMod(heat + offset, setup.accounts / 2);
    }

    private int any(SplittableRandom random) {
        return random.nextInt(3) == 0
                ? hot(History.now() / HEAT_MICROS, random.nextInt(HOT))
                : random.nextInt(setup.accounts);
    }
}
