package io.dateline.internal.catalog;

import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How far the target has followed changes of schema. It has a row of its own beside the catalog's, which a release
 * that does not know it leaves alone. Stored as JSON, so its component names are a stored format.
 *
 * @param catalog the id of the catalog that it belongs to
 * @param tables by name
 * @param fields for each UDT, the position in the target's type of each of legacy's fields. Fields never move, so this
 *     tells a renamed field from a new one
 * @param replaced how many times a table has taken the place of one that was dropped
 */
record SchemaRecord(String catalog, Map<String, Followed> tables, Map<String, List<Integer>> fields, int replaced) {
    private static final int FORMAT = 1;

    /**
     * One target table. Times are those of drops, in microseconds since the epoch, by column.
     *
     * @param applied the drops whose values it no longer has
     * @param owed the drops whose values it may still have
     */
    record Followed(String id, Map<String, Long> applied, Map<String, Long> owed) {}

    static SharedDocuments<SchemaRecord> documents(StoreClient target) {
        return new SharedDocuments<>(target, CatalogRecord.TABLE, SchemaRecord.class, FORMAT);
    }

    static String key(String table) {
        return table + "/schema";
    }

    /** An empty record, at the version of the stored one, unless that belongs to this catalog. Blocks. */
    static SharedDocuments.Versioned<SchemaRecord> read(StoreClient target, String table, String catalog) {
        Optional<SharedDocuments.Versioned<SchemaRecord>> stored =
                documents(target).read(key(table));
        return stored.filter(record -> record.value().catalog().equals(catalog))
                .orElseGet(() -> new SharedDocuments.Versioned<>(
                        stored.map(SharedDocuments.Versioned::version).orElse(0L),
                        new SchemaRecord(catalog, Map.of(), Map.of(), 0)));
    }
}
