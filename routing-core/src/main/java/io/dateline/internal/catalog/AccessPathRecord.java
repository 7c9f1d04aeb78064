package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.Map;
import java.util.UUID;

/**
 * The target's indexes and views that stand for the logical table's. It tells them from any that the operator has added,
 * and keeps what is known of their builds. Stored as JSON beside the catalog, so its component names are a stored format.
 *
 * @param tables by the id of the table, and then by the name of the index or view
 * @param retired whether they are the logical table's own by now, so that an instance which still follows legacy must leave them alone
 */
record AccessPathRecord(Map<String, Map<String, Kept>> tables, boolean retired) {

    private static final int FORMAT = 1;

    /** Takes the id of a view, and an empty one for an index. */
    record Kept(String id, String signature, boolean built) {}

    static SharedDocuments<AccessPathRecord> documents(StoreClient target) {
        return new SharedDocuments<>(target, CatalogRecord.TABLE, AccessPathRecord.class, FORMAT);
    }

    static String key(String table) {
        return table + "/indexes";
    }

    /** Blocks. */
    static SharedDocuments.Versioned<AccessPathRecord> read(StoreClient target, String table) {
        return documents(target)
                .read(key(table))
                .orElse(new SharedDocuments.Versioned<>(0, new AccessPathRecord(Map.of(), false)));
    }

    static String idOf(TableMetadata table) {
        return table.getId().map(UUID::toString).orElse(table.getName().asInternal());
    }
}
