package io.dateline.internal.sync;

import io.dateline.internal.sync.job.Step;
import io.dateline.migration.MigrationSettings;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One batch of a migration, and its steps. A change of phase takes about two polls.
 *
 * @param number from 1
 * @param percent its share of the migration's accounts, with those of the batches before it
 * @param tables at least one
 */
record Batch(int number, int percent, List<TableBatch> tables) {

    List<Step> steps() {
        return Stream.of(Stream.of(mirroring()), tables.stream().map(this::copying), stepsThroughGate().stream())
                .flatMap(Function.identity())
                .toList();
    }

    List<Step> stepsThroughGate() {
        return Stream.of(Stream.of(shadowing()), tables.stream().map(this::verifying), Stream.of(switching()))
                .flatMap(Function.identity())
                .toList();
    }

    Step mirroring() {
        return Step.waiting(number, "Mirror writes", settings().poll().multipliedBy(2));
    }

    Step copying(TableBatch table) {
        return Step.scanning(number, "Copy", table.source().name(), percent, 1, Duration.ZERO);
    }

    Step shadowing() {
        return Step.waiting(number, "Compare reads", settings().poll().multipliedBy(2));
    }

    /** The tables' grace periods run side by side, so only the first is waited for. */
    Step verifying(TableBatch table) {
        Duration grace = tables.indexOf(table) == 0 ? settings().grace() : Duration.ZERO;
        return Step.scanning(number, "Verify", table.source().name(), percent, 2, grace);
    }

    Step switching() {
        return Step.waiting(number, "Switch reads", settings().poll().multipliedBy(4));
    }

    private MigrationSettings settings() {
        return tables.get(0).source().gates().settings();
    }
}
