package io.dateline.sample.demo;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.testkit.CassandraNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.ResourcePropertySource;
import org.springframework.data.cassandra.core.cql.session.init.ResourceKeyspacePopulator;

/** Starts a legacy and a target cluster, which end with this JVM and delete their data. */
final class LocalClusters implements ApplicationListener<ApplicationEnvironmentPreparedEvent> {
    private static final String LEGACY = "spring.cassandra.";
    private static final String TARGET = "dateline.target.";

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        if (namesACluster(event.getEnvironment())) {
            return;
        }
        System.out.println("Starting two Cassandra clusters...");
        List<CassandraNode> nodes = CassandraNode.builder().startSeparate(2);
        MutablePropertySources properties = event.getEnvironment().getPropertySources();
        properties.addLast(connection(
                LEGACY, nodes.get(0), new ClassPathResource("position.cql"), new ClassPathResource("demo.cql")));
        properties.addLast(connection(TARGET, nodes.get(1)));
        try {
            properties.addLast(new ResourcePropertySource("classpath:demo.properties"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static boolean namesACluster(Environment environment) {
        Binder binder = Binder.get(environment);
        return Stream.of("contact-points", "port", "local-datacenter", "keyspace-name", "config")
                .flatMap(key -> Stream.of(LEGACY + key, TARGET + key))
                .anyMatch(key -> binder.bind(key, String[].class).isBound());
    }

    private static MapPropertySource connection(String prefix, CassandraNode node, Resource... scripts) {
        try (CqlSession session = node.newSession()) {
            session.execute(
                    "CREATE KEYSPACE fleet WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
            session.execute("USE fleet");
            new ResourceKeyspacePopulator(scripts).populate(session);
        }
        return new MapPropertySource(
                prefix,
                Map.of(
                        prefix + "contact-points", node.hostAndPort(),
                        prefix + "local-datacenter", node.datacenter(),
                        prefix + "keyspace-name", "fleet"));
    }
}
