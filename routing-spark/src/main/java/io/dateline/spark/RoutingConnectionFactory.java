package io.dateline.spark;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.spark.connector.cql.CassandraConnectionFactory;
import com.datastax.spark.connector.cql.CassandraConnectorConf;
import com.datastax.spark.connector.cql.DefaultConnectionFactory;
import io.dateline.ConfigurationException;
import io.dateline.Store;
import io.dateline.spi.GuestSession;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Routes a job's statements, when it is named by {@code spark.cassandra.connection.factory}. The connector's own settings
 * are legacy's, and the target takes the same under {@code spark.dateline.target}.
 *
 * <p>It is a record because the connector shares a session among the tasks whose factories are equal.
 */
public record RoutingConnectionFactory() implements CassandraConnectionFactory {

    @Override
    public CqlSession createSession(CassandraConnectorConf conf) {
        Map<String, String> settings = new HashMap<>();
        SparkEnv spark = SparkEnv.get();
        for (Tuple2<String, String> setting : (spark == null ? new SparkConf() : spark.conf()).getAll()) {
            settings.put(setting._1(), setting._2());
        }
        TargetSettings target = TargetSettings.of(settings);
        Connection toTarget = target.connector().isEmpty() ? null : new Connection(connectorConf(target));
        CqlSession legacy = DefaultConnectionFactory.createSession(conf);
        if (toTarget != null) {
            legacy.closeFuture().thenRun(toTarget::close);
        }
        return GuestSession.over(
                target.legacyLimits().applyTo(Store.of(legacy)),
                toTarget == null ? null : target.limits().applyTo(Store.connecting(toTarget)),
                target.keyspaces());
    }

    private static CassandraConnectorConf connectorConf(TargetSettings target) {
        SparkConf conf = new SparkConf(false);
        target.connector().forEach(conf::set);
        try {
            return CassandraConnectorConf.fromSparkConf(conf);
        } catch (Exception e) { // Scala throws checked exceptions without declaring them.
            throw new ConfigurationException(
                    "The connector refuses a setting under spark.dateline.target, which stands for its own spark.cassandra. "
                            + e.getMessage(),
                    e);
        }
    }

    /** The target's one session. It connects when a route first needs it, so a job runs before the target exists. */
    private static final class Connection implements Supplier<CqlSession> {
        private final CassandraConnectorConf conf;
        private volatile @Nullable CqlSession session;

        Connection(CassandraConnectorConf conf) {
            this.conf = conf;
        }

        @Override
        public synchronized CqlSession get() {
            if (session == null) {
                session = DefaultConnectionFactory.createSession(conf);
            }
            return session;
        }

        /** It is called on a thread of the driver's, and so does not wait. */
        void close() {
            CqlSession open = session;
            if (open != null) {
                open.closeAsync();
            }
        }
    }
}
