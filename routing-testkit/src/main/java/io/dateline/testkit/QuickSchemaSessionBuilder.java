package io.dateline.testkit;

import static com.datastax.oss.driver.api.core.config.DefaultDriverOption.METADATA_SCHEMA_REFRESHED_KEYSPACES;
import static com.datastax.oss.driver.api.core.config.DefaultDriverOption.METADATA_SCHEMA_REQUEST_TIMEOUT;

import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.config.DriverExecutionProfile;
import com.datastax.oss.driver.api.core.context.DriverContext;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.session.ProgrammaticArguments;
import com.datastax.oss.driver.internal.core.adminrequest.AdminRequestHandler;
import com.datastax.oss.driver.internal.core.adminrequest.AdminResult;
import com.datastax.oss.driver.internal.core.channel.DriverChannel;
import com.datastax.oss.driver.internal.core.context.DefaultDriverContext;
import com.datastax.oss.driver.internal.core.context.InternalDriverContext;
import com.datastax.oss.driver.internal.core.metadata.schema.queries.Cassandra3SchemaQueries;
import com.datastax.oss.driver.internal.core.metadata.schema.queries.DefaultSchemaQueriesFactory;
import com.datastax.oss.driver.internal.core.metadata.schema.queries.KeyspaceFilter;
import com.datastax.oss.driver.internal.core.metadata.schema.queries.SchemaQueries;
import com.datastax.oss.driver.internal.core.metadata.schema.queries.SchemaQueriesFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds sessions that have the driver's usual schema metadata and read less to get it. After each schema change the
 * driver reads every system and virtual table's definition, and by default discards them all. Tests change schemas so
 * often that this would be much of a node's work, so these sessions list the keyspaces and read only those they keep.
 */
final class QuickSchemaSessionBuilder extends CqlSessionBuilder {
    private static final List<String> VIRTUAL_KEYSPACES = List.of("system_views", "system_virtual_schema");

    @Override
    protected DriverContext buildContext(DriverConfigLoader loader, ProgrammaticArguments arguments) {
        return new DefaultDriverContext(loader, arguments) {
            @Override
            protected SchemaQueriesFactory buildSchemaQueriesFactory() {
                return new KeptKeyspaceQueries(this);
            }
        };
    }

    private static final class KeptKeyspaceQueries extends DefaultSchemaQueriesFactory {
        private static final int ONE_PAGE = -1;

        KeptKeyspaceQueries(InternalDriverContext context) {
            super(context);
        }

        @Override
        protected SchemaQueries newInstance(Node node, DriverChannel channel) {
            DriverExecutionProfile config = context.getConfig().getDefaultProfile();
            KeyspaceFilter filter = KeyspaceFilter.newInstance(
                    logPrefix, config.getStringList(METADATA_SCHEMA_REFRESHED_KEYSPACES, List.of()));
            if (VIRTUAL_KEYSPACES.stream().anyMatch(filter::includes)) {
                return super.newInstance(node, channel);
            }
            return () -> AdminRequestHandler.query(
                            channel,
                            "SELECT keyspace_name FROM system_schema.keyspaces",
                            config.getDuration(METADATA_SCHEMA_REQUEST_TIMEOUT),
                            ONE_PAGE,
                            logPrefix)
                    .start()
                    .thenCompose(keyspaces -> new Cassandra3SchemaQueries(
                                    channel,
                                    node,
                                    config.withStringList(METADATA_SCHEMA_REFRESHED_KEYSPACES, kept(keyspaces, filter)),
                                    logPrefix)
                            .execute());
        }

        private static List<String> kept(AdminResult keyspaces, KeyspaceFilter filter) {
            List<String> names = new ArrayList<>();
            keyspaces.forEach(row -> names.add(row.getString("keyspace_name")));
            names.removeIf(name -> !filter.includes(name));
            // To the driver an empty list means every keyspace. A virtual one has no rows in system_schema.
            return names.isEmpty() ? VIRTUAL_KEYSPACES : names;
        }
    }
}
