package io.dateline.oracle;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded choices. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        random = new Random(seed);
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    long anyLong() {
        return random.nextLong();
    }

    <T> T among(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    @SafeVarargs
    final <T> T of(T... choices) {
        return choices[below(choices.length)];
    }

    /** From one to {@code most} choices, in any order and possibly repeated. */
    <T> List<T> some(List<T> choices, int most) {
        return Stream.generate(() -> among(choices)).limit(1 + below(most)).toList();
    }
}
