package io.dateline.spring.autoconfigure;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.Store;
import io.dateline.internal.catalog.Generation;
import io.dateline.internal.control.record.RecordedRoutes;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Lists the tables of a keyspace as the application knows them. */
final class KeyspaceTables {
    private KeyspaceTables() {}

    /** Leaves out Dateline's own tables and those of a target. A moved table is listed even if legacy's is gone. Blocks. */
    static Set<String> list(CqlSession session, CqlIdentifier keyspace) {
        Set<String> names =
                new TreeSet<>(RecordedRoutes.needingRoutes(session, keyspace).keySet());
        comments(session, keyspace).forEach((name, comment) -> {
            boolean datelines = Ddl.Label.of(comment)
                    .map(label -> !label.table().equals(name) || isBeingFilled(session, keyspace, name))
                    .orElse(isControlTable(name, comment));
            if (!datelines) {
                names.add(name);
            }
        });
        return names;
    }

    /** The keyspace's views, each with its table, as the application knows them. Blocks. */
    static Map<String, String> views(CqlSession session, CqlIdentifier keyspace) {
        SimpleStatement query = SimpleStatement.newInstance(
                        "SELECT view_name, base_table_name, comment FROM system_schema.views WHERE keyspace_name = ?",
                        keyspace.asInternal())
                .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE);
        List<Row> rows = session.execute(query).all();
        Map<String, String> comments = rows.isEmpty() ? Map.of() : comments(session, keyspace);
        Map<String, String> tables = new HashMap<>();
        for (Row view : rows) {
            String table = requireNonNull(view.getString(1));
            tables.put(
                    AccessPathDdl.ViewLabel.of(Objects.toString(view.getString(2), ""))
                            .map(AccessPathDdl.ViewLabel::view)
                            .orElse(view.getString(0)),
                    Ddl.Label.of(comments.getOrDefault(table, ""))
                            .map(Ddl.Label::table)
                            .orElse(table));
        }
        return tables;
    }

    /** A moved table that has its rows or its routes in this one, if there is any. Blocks. */
    static Optional<String> movedTableThatNeeds(CqlSession session, CqlIdentifier keyspace, String table) {
        Set<String> moved = RecordedRoutes.needingRoutes(session, keyspace).keySet();
        if (moved.isEmpty()) {
            return Optional.empty();
        }
        String comment = comments(session, keyspace).getOrDefault(table, "");
        if (isControlTable(table, comment)) {
            return moved.stream().findFirst();
        }
        // The legacy of a retired table may go.
        return Ddl.Label.of(comment)
                .map(Ddl.Label::table)
                .or(() -> Optional.of(table)
                        .filter(name ->
                                Generation.read(store(session, keyspace), name).isEmpty()))
                .filter(moved::contains);
    }

    private static Map<String, String> comments(CqlSession session, CqlIdentifier keyspace) {
        SimpleStatement query = SimpleStatement.newInstance(
                        "SELECT table_name, comment FROM system_schema.tables WHERE keyspace_name = ?",
                        keyspace.asInternal())
                .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE);
        Map<String, String> comments = new HashMap<>();
        session.execute(query)
                .forEach(row -> comments.put(requireNonNull(row.getString(0)), Objects.toString(row.getString(1), "")));
        return comments;
    }

    private static boolean isControlTable(String name, String comment) {
        return name.startsWith("dateline_") && comment.equals("dateline");
    }

    private static StoreClient store(CqlSession session, CqlIdentifier keyspace) {
        return new Connector(Role.LEGACY, Store.of(session).withKeyspace(keyspace.asCql(true)), null).connect();
    }

    /** Whether a table that Dateline made is still the target of a migration from another keyspace. */
    private static boolean isBeingFilled(CqlSession session, CqlIdentifier keyspace, String table) {
        StoreClient store = store(session, keyspace);
        return Generation.lastCatalogIn(store, table) > 0
                && Generation.read(store, table).isEmpty();
    }
}
