package io.dateline.spring.autoconfigure;

import io.dateline.internal.control.record.RecordedRoutes;
import java.util.Objects;
import static java.util.Objects.requireNonNull;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.catalog.Generation;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import io.dateline.Store;
import java.util.SortedSet;
import java.util.TreeSet;
import io.dateline.internal.model.Role;
/** Lists the tables of a keyspace as the application knows them. */
final class KeyspaceTables {
    private KeyspaceTables() {}

    /** Leaves out Dateline's own tables and those of a target. A moved table is listed even if legacy's is gone. Blocks. */
    static SortedSet<String> list(CqlSession session, CqlIdentifier keyspace) {
        SortedSet<String> names = new TreeSet<>(RecordedRoutes.needingRoutes(session, keyspace).keySet());
        SimpleStatement query = SimpleStatement.newInstance(
                        "SELECT table_name, comment FROM system_schema.tables WHERE keyspace_name = ?", keyspace.asInternal())
                .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE);
        for (Row row : session.execute(query)) {
            String name = requireNonNull(row.getString(0));
            String comment = Objects.toString(row.getString(1), "");
            boolean datelines = Ddl.Label.of(comment)
                    .map(label -> !label.table().equals(name) || isBeingFilled(session, keyspace, name))
                    .orElse(name.startsWith("dateline_") && comment.equals("dateline"));
            if (!datelines) {
                names.add(name);
            }
        }
        return names;
    }

    /** Whether a table that Dateline made is still the target of a migration from another keyspace. */
    private static boolean isBeingFilled(CqlSession session, CqlIdentifier keyspace, String table) {
        StoreClient store = new Connector(Role.LEGACY, Store.of(session).withKeyspace(keyspace.asCql(true)), null).connect();
        return Generation.lastCatalogIn(store, table) > 0 && Generation.read(store, table).isEmpty();
    }
}
