package io.dateline.internal.catalog;

import io.dateline.InvalidRequestException;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Lets rows into the target's overflow table, by recording in the catalog that they are there. */
public final class OverflowAdmission {
    private final String name;
    private final TargetCatalog catalog;
    private final Clock calendar;
    private final Workers workers;

    OverflowAdmission(String name, TargetCatalog catalog, Clock calendar, Workers workers) {
        this.name = name;
        this.catalog = catalog;
        this.calendar = calendar;
        this.workers = workers;
    }

    /** A period that has begun should have its table. If it has not, its rows are refused and do not pile up here. */
    boolean admits(Side side, long time) {
        return time < side.tables().start()
                || side.names().periods().containing(time).from() > calendar.millis();
    }

    /** Gives the tables once each of these rows has a home there, which may turn out to be a new period's table. */
    CompletableFuture<PhysicalTables> admit(Table table, List<RowKey> keys) {
        return CompletableFuture.supplyAsync(
                () -> record(table, keys).map(physical -> physical.mapping(table)), workers.blocking());
    }

    /** Refuses while an instance serves that would not see these rows. */
    void checkInstances(String rows) {
        catalog.guard().outdatedInstance().ifPresent(instance -> {
            throw new InvalidRequestException(
                    name,
                    ("%s belong in the target's overflow table, which instance %s is too old a release to read. "
                                    + "Upgrade that instance, or evict it if it is dead, and try again.")
                            .formatted(rows, instance));
        });
    }

    /** One at a time, since writes that wait for the same range then cost one compare-and-set between them. */
    private synchronized PhysicalTables record(Table table, List<RowKey> keys) {
        PhysicalTables known = catalog.loaded().orElseThrow().tables();
        if (keys.stream().noneMatch(key -> known.lacksRange(key, table.timeOf(key)))) {
            return known;
        }
        checkInstances("rows whose period has no table");
        OverflowRanges ranges = new OverflowRanges(table, calendar.millis());
        catalog.update(current -> {
            CatalogRecord next = current;
            for (RowKey key : keys) {
                next = ranges.holding(next, key);
            }
            return next;
        });
        return catalog.loaded().orElseThrow().tables();
    }
}
