package io.dateline.internal.catalog;

import io.dateline.InvalidRequestException;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import java.time.Instant;
import java.util.List;

/** One store's share of a logical table, as known at one moment. */
public record Side(StoreClient store, TableNames names, PhysicalTables tables) {

    /** The table that a row of this time belongs in, or a refusal that names the table that is missing. */
    public PhysicalTable tableFor(Table table, long time) {
        List<PhysicalTable> found = tables.overlapping(TimeRange.at(time));
        if (!found.isEmpty()) {
            return found.get(0);
        }
        String remedy;
        if (time < tables.floor()) {
            remedy = "Retention has dropped it, or it is from before the target's first period.";
        } else if (store.role() == Role.LEGACY) {
            remedy = "Dateline creates no legacy tables: create it, or check the row's time.";
        } else {
            remedy = "Check the row's time, or raise 'ahead' to have tables created further into the future.";
        }
        throw new InvalidRequestException(
                table.name(),
                "a row of %s belongs in %s table %s, which does not exist. %s"
                        .formatted(
                                Instant.ofEpochMilli(time),
                                store.role(),
                                names.nameOf(names.periods().containing(time)),
                                remedy));
    }
}
