package io.dateline.sample.demo;

import io.dateline.Dateline;
import io.dateline.sample.FleetApplication;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Runs the application a second time, in a process of its own. It kills that process in the middle of each migration of
 * several tables, and starts another when the job has ended, as an orchestrator would.
 */
@Component
@ConditionalOnBooleanProperty("demo.second-instance")
class SecondInstance {
    private static final Logger LOG = LoggerFactory.getLogger(SecondInstance.class);

    private final Dateline dateline;
    private final ProcessBuilder launcher;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private volatile @Nullable Process process;

    SecondInstance(Dateline dateline, Environment environment) {
        this.dateline = dateline;
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                SecondInstance.class.getName()));
        for (String prefix : List.of("spring.cassandra", "dateline")) {
            Binder.get(environment)
                    .bind(prefix, Bindable.mapOf(String.class, String.class))
                    .ifBound(settings -> settings.forEach(
                            (name, value) -> command.add("--%s.%s=%s".formatted(prefix, name, value))));
        }
        this.launcher =
                new ProcessBuilder(command).redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT);
    }

    /** The second process. It ends when its standard input does, so it cannot outlive the first. */
    public static void main(String[] args) throws IOException {
        new SpringApplicationBuilder(FleetApplication.class)
                .web(WebApplicationType.NONE)
                .run(args);
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    @PostConstruct
    void start() {
        timer.scheduleWithFixedDelay(this::look, 0, 250, TimeUnit.MILLISECONDS);
    }

    @PreDestroy
    void stop() throws InterruptedException {
        timer.shutdown();
        timer.awaitTermination(10, TimeUnit.SECONDS);
        kill();
    }

    private void look() {
        try {
            boolean migrating =
                    dateline.group().jobs().stream().map(Job::status).anyMatch(SecondInstance::isInMidMigration);
            if (migrating && process != null) {
                kill();
                System.out.println("Killed the second instance in mid-migration. Do nothing, and watch the console.");
            } else if (!migrating && process == null) {
                process = launcher.start();
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("The second instance could not be looked after: {}", e.toString());
        }
    }

    private static boolean isInMidMigration(JobStatus job) {
        JobStatus.Step step = job.step();
        return job.kind() == JobStatus.Kind.MIGRATE
                && job.table().contains(",")
                && step != null
                && (step.batch() > 1 || step.number() > 1);
    }

    private void kill() {
        Optional.ofNullable(process).ifPresent(Process::destroyForcibly);
        process = null;
    }
}
