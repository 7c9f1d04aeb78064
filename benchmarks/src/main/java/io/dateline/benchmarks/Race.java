package io.dateline.benchmarks;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Contenders for one job, timed in turns so that the machine's moods fall on all alike. The first is Dateline, and the
 * rest are its baselines.
 */
final class Race {
    private static final int FEWEST_SAMPLES = 3;
    private static final int WARM_UP_CALLERS = 16;

    private final String workload;
    private final List<Contender> contenders = new ArrayList<>();
    private Duration length = Duration.ofSeconds(Long.getLong("bench.seconds", 5));
    private Duration warmUp = length.multipliedBy(2);
    private int warmUpCalls;
    private Runnable betweenTurns = () -> {};

    /** A job that is timed, and the answer that is read off its result afterwards. */
    private record Contender(String name, Supplier<Supplier<?>> run) {}

    /** Times in milliseconds. */
    record Times(double q1, double median, double q3, int samples) {
        static Times of(List<Long> nanos) {
            double[] millis =
                    nanos.stream().mapToDouble(time -> time / 1e6).sorted().toArray();
            return new Times(
                    millis[millis.length / 4], millis[millis.length / 2], millis[millis.length * 3 / 4], millis.length);
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%.2f (%.2f-%.2f, n=%d)", median, q1, q3, samples);
        }
    }

    record Result(String workload, String baseline, int rttMs, Times dateline, Times other) {
        double ratio() {
            return dateline.median() / other.median();
        }
    }

    Race(String workload) {
        this.workload = workload;
    }

    Race add(String name, Supplier<?> job) {
        return add(name, job, result -> result);
    }

    <T> Race add(String name, Supplier<T> job, Function<T, ?> answer) {
        contenders.add(new Contender(name, () -> {
            T result = job.get();
            return () -> answer.apply(result);
        }));
        return this;
    }

    /** For one of many races that share their code, and so most of their warm-up. */
    Race lasting(Duration time) {
        length = time;
        warmUp = time;
        return this;
    }

    /** For turns so long that the usual time would give too few. */
    Race timesAsLong(int factor) {
        length = length.multipliedBy(factor);
        return this;
    }

    /** For a job that gets few turns, beside a baseline that is far slower. */
    Race warmingUpFor(Duration time) {
        warmUp = time;
        return this;
    }

    /**
     * For a short job, which needs tens of thousands of calls before client and server have compiled it. One caller
     * would take minutes to make them, so several do.
     */
    Race warmingUpWith(int calls) {
        warmUpCalls = calls;
        return this;
    }

    /** Runs after each turn, untimed, so that what one contender leaves running does not slow the next. */
    Race betweenTurns(Runnable settle) {
        betweenTurns = settle;
        return this;
    }

    List<Result> run(Rig rig) {
        checkAnswers();
        warmUp();
        List<Result> results = new ArrayList<>();
        for (int rtt : List.of(0, 1)) {
            rig.addRoundTrip(Duration.ofMillis(rtt));
            List<Times> times =
                    sample(length, FEWEST_SAMPLES).stream().map(Times::of).toList();
            for (int i = 1; i < contenders.size(); i++) {
                results.add(new Result(workload, contenders.get(i).name(), rtt, times.get(0), times.get(i)));
            }
        }
        rig.addRoundTrip(Duration.ZERO);
        return results;
    }

    private void warmUp() {
        Runnable caller = () -> {
            for (int i = 0; i < warmUpCalls / WARM_UP_CALLERS; i++) {
                contenders.forEach(contender -> requireNonNull(contender.run().get()));
            }
        };
        Callers.together(WARM_UP_CALLERS, caller);
        sample(warmUp, 0);
    }

    private void checkAnswers() {
        Object expected = contenders.get(0).run().get().get();
        for (Contender contender : contenders.subList(1, contenders.size())) {
            if (!expected.equals(contender.run().get().get())) {
                throw new IllegalStateException(
                        workload + ": " + contender.name() + " gives another answer than Dateline");
            }
        }
    }

    /** A contender that has had far more than its share of the time sits out, so a slow one cannot starve the rest. */
    private List<List<Long>> sample(Duration time, int fewest) {
        List<List<Long>> nanos = Stream.<List<Long>>generate(ArrayList::new)
                .limit(contenders.size())
                .toList();
        long[] spent = new long[contenders.size()];
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, contenders.size()).boxed().toList());
        Random random = new Random(1);
        while (spent[0] < time.toNanos() / contenders.size()
                || nanos.stream().anyMatch(samples -> samples.size() < fewest)) {
            Collections.shuffle(order, random);
            for (int i : order) {
                boolean due = nanos.get(i).size() < fewest
                        && nanos.get(i).size() * time.toNanos() / contenders.size() <= fewest * spent[0];
                if (due || spent[i] <= 2 * spent[0]) {
                    long start = System.nanoTime();
                    requireNonNull(contenders.get(i).run().get());
                    long took = System.nanoTime() - start;
                    nanos.get(i).add(took);
                    spent[i] += took;
                    betweenTurns.run();
                }
            }
        }
        return nanos;
    }
}
