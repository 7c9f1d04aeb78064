package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.Stores.Site;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

/** Does the damage. Faults are dealt from a shuffled deck, so that every kind comes up. */
final class Faults {
    static final int SURELY_DEAD_MILLIS = 5000;

    /** Beyond the write deadline, and within the grace period, as Dateline's promises require. */
    private static final int LONGEST_OUTAGE_MILLIS = 1800;

    /** Long enough for an instance to count as silent. */
    private static final int LONGEST_PAUSE_MILLIS = 2600;

    private final Fleet fleet;
    private final Random random;
    private final Consumer<String> log;
    private final Runnable onKill;
    private final List<Runnable> kinds = new ArrayList<>();
    private final List<Runnable> deck = new ArrayList<>();
    private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();

    Faults(Stores stores, Fleet fleet, Random random, Consumer<String> log, Runnable onKill) {
        this.fleet = fleet;
        this.random = random;
        this.log = log;
        this.onKill = onKill;
        kinds.add(this::kill);
        kinds.add(this::pause);
        for (Site site : List.of(stores.legacy(), stores.target())) {
            if (!site.proxies().isEmpty()) {
                kinds.add(() -> outage(site, "stall", FaultProxy::stall));
                kinds.add(() -> outage(site, "stall responses of", FaultProxy::stallResponses));
                kinds.add(() -> outage(site, "cut", FaultProxy::cut));
            }
        }
    }

    Map<String, Integer> counts() {
        return counts;
    }

    /** Deals faults one after another. */
    void deal(int count) {
        for (int i = 0; i < count; i++) {
            if (deck.isEmpty()) {
                deck.addAll(kinds);
                Collections.shuffle(deck, random);
            }
            deck.remove(0).run();
            Drill.sleep(random.nextInt(100, 400));
        }
    }

    void kill() {
        Instance victim = fleet.near(random.nextInt(Fleet.SEATS));
        note("kill -9", victim.toString());
        victim.kill();
        onKill.run();
    }

    void kill(Site site, CassandraNode node) {
        note("kill a node of " + site.name(), "");
        node.kill();
    }

    /** Keeps every process from a store for as long as something takes. */
    void without(Site site, Runnable action) {
        note("cut " + site.name(), "until further notice");
        site.proxies().forEach(FaultProxy::cut);
        action.run();
        site.proxies().forEach(FaultProxy::restore);
    }

    private void pause() {
        Instance victim = fleet.near(random.nextInt(Fleet.SEATS));
        int millis = random.nextInt(300, LONGEST_PAUSE_MILLIS);
        note("pause", victim + " for " + millis + " ms");
        victim.signal("STOP");
        Drill.sleep(millis);
        victim.signal("CONT");
    }

    /** Half of them hit a single process, which then falls behind the others. */
    private void outage(Site site, String name, Consumer<FaultProxy> fault) {
        int seat = random.nextInt(2 * Fleet.SEATS);
        List<FaultProxy> proxies = seat < Fleet.SEATS ? List.of(site.proxies().get(seat)) : site.proxies();
        int millis = random.nextInt(200, LONGEST_OUTAGE_MILLIS);
        note(
                name + " " + site.name(),
                (seat < Fleet.SEATS ? "from one process" : "from all") + " for " + millis + " ms");
        proxies.forEach(fault);
        Drill.sleep(millis);
        proxies.forEach(FaultProxy::restore);
    }

    private void note(String kind, String detail) {
        counts.merge(kind, 1, Integer::sum);
        log.accept("  fault: " + kind + " " + detail);
    }
}
