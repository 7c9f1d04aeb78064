package io.dateline.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** One run of Spark's own {@code SparkSubmit}, with nothing but Spark's jars on its class path, and only on loopback. */
final class Submission implements AutoCloseable {
    static final String PASSWORD = "correct-horse-battery";

    private static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    private final Process process;
    private final Path log;

    Submission(Path home, List<String> sparkOptions, String jar, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED"));
        command.addAll(List.of(QUICK_START.split(" ")));
        command.addAll(List.of("-cp", home.resolve("jars") + "/*", "org.apache.spark.deploy.SparkSubmit"));
        for (String setting : List.of(
                "spark.ui.enabled=false",
                "spark.driver.host=127.0.0.1",
                "spark.executor.memory=512m",
                "spark.cores.max=2",
                "spark.scheduler.minRegisteredResourcesRatio=1",
                "spark.executor.extraJavaOptions=" + QUICK_START,
                "spark.serializer=org.apache.spark.serializer.KryoSerializer")) {
            command.addAll(List.of("--conf", setting));
        }
        command.addAll(sparkOptions);
        command.add(jar);
        command.addAll(List.of(arguments));
        log = Files.createTempFile(home, "driver", ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "SPARK_HOME",
                        home.toString(),
                        "SPARK_SCALA_VERSION",
                        "2.12",
                        "SPARK_LOCAL_IP",
                        "127.0.0.1",
                        "SPARK_LOCAL_HOSTNAME",
                        "127.0.0.1",
                        "SPARK_LOCAL_DIRS",
                        home.toString(),
                        "LEGACY_PASSWORD",
                        PASSWORD));
        process = builder.start();
    }

    /** Puts a test's class in a jar of its own. */
    static void pack(Class<?> type, Path jar) throws IOException {
        String file = type.getName().replace('.', '/') + ".class";
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                InputStream code = type.getResourceAsStream("/" + file)) {
            out.putNextEntry(new JarEntry(file));
            code.transferTo(out);
        }
    }

    boolean isAlive() {
        return process.isAlive();
    }

    List<ProcessHandle> executors() {
        return process.children().toList();
    }

    String output() throws IOException {
        return Files.readString(log);
    }

    /** Waits for the end, and gives the output. */
    String endsWith(int status) throws IOException, InterruptedException {
        boolean ended = process.waitFor(3, TimeUnit.MINUTES);
        assertThat(ended ? process.exitValue() : null).as("%s", output()).isEqualTo(status);
        return output();
    }

    @Override
    public void close() {
        List<ProcessHandle> started = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        started.forEach(ProcessHandle::destroyForcibly);
    }
}
