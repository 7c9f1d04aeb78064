package io.dateline.benchmarks.drill;

import java.util.List;

/**
 * The one argument of an {@link Application}, as JSON.
 *
 * @param process a number that no other process of the drill has
 * @param skewMillis by how much its wall clock is to be ahead of the machine's
 * @param clockOffset the machine's {@link Clocks#offset()}
 */
record Launch(
        Setup setup,
        long seed,
        int process,
        int skewMillis,
        long clockOffset,
        String history,
        Address legacy,
        Address target) {
    record Address(String contactPoint, String datacenter, String keyspace) {
        List<String> properties(String prefix) {
            return List.of(
                    prefix + ".contact-points=" + contactPoint,
                    prefix + ".local-datacenter=" + datacenter,
                    prefix + ".keyspace-name=" + keyspace);
        }
    }
}
