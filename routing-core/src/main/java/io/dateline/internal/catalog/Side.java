package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.dateline.InvalidRequestException;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One store's share of a logical table, as known at one moment.
 *
 * @param admission null in a store that has no overflow table
 */
public record Side(
        StoreClient store,
        TableNames names,
        PhysicalTables tables,
        @Nullable OverflowAdmission admission) {

    public Side(StoreClient store, TableNames names, PhysicalTables tables) {
        this(store, names, tables, null);
    }

    /** Whether the application, and not Dateline, creates and alters these tables. */
    public boolean isApplicationsOwn() {
        return admission == null && store.role() == Role.LEGACY;
    }

    /** The same tables, through another client of the store. */
    public Side through(StoreClient client) {
        return new Side(client, names, tables, admission);
    }

    Side with(PhysicalTables other) {
        return new Side(store, names, other, admission);
    }

    /**
     * The table that a row belongs in, or a refusal that names the table that is missing. A row that {@linkplain
     * PhysicalTables#lacksRange lacks a range} must be {@linkplain #admitting admitted} before it is written.
     */
    public PhysicalTable tableFor(RowKey key, long time, String table) {
        PhysicalTable home = tables.homeOf(key, time);
        if (home != null
                && (!home.isOverflow()
                        || !tables.lacksRange(key, time)
                        || (admission != null && admission.admits(this, time)))) {
            return home;
        }
        String remedy;
        if (time < tables.floor()) {
            remedy = "Retention has dropped that period.";
        } else if (isApplicationsOwn()) {
            remedy = "Dateline creates no legacy tables: create it, or check the row's time.";
        } else {
            remedy = "The log says why it has not been created yet. Repeat the write once it has.";
        }
        throw new InvalidRequestException(
                table,
                "a row of %s belongs in %s table %s, which does not exist. %s"
                        .formatted(
                                Instant.ofEpochMilli(time),
                                store.role(),
                                names.nameOf(names.periods().containing(time)),
                                remedy));
    }

    /** This side once none of these rows lacks a range. */
    public CompletableFuture<Side> admitting(Table table, List<RowKey> keys) {
        return requireNonNull(admission).admit(table, keys).thenApply(this::with);
    }
}
