package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.Stores.Site;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Does the damage. Faults are dealt from a shuffled deck, so that every kind comes up. Several may be under way, but never two
 * on one process, since together they could hold a write for longer than the grace period. One thread at a time calls it.
 */
final class Faults {
    /** Beyond the write deadline, and within the grace period, as Dateline's promises require. */
    private static final int LONGEST_OUTAGE_MILLIS = 1600;

    /** Long enough for an instance to count as silent. */
    private static final int LONGEST_PAUSE_MILLIS = 2600;

    private static final List<Integer> EVERY_SEAT =
            IntStream.range(0, Fleet.SEATS).boxed().toList();

    private final Fleet fleet;
    private final Random random;
    private final Consumer<String> log;
    private final List<Runnable> kinds = new ArrayList<>();
    private final List<Runnable> deck = new ArrayList<>();
    private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();

    /** By seat, the end of its latest fault. */
    private final List<CompletableFuture<Void>> over =
            new ArrayList<>(Collections.nCopies(Fleet.SEATS, CompletableFuture.completedFuture(null)));

    Faults(Setup setup, Stores stores, Fleet fleet, Random random, Consumer<String> log) {
        this.fleet = fleet;
        this.random = random;
        this.log = log;
        kinds.add(this::kill);
        for (int i = 0; i < setup.othersPerKill; i++) {
            kinds.add(this::pause);
            for (Site site : List.of(stores.legacy(), stores.target())) {
                kinds.add(() -> outage(site, "stall", FaultProxy::stall));
                kinds.add(() -> outage(site, "stall responses of", FaultProxy::stallResponses));
                kinds.add(() -> outage(site, "cut", FaultProxy::cut));
            }
        }
    }

    Map<String, Integer> counts() {
        return counts;
    }

    /** Deals faults back to back, and returns when they are over. */
    void deal(int count) {
        for (int i = 0; i < count; i++) {
            if (deck.isEmpty()) {
                deck.addAll(kinds);
                Collections.shuffle(deck, random);
            }
            deck.remove(0).run();
        }
        over.forEach(CompletableFuture::join);
    }

    /** Kills the store's last node, and deals faults too: while it is down if the store has another, or else afterwards. */
    void dealWithANodeKilled(Site site, int count) {
        boolean remote = site.nodes().size() > 1;
        CassandraNode node = site.nodes().get(site.nodes().size() - 1);
        Drill.sleep(random.nextInt(1500));
        note((remote ? "kill a datacenter of " : "kill the node of ") + site.name(), "");
        node.kill();
        deal(remote ? count : 0);
        node.restart();
        log.accept("  the node is back");
        deal(remote ? 0 : count);
    }

    /** Keeps every process from a store for as long as something takes. */
    void without(Site site, Runnable action) {
        note("cut " + site.name(), "until further notice");
        site.proxies().forEach(FaultProxy::cut);
        action.run();
        site.proxies().forEach(FaultProxy::restore);
    }

    private void kill() {
        int seat = freeSeat();
        Instance victim = fleet.in(seat);
        note("kill -9", victim.toString());
        victim.kill();
    }

    private void pause() {
        int seat = freeSeat();
        Instance victim = fleet.in(seat);
        int millis = random.nextInt(300, LONGEST_PAUSE_MILLIS);
        note("pause", victim + " for " + millis + " ms");
        victim.signal("STOP");
        endAfter(millis, List.of(seat), () -> victim.signal("CONT"));
    }

    /** Most hit a single process, which then falls behind the others. The rest also hit a process that is starting. */
    private void outage(Site site, String name, Consumer<FaultProxy> fault) {
        boolean all = random.nextInt(5) == 0;
        if (all) {
            over.forEach(CompletableFuture::join);
        }
        List<Integer> seats = all ? EVERY_SEAT : List.of(freeSeat());
        List<FaultProxy> proxies = seats.stream().map(site.proxies()::get).toList();
        int millis = random.nextInt(200, LONGEST_OUTAGE_MILLIS);
        note(name + " " + site.name(), "from " + (all ? "all" : fleet.in(seats.get(0))) + " for " + millis + " ms");
        proxies.forEach(fault);
        endAfter(millis, seats, () -> proxies.forEach(FaultProxy::restore));
    }

    /** The seats then rest for a moment, in which what was held gets through. */
    private void endAfter(int millis, List<Integer> seats, Runnable restore) {
        int rest = random.nextInt(150, 400);
        CompletableFuture<Void> end = Drill.inBackground(() -> {
            Drill.sleep(millis);
            restore.run();
            Drill.sleep(rest);
        });
        seats.forEach(seat -> over.set(seat, end));
    }

    /** Waits for a seat whose process serves and has no fault. */
    private int freeSeat() {
        List<Integer> seats = new ArrayList<>(EVERY_SEAT);
        Collections.shuffle(seats, random);
        while (true) {
            for (int seat : seats) {
                if (over.get(seat).isDone() && fleet.in(seat).isServing()) {
                    over.get(seat).join();
                    return seat;
                }
            }
            Drill.sleep(20);
        }
    }

    private void note(String kind, String detail) {
        counts.merge(kind, 1, Integer::sum);
        log.accept("  fault: " + kind + " " + detail);
    }
}
