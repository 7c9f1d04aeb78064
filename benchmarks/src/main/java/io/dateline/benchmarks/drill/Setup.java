package io.dateline.benchmarks.drill;

/** The configurations of the drill. All but the first have durable nodes of their own. */
enum Setup {
    /** On the testkit's shared nodes, which are never restarted. Part of the build. */
    SHORT(12, 8, 2, 2, 360),
    /** One node for each store. */
    SINGLE(48, 1, 19, 5, 1500),
    /** Legacy is one node of Cassandra 3.11. */
    CASSANDRA3(48, 1, 19, 5, 1500),
    /** Legacy has two datacenters of one node each, and the application runs in the first. */
    DATACENTERS(48, 1, 19, 5, 1500);

    final int accounts;

    /** By how much the pauses between requests are multiplied. */
    final int slowdown;

    final int faultsPerStep;

    /** How often each other kind of fault comes up for one kill of a process. */
    final int othersPerKill;

    /** After which the drill gives up. */
    final int limitSeconds;

    Setup(int accounts, int slowdown, int faultsPerStep, int othersPerKill, int limitSeconds) {
        this.accounts = accounts;
        this.slowdown = slowdown;
        this.faultsPerStep = faultsPerStep;
        this.othersPerKill = othersPerKill;
        this.limitSeconds = limitSeconds;
    }
}
