package io.dateline.benchmarks.drill;

import java.time.Duration;

/** The configurations of the drill. */
enum Setup {
    /** On the testkit's shared nodes, which are never restarted. Part of the build. */
    SHORT(32, 2, 360),
    /** One durable node for each store. Some rows go to TARGET and all the way back, before all of them move. */
    SINGLE(96, 4, 840),
    /** Legacy has three nodes and replication factor 3. One is down from before the backfill until verification. */
    CLUSTER(48, 8, 840);

    final int accounts;
    final int faultsPerStep;
    private final int limitSeconds;

    Setup(int accounts, int faultsPerStep, int limitSeconds) {
        this.accounts = accounts;
        this.faultsPerStep = faultsPerStep;
        this.limitSeconds = limitSeconds;
    }

    /** After which the drill gives up. */
    Duration limit() {
        return Duration.ofSeconds(limitSeconds);
    }
}
