package io.dateline.internal.control.record;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Phase;
import io.dateline.Schema;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import java.time.Clock;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Looks at the route records of tables that are not open. It registers no instance and creates nothing. */
public final class RecordedRoutes {
    private RecordedRoutes() {}

    /** Those of the tables that have rows past LEGACY or on their way there, each with its furthest phase. Blocks. */
    public static Map<String, Phase> pastLegacy(CqlSession session, CqlIdentifier keyspace, Collection<String> tables) {
        SortedMap<String, Phase> moved = new TreeMap<>();
        if (!hasRouteTable(session, keyspace)) {
            return moved;
        }
        StoreClient store =
                new Connector(Role.LEGACY, Store.of(session).withKeyspace(keyspace.asCql(true)), null).connect();
        for (String name : tables) {
            new RouteStore(new ControlTables(named(name, session), store), Clock.systemUTC())
                    .read().map().tracks().stream()
                            .flatMap(track -> track.stretches().stream())
                            .flatMap(stretch -> Stream.of(stretch.phase(), stretch.movingTo()))
                            .filter(Objects::nonNull)
                            .max(Comparator.naturalOrder())
                            .filter(phase -> phase != Phase.LEGACY)
                            .ifPresent(phase -> moved.put(name, phase));
        }
        return moved;
    }

    /** Costs no request where the driver keeps the keyspace's schema, as it does by default. */
    private static boolean hasRouteTable(CqlSession session, CqlIdentifier keyspace) {
        SimpleStatement lookUp = SimpleStatement.newInstance(
                        "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?",
                        keyspace.asInternal(),
                        ControlTables.ROUTES)
                .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE);
        return session.getMetadata()
                .getKeyspace(keyspace)
                .filter(known -> session.isSchemaMetadataEnabled())
                .map(known -> known.getTable(ControlTables.ROUTES).isPresent())
                .orElseGet(() -> session.execute(lookUp).one() != null);
    }

    /** A record is found by the table's name, whatever its columns are. */
    private static Table named(String name, CqlSession session) {
        Schema anyKey = new Schema(List.of(new Schema.Column("key", DataTypes.TEXT, Schema.Kind.PARTITION_KEY)), 0);
        return new Table(
                TableSpec.builder(name).build(), anyKey, session.getContext().getCodecRegistry());
    }
}
