package io.dateline.internal.sync.unit;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.SuppliedLegacy;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Futures;
import io.dateline.internal.sync.rows.CqlRows;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.SuppliedSource;
import java.util.Optional;

/** A table's two stores. Those that are CQL are reached through their background clients. */
public record CqlStores(Catalogs catalogs) implements Worksite.Stores {

    /** A comparison asks every replica: one that lags would pass for a delete, and repair would carry it out. */
    @Override
    public RowSource source(Role role, Task task) {
        Optional<SuppliedLegacy> supplied = SuppliedLegacy.of(catalogs.table());
        if (role == Role.LEGACY && supplied.isPresent()) {
            return new SuppliedSource(catalogs.table(), supplied.get());
        }
        Side side = side(role);
        return new CqlRows(
                catalogs.table(),
                side,
                task == Task.COPY ? side.store().capabilities().quorum() : ConsistencyLevel.ALL);
    }

    @Override
    public Destination destination(Role role) {
        return new Destination(catalogs.table(), side(role));
    }

    @Override
    public long floor() {
        return side(Role.TARGET).tables().floor();
    }

    /** Reads which tables exist, so that a pass planned after this misses none. */
    public void refresh() {
        catalogs.refreshLegacy();
        catalogs.target().refresh();
    }

    /** Asks for no time, since that never reloads the catalog. */
    private Side side(Role role) {
        Side side = Futures.await(catalogs.of(role).covering(new TimeRange(0, 0)));
        return new Side(side.store().background(), side.names(), side.tables());
    }
}
