package io.dateline.testkit;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.config.ProgrammaticDriverConfigLoaderBuilder;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Something a driver can connect to: a node, or a proxy in front of one. */
public interface Endpoint {
    InetSocketAddress contactPoint();

    String datacenter();

    /** The contact point as {@code host:port}, the form that {@code spring.cassandra.contact-points} takes. */
    default String hostAndPort() {
        return contactPoint().getHostString() + ":" + contactPoint().getPort();
    }

    /** A builder aimed at this endpoint, with {@link #driverConfig()}. */
    default CqlSessionBuilder sessionBuilder() {
        return new QuickSchemaSessionBuilder()
                .addContactPoint(contactPoint())
                .withLocalDatacenter(datacenter())
                .withConfigLoader(driverConfig().build());
    }

    /** A session that the caller closes. */
    default CqlSession newSession() {
        return sessionBuilder().build();
    }

    /**
     * Driver settings for tests: DDL, reconnection and closing take milliseconds, and timeouts allow for a busy machine.
     * Consistency, paging and retries keep the driver's defaults.
     */
    static ProgrammaticDriverConfigLoaderBuilder driverConfig() {
        Duration generous = Duration.ofSeconds(30);
        return DriverConfigLoader.programmaticBuilder()
                .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, generous)
                .withDuration(DefaultDriverOption.CONNECTION_INIT_QUERY_TIMEOUT, generous)
                .withDuration(DefaultDriverOption.CONTROL_CONNECTION_TIMEOUT, generous)
                .withDuration(DefaultDriverOption.METADATA_SCHEMA_REQUEST_TIMEOUT, generous)
                .withDuration(DefaultDriverOption.METADATA_SCHEMA_WINDOW, Duration.ofMillis(1))
                .withDuration(DefaultDriverOption.METADATA_TOPOLOGY_WINDOW, Duration.ofMillis(1))
                .withDuration(DefaultDriverOption.CONTROL_CONNECTION_AGREEMENT_INTERVAL, Duration.ofMillis(20))
                .withString(DefaultDriverOption.RECONNECTION_POLICY_CLASS, "ConstantReconnectionPolicy")
                .withDuration(DefaultDriverOption.RECONNECTION_BASE_DELAY, Duration.ofMillis(100))
                .withInt(DefaultDriverOption.NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0)
                .withInt(DefaultDriverOption.NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0)
                .withBoolean(DefaultDriverOption.NETTY_DAEMON, true)
                .withInt(DefaultDriverOption.SESSION_LEAK_THRESHOLD, 0);
    }
}
