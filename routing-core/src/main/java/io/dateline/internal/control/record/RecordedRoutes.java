package io.dateline.internal.control.record;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.internal.core.context.InternalDriverContext;
import io.dateline.Store;
import io.dateline.internal.catalog.Generation;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.Connector;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Looks at the records of tables that are not open. It registers no instance and creates nothing. */
public final class RecordedRoutes {
    private RecordedRoutes() {}

    /** Those of the tables that must not be used without Dateline, each with the reason as a clause. Blocks. */
    public static Map<String, String> needingRoutes(
            CqlSession session, CqlIdentifier keyspace, Collection<String> tables) {
        SortedMap<String, String> reasons = new TreeMap<>();
        if (hasRouteTable(session, keyspace)) {
            ControlTables control = controlOf(session, keyspace);
            tables.forEach(name -> reasonFor(control, name).ifPresent(reason -> reasons.put(name, reason)));
        }
        return reasons;
    }

    /** As {@link #needingRoutes(CqlSession, CqlIdentifier, Collection)}, for every table that has a record in the keyspace. */
    public static Map<String, String> needingRoutes(CqlSession session, CqlIdentifier keyspace) {
        if (!hasRouteTable(session, keyspace)) {
            return Map.of();
        }
        ControlTables control = controlOf(session, keyspace);
        // Each of a table's records has a name that begins with the table's.
        Set<String> tables = new TreeSet<>();
        control.documents(Object.class).names().forEach(name -> tables.add(name.replaceFirst("\\W.*", "")));
        tables.remove("");
        return needingRoutes(session, keyspace, tables);
    }

    private static ControlTables controlOf(CqlSession session, CqlIdentifier keyspace) {
        return new ControlTables(
                new Connector(Role.LEGACY, Store.of(session).withKeyspace(keyspace.asCql(true)), null).connect());
    }

    private static Optional<String> reasonFor(ControlTables control, String table) {
        Optional<Generation> retired = Generation.read(control.store(), table);
        if (retired.isPresent() && !retired.get().here()) {
            return Optional.of("it has been retired here, and its rows are in another store");
        } else if (retired.isPresent() && !retired.get().handedBack()) {
            return Optional.of("it has been migrated, and not handed back");
        }
        return RouteStore.read(
                        control,
                        Generation.key(table, retired.map(Generation::number).orElse(0) + 1))
                .map()
                .stages(Stage::routed)
                .stream()
                .flatMap(stage -> Stream.of(stage.phase(), stage.goal()))
                .max(Comparator.naturalOrder())
                .map("its routes take rows as far as %s"::formatted);
    }

    /** Costs no request where the driver keeps the keyspace's schema, as it does by default. */
    private static boolean hasRouteTable(CqlSession session, CqlIdentifier keyspace) {
        SimpleStatement lookUp = SimpleStatement.newInstance(
                        "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ? LIMIT 1",
                        keyspace.asInternal(),
                        ControlTables.ROUTES)
                .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE);
        // A routed session, and any proxy of one, leaves the table out of its own metadata.
        Metadata metadata = session.getContext() instanceof InternalDriverContext driver
                ? driver.getMetadataManager().getMetadata()
                : session.getMetadata();
        return metadata.getKeyspace(keyspace)
                .filter(known -> session.isSchemaMetadataEnabled())
                .map(known -> known.getTable(ControlTables.ROUTES).isPresent())
                .orElseGet(() -> session.execute(lookUp).one() != null);
    }
}
