package io.dateline.rollup;

import io.dateline.Dateline;
import io.dateline.Store;
import io.dateline.migration.MigrationSettings;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** Dateline instances over one keyspace on each shared node, whose writes suffer the given faults. */
final class Instances implements AutoCloseable {
    final TestKeyspace legacy = SharedNodes.legacy().newKeyspace();

    private final TestKeyspace target = SharedNodes.target().newKeyspace();
    private final List<Dateline> started = new ArrayList<>();
    private final FaultyWrites faults;
    private final Clock calendar;

    Instances(FaultyWrites faults, Instant now) {
        this.faults = faults;
        this.calendar = Clock.fixed(now, ZoneOffset.UTC);
    }

    Dateline start() {
        return start(MigrationSettings.DEFAULT);
    }

    Dateline start(MigrationSettings settings) {
        Dateline dateline = Dateline.builder()
                .legacy(store(legacy))
                .target(store(target))
                .calendar(calendar)
                .migration(settings)
                .build();
        started.add(dateline);
        return dateline;
    }

    Dateline get(int index) {
        return started.get(index);
    }

    @Override
    public void close() {
        started.forEach(Dateline::close);
        legacy.close();
        target.close();
    }

    private Store store(TestKeyspace keyspace) {
        return Store.of(faults.around(keyspace.node().session())).withKeyspace(keyspace.name());
    }
}
