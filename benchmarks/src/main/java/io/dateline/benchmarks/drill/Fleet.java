package io.dateline.benchmarks.drill;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Keeps an application process running in each of three seats, as an orchestrator would. */
final class Fleet implements AutoCloseable {
    static final int SEATS = 3;

    /** How far a process's clock may be from the nodes', either way. */
    private static final int SKEW_MILLIS = 200;

    private final Stores stores;
    private final Setup setup;
    private final long seed;
    private final Path directory;
    private final Path agent;
    private final Map<Integer, Instance> seated = new ConcurrentHashMap<>();
    private final List<Instance> everyOne = new ArrayList<>();
    private final List<String> standingOrders = new ArrayList<>();
    private final long clockOffset = Clocks.offset();
    private volatile boolean closed;

    Fleet(Stores stores, Setup setup, long seed, Path directory) throws IOException {
        this.stores = stores;
        this.setup = setup;
        this.seed = seed;
        this.directory = directory;
        this.agent = SkewAgent.writeJar(directory);
    }

    void start(Consumer<Exception> onCrash) {
        // A paused process would not notice that its input has ended.
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        IntStream.range(0, SEATS)
                .forEach(seat -> Drill.inBackground(() -> {
                    try {
                        while (!closed) {
                            launch(seat).attend();
                        }
                    } catch (IOException | RuntimeException e) {
                        onCrash.accept(e);
                    }
                }));
    }

    /** Gives a command to every process, and to each one to come, without waiting for it to be done. */
    synchronized void tellAll(String command) {
        standingOrders.add(command);
        seated.values().forEach(instance -> instance.tell(command));
    }

    /** The seat's latest process, once all have served. It may be starting or dead. */
    Instance in(int seat) {
        checkOpen();
        return requireNonNull(seated.get(seat));
    }

    /** The process in this seat, or in the next that serves. */
    Instance near(int seat) {
        List<Instance> serving = await(any -> !any.isEmpty());
        return serving.get(seat % serving.size());
    }

    List<Instance> awaitAll() {
        return await(serving -> serving.size() == SEATS);
    }

    private List<Instance> serving() {
        return seated.values().stream().filter(Instance::isServing).toList();
    }

    /** All that the processes saw, once the fleet is closed. */
    History history() throws IOException {
        History history = new History(new ArrayList<>(), new ArrayList<>());
        for (Instance instance : everyOne) {
            instance.addTo(history);
        }
        return history;
    }

    /** Kills the processes. Whatever waits for one is cancelled. */
    @Override
    public synchronized void close() {
        closed = true;
        everyOne.forEach(Instance::kill);
    }

    private synchronized Instance launch(int seat) throws IOException {
        checkOpen();
        int number = everyOne.size() + 1;
        String history = directory.resolve(number + ".history").toString();
        // One seat is behind, one is on time and one is ahead.
        int skewMillis = (seat - 1) * SKEW_MILLIS;
        Instance instance = new Instance(
                new Launch(
                        setup,
                        seed,
                        number,
                        skewMillis,
                        clockOffset,
                        history,
                        stores.legacy().address(seat),
                        stores.target().address(seat)),
                agent,
                directory.resolve(number + ".log"));
        standingOrders.forEach(instance::tell);
        everyOne.add(instance);
        seated.put(seat, instance);
        return instance;
    }

    private List<Instance> await(Predicate<List<Instance>> enough) {
        while (true) {
            checkOpen();
            List<Instance> serving = serving();
            if (enough.test(serving)) {
                return serving;
            }
            Drill.sleep(20);
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new CancellationException("The drill has ended");
        }
    }
}
