package io.dateline.internal.catalog;

import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The period tables that legacy has been seen to have, kept there so that a restart cannot take a dropped one for a
 * period without rows. Stored as JSON, so its component names are a stored format.
 *
 * @param ids the id that each table had when it was first seen, by name
 * @param acknowledged those of them that are gone with the operator's consent
 */
record LegacyRoster(Map<String, String> ids, Set<String> acknowledged) {
    static final LegacyRoster EMPTY = new LegacyRoster(Map.of(), Set.of());

    static final String TABLE = "dateline_routes";
    private static final int FORMAT = 1;

    static SharedDocuments<LegacyRoster> documents(StoreClient legacy) {
        return new SharedDocuments<>(legacy, TABLE, LegacyRoster.class, FORMAT);
    }

    static String key(TableNames names, String table) {
        return table + "/legacy/" + names.sample();
    }

    /** Takes in what another process has seen. */
    LegacyRoster and(LegacyRoster other) {
        Map<String, String> all = new TreeMap<>(other.ids);
        all.putAll(ids);
        Set<String> gone = new TreeSet<>(other.acknowledged);
        gone.addAll(acknowledged);
        return new LegacyRoster(all, gone);
    }

    /** Takes in the tables that exist now, and the drops that the settings acknowledge. */
    LegacyRoster seeing(SchemaListing listing, TableConfig spec) {
        Map<String, String> all = new TreeMap<>(ids);
        listing.tables().forEach((name, table) -> all.putIfAbsent(name, table.id()));
        Set<String> gone = new TreeSet<>(all.keySet());
        gone.removeIf(name -> listing.tables().containsKey(name)
                || !(acknowledged.contains(name) || TableNames.isAmong(name, spec.acknowledged())));
        return new LegacyRoster(all, gone);
    }

    /** The tables that should exist. */
    List<String> expected() {
        return ids.keySet().stream()
                .filter(name -> !acknowledged.contains(name))
                .toList();
    }

    /** Each table that has been dropped since it was first seen, with its id if it was made again. */
    SortedMap<String, String> replaced(SchemaListing listing) {
        SortedMap<String, String> replaced = new TreeMap<>();
        ids.forEach((name, first) -> {
            SchemaListing.Listed now = listing.tables().get(name);
            if (now == null || !now.id().equals(first)) {
                replaced.put(name, now == null ? "" : now.id());
            }
        });
        return replaced;
    }
}
