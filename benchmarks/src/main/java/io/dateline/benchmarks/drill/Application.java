package io.dateline.benchmarks.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.dateline.Dateline;
import io.dateline.spring.autoconfigure.DatelineAutoConfiguration;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.cassandra.autoconfigure.CassandraAutoConfiguration;
import org.springframework.boot.data.cassandra.autoconfigure.DataCassandraAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.repository.config.EnableCassandraRepositories;

/**
 * An application process, on Spring Boot and the starter. It prints a line once it serves, then answers each line "number
 * command" on standard input with "number true-or-false detail". It ends with that input. It names its auto-configurations,
 * since every kill costs a start.
 */
@Configuration(proxyBeanMethods = false)
@AutoConfigurationPackage
@ImportAutoConfiguration({
    CassandraAutoConfiguration.class,
    DataCassandraAutoConfiguration.class,
    DatelineAutoConfiguration.class
})
@EnableCassandraRepositories(considerNestedRepositories = true)
class Application {
    /** It covers the write deadline, the longest outage after it, and the skew between two processes. */
    static final Duration GRACE = Duration.ofMillis(3500);

    private static final List<String> PROPERTIES = List.of(
            "spring.main.banner-mode=off",
            "dateline.control.poll=300ms",
            "dateline.control.write-deadline=1500ms",
            "dateline.control.grace=" + GRACE,
            "dateline.tables.event.ahead=1d",
            "dateline.tables.permit.ahead=1d");

    @Bean
    Clock calendar() {
        return Clock.fixed(Traffic.END, ZoneOffset.UTC);
    }

    public static void main(String[] args) throws IOException {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Launch launch = new ObjectMapper().readValue(args[0], Launch.class);
        Clocks.check(launch);
        configureDrivers(launch);
        Commands commands = commands(start(launch), launch);
        System.out.println("serving");
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .map(line -> List.of(line.split(" ")))
                .forEach(words -> new Thread(() -> {
                            Commands.Reply reply = commands.perform(words.get(1), words.subList(2, words.size()));
                            System.out.println(words.get(0) + " " + reply.done() + " "
                                    + reply.detail().replace('\n', ' '));
                        })
                        .start());
        Runtime.getRuntime().halt(0);
    }

    /** A start that meets an outage is tried again in the same JVM, which is much quicker than in a new one. */
    private static ApplicationContext start(Launch launch) {
        List<String> properties = new ArrayList<>(PROPERTIES);
        properties.addAll(launch.legacy().properties("spring.cassandra"));
        properties.addAll(launch.target().properties("dateline.target"));
        while (true) {
            try {
                return new SpringApplicationBuilder(Application.class)
                        .web(WebApplicationType.NONE)
                        .properties(properties.toArray(String[]::new))
                        .run();
            } catch (RuntimeException e) {
                if (!Calls.isOutage(e)) {
                    throw e;
                }
                Drill.sleep(200);
            }
        }
    }

    private static Commands commands(ApplicationContext beans, Launch launch) throws IOException {
        CassandraTemplate template = beans.getBean(CassandraTemplate.class);
        Calls calls = new Calls(new HistoryFile(Path.of(launch.history())), launch.process());
        Events events = new Events(beans.getBean(Events.Repository.class), template, calls);
        Load load = new Load(
                events,
                new Permits(beans.getBean(Permits.Repository.class), template, calls, launch.setup().accounts),
                new Cargoes(beans.getBean(Cargoes.Repository.class), template, calls),
                new Tallies(beans.getBean(Tallies.Repository.class), calls),
                calls,
                launch);
        return new Commands(beans.getBean(Dateline.class), launch.setup(), load, events);
    }

    /** System properties reach the sessions of both stores. */
    private static void configureDrivers(Launch launch) {
        Map.ofEntries(
                        Map.entry("basic.request.timeout", "1s"),
                        Map.entry("basic.request.consistency", "LOCAL_QUORUM"),
                        Map.entry("basic.request.serial-consistency", "LOCAL_SERIAL"),
                        Map.entry("advanced.reconnect-on-init", "true"),
                        Map.entry("advanced.reconnection-policy.class", "ConstantReconnectionPolicy"),
                        Map.entry("advanced.reconnection-policy.base-delay", "100ms"),
                        Map.entry("advanced.timestamp-generator.class", Clocks.DriverTimestamps.class.getName()),
                        Map.entry("advanced.control-connection.schema-agreement.interval", "20ms"),
                        Map.entry("advanced.metadata.schema.debouncer.window", "1ms"),
                        Map.entry("advanced.metadata.schema.request-timeout", "10s"),
                        Map.entry("advanced.metadata.topology-event-debouncer.window", "1ms"),
                        Map.entry(
                                "advanced.metadata.schema.refreshed-keyspaces.0",
                                launch.legacy().keyspace()),
                        Map.entry(
                                "advanced.metadata.schema.refreshed-keyspaces.1",
                                launch.target().keyspace()),
                        Map.entry("advanced.netty.io-group.size", "1"),
                        Map.entry("advanced.netty.io-group.shutdown.quiet-period", "0"),
                        Map.entry("advanced.netty.admin-group.shutdown.quiet-period", "0"))
                .forEach((option, value) -> System.setProperty("datastax-java-driver." + option, value));
    }
}
