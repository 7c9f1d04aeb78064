package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** The CQL tables that a migration takes its rows from. Methods block unless they say otherwise. */
public sealed interface SourceCatalog extends Catalog permits LegacyCatalog, EarlierGeneration {

    /** What the store's own schema says of the tables, by the row time that each holds, with the logical table. */
    record Listing(Table table, Map<TimeRange, SchemaListing.Listed> tables) {

        /** The tables that rows of a time are copied from; the newest if there are none. */
        List<SchemaListing.Listed> sourcesOf(TimeRange times) {
            List<TimeRange> periods = tables.keySet().stream()
                    .sorted(Comparator.comparingLong(TimeRange::from))
                    .toList();
            List<TimeRange> sources = periods.stream().filter(times::overlaps).toList();
            return (sources.isEmpty() ? periods.stream().skip(Math.max(0, periods.size() - 1)) : sources.stream())
                    .map(tables::get)
                    .toList();
        }
    }

    StoreClient store();

    /** The logical table as last seen. Does not block. */
    Table table();

    /** The tables as last seen. Does not block. */
    Side side();

    /** The tables with the drops that belong to their columns. */
    Listing listing();

    /** Reads the present schema, whether or not the session follows its changes. */
    void refresh();

    /** As {@link #refresh}, but costs one small query if nothing in the store's schema has changed. */
    void follow();

    /** As {@link #follow}, after a refusal. Another instance may have acknowledged a drop, which changes no schema. */
    void recheck();

    /** Refuses unless a job would copy and compare every column of every table. */
    void checkForJobs();

    /** Refuses a source that can serve rows in LEGACY, but cannot take part in a migration. */
    default void checkForMoves() {
        store().checkProtocol();
    }

    /** This side's share of {@link Catalogs#schemaFingerprint}, as last refreshed. */
    String fingerprint();

    /** The materialized views of these tables that are not routed with them. */
    default Set<String> unroutedViews() {
        Set<String> views = new TreeSet<>();
        store().schema().cached().ifPresent(keyspace -> {
            for (PhysicalTable physical : side().tables().tables()) {
                keyspace.getTable(CqlIdentifier.fromInternal(physical.name())).stream()
                        .flatMap(table -> StoredPath.viewsOf(keyspace, table))
                        .forEach(view -> views.add(view.getName().asInternal()));
                table().accessPaths().forEach(path -> views.remove(Objects.toString(physical.nameOf(path), "")));
            }
        });
        return views;
    }
}
