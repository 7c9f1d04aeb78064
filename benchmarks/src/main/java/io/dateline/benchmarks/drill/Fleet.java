package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.Application.Launch;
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

    private final Stores stores;
    private final int accounts;
    private final long seed;
    private final Path directory;
    private final Map<Integer, Instance> seated = new ConcurrentHashMap<>();
    private final List<Instance> everyOne = new ArrayList<>();
    private boolean loaded;
    private volatile boolean closed;

    Fleet(Stores stores, int accounts, long seed, Path directory) {
        this.stores = stores;
        this.accounts = accounts;
        this.seed = seed;
        this.directory = directory;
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

    /** Starts the load, here and in every process to come. */
    void startLoad() {
        List<Instance> all = awaitAll();
        synchronized (this) {
            loaded = true;
        }
        all.forEach(instance -> instance.ask("start"));
    }

    /** The process in this seat, or in the next that serves. */
    Instance near(int seat) {
        List<Instance> serving = await(any -> !any.isEmpty());
        return serving.get(seat % serving.size());
    }

    List<Instance> awaitAll() {
        return await(serving -> serving.size() == SEATS);
    }

    List<Instance> serving() {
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
        Instance instance = new Instance(
                new Launch(
                        number,
                        seed,
                        accounts,
                        loaded,
                        history,
                        stores.legacy().address(seat),
                        stores.target().address(seat)),
                directory.resolve(number + ".log"));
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
