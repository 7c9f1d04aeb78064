package io.dateline.internal.sync.unit;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.SuppliedLegacy;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.sync.rows.CqlRows;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.RowSizes;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.SuppliedSource;
import java.util.Optional;

/** A table's two stores. Those that are CQL are reached through their background clients. */
public record CqlStores(Catalogs catalogs, Table table, RowSizes rowSizes) implements UnitRunner.Stores {

    /** Keeps the table as it is now, however its schema changes later. */
    public CqlStores(Catalogs catalogs) {
        this(catalogs, catalogs.table(), new RowSizes());
    }

    /** A comparison asks every replica: one that lags would pass for a delete, and repair would carry it out. */
    @Override
    public RowSource source(Role role, Task task) {
        Optional<SuppliedLegacy> supplied = SuppliedLegacy.of(table);
        if (role == Role.LEGACY && supplied.isPresent()) {
            return new SuppliedSource(table, supplied.get());
        }
        Side side = side(role);
        return new CqlRows(
                table, side, task == Task.COPY ? side.store().capabilities().quorum() : ConsistencyLevel.ALL, rowSizes);
    }

    @Override
    public Destination destination(Role role) {
        return new Destination(table, side(role), rowSizes);
    }

    @Override
    public long floor() {
        long inTarget = side(Role.TARGET).tables().floor();
        return catalogs.legacy() == null
                ? inTarget
                : Math.max(inTarget, side(Role.LEGACY).tables().floor());
    }

    @Override
    public Side side(Role role, TimeRange times) {
        Side side = Futures.await(catalogs.side(role, table, times));
        return side.through(side.store().background());
    }
}
