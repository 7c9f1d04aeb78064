package io.dateline.internal.control;

import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Generation;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.moves.FixedRoute;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteStore;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out which generation has a table's rows, from what the stores have recorded. Methods block. */
public record TableLocator(
        @Nullable Connector legacy, Connector target, boolean hasTarget, Catalogs.Environment environment) {

    /**
     * Where a table is.
     *
     * @param stays whether the settings describe no other place for the rows than the one that they are in
     */
    public record Location(Catalogs catalogs, boolean stays) {}

    public Location locate(TableConfig spec) {
        if (spec.legacyRetired()) {
            checkRouteOfRetired(spec);
            StoreClient store = target.connect();
            // The rows may have left this store once, and have been on their way back when legacy was lost.
            return Generation.read(store, spec.name())
                    .filter(found -> found.here() || Generation.lastCatalogIn(store, spec.name()) <= found.number())
                    .map(found -> retired(spec, found))
                    .orElseGet(() -> retiredWithoutRecord(spec));
        } else if (spec.supplied() != null) {
            return Generation.read(target.connect(), spec.name())
                    .map(found -> retired(spec, found))
                    .orElseGet(() -> new Location(Catalogs.ofSupplied(spec, target, environment), false));
        } else if (legacy == null) {
            throw new ConfigurationException(spec.name(), "there is no legacy store. Give one, or set legacy-retired.");
        }
        StoreClient store = legacy.connect();
        Generation last = Generation.read(store, spec.name())
                .or(() -> retiredByAnEarlierRelease(store, spec))
                .orElse(null);
        if (last == null) {
            return new Location(Catalogs.ofOwnTables(spec, store, null, target, environment), false);
        } else if (!last.here()) {
            return retired(
                    spec,
                    Generation.read(target.connect(), spec.name())
                            .filter(found -> found.number() >= last.number())
                            .orElse(last));
        }
        return new Location(
                last.handedBack()
                        ? Catalogs.ofOwnTables(spec, store, last, target, environment)
                        : Catalogs.ofGeneration(spec, legacy, last, target, environment),
                last.hasLayoutOf(spec) && targetIs(store));
    }

    /** Opens a generation that is in the target, and serves it alone. */
    public Location retired(TableConfig spec, Generation generation) {
        if (!generation.here()) {
            throw new ConfigurationException(
                    spec.name(),
                    "it has been retired in this store, and its rows are in the one that it was migrated to. Connect the application to "
                            + "that store, or name it as the target.");
        }
        Connector own = legacy == null || spec.legacyRetired() || spec.supplied() != null ? target : legacy;
        return new Location(Catalogs.ofRetired(spec, own, target, generation, environment), true);
    }

    /**
     * Opens a table that is set to {@code legacy-retired} although no retirement is recorded. That could hide rows, so it
     * is allowed only if the first release retired the table, if neither store has any of it, or with the operator's token.
     */
    private Location retiredWithoutRecord(TableConfig spec) {
        StoreClient store = target.connect();
        ControlTables tables = new ControlTables(store);
        Generation described =
                Generation.unrecordedIn(store, spec, Math.max(1, Generation.lastCatalogIn(store, spec.name())));
        TableConfig.FixedRoutes fixed = requireNonNull(spec.fixedRoutes());
        String token = FixedRoute.token(spec.name() + " retired to " + described.catalog());
        if (!(described.number() == 1 && hasEarlierRecord(tables, spec))
                && !token.equalsIgnoreCase(Objects.toString(fixed.confirm(), "").strip())
                && (described.catalog() != null || legacyMayHaveRows(spec))) {
            throw new ConfigurationException(
                    spec.name(),
                    ("legacy-retired is set, but the target has no record that legacy was retired, so this could hide the rows that only "
                                    + "legacy has. Remove the setting, move every row to TARGET, and run retire. If legacy is lost for good, "
                                    + "and you give up whatever had not reached the target, set confirm: %s.")
                            .formatted(token));
        }
        tables.create(spec);
        Location location = retired(spec, described);
        TargetCatalog catalog = location.catalogs().target();
        catalog.provide(Objects.requireNonNullElse(fixed.route().cutover(), Route.BEGINNING)
                .toEpochMilli());
        catalog.asGeneration().recordIn(store, spec.name());
        return location;
    }

    /** The application's own store may be the target of a migration that an earlier release ended. */
    private Optional<Generation> retiredByAnEarlierRelease(StoreClient store, TableConfig spec) {
        ControlTables tables = new ControlTables(store);
        if (!hasEarlierRecord(tables, spec)) {
            return Optional.empty();
        }
        Generation described = Generation.unrecordedIn(store, spec, 1);
        RecordHead.Target next = RouteStore.read(tables, spec.name()).head().target();
        if (next != null && !next.catalog().equals(described.catalog())) {
            // A second migration, from a layout that its settings describe, is under way.
            return Optional.empty();
        }
        Generation recorded = described.asRecordedIn(store, spec);
        recorded.recordIn(store, spec.name());
        return Optional.of(recorded);
    }

    private static boolean hasEarlierRecord(ControlTables tables, TableConfig spec) {
        return RouteStore.read(tables, spec.name() + "/retired").head().target() != null;
    }

    private boolean legacyMayHaveRows(TableConfig spec) {
        if (legacy == null) {
            return false;
        }
        try {
            TableNames names = new TableNames(spec.name(), spec.legacy(), spec.zone());
            StoreClient store = legacy.connect();
            // After an earlier migration, the rows are no longer in the tables that the settings describe.
            if (Generation.read(store, spec.name()).isPresent() || Generation.lastCatalogIn(store, spec.name()) > 0) {
                return true;
            }
            return Futures.await(store.schema().tableNames()).stream()
                    .filter(name -> names.periodOf(name).isPresent())
                    .anyMatch(name -> !Futures.await(store.control(
                                    name,
                                    store.controlStatement("SELECT * FROM " + Ddl.qualified(store.keyspace(), name)
                                                    + " LIMIT 1")
                                            .setIdempotent(true)))
                            .isEmpty());
        } catch (StoreException tooManyTombstonesOrDown) {
            return true;
        }
    }

    /** Whether the target is this keyspace. The store has just answered, so a target that is down is another one. */
    private boolean targetIs(StoreClient store) {
        try {
            return !hasTarget || target.connect().schema().isSameKeyspaceAs(store);
        } catch (StoreException down) {
            return false;
        }
    }

    private static void checkRouteOfRetired(TableConfig spec) {
        TableConfig.FixedRoutes fixed = requireNonNull(spec.fixedRoutes());
        if (Stream.concat(Stream.of(fixed.route()), fixed.accounts().values().stream())
                .anyMatch(route -> route.phase() != Phase.TARGET)) {
            throw new ConfigurationException(
                    spec.name(),
                    "legacy is retired, so a fixed route can only be to TARGET for all accounts alike. Remove it.");
        }
    }
}
