package io.dateline.benchmarks;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The connector's copy, in a JVM with a class path of its own that stays up, and so warm, between runs. */
final class SparkBaseline implements AutoCloseable {
    private static final Path PROJECT = Path.of("benchmarks/spark-baseline");
    private static final File LOG = PROJECT.resolve("target/spark.log").toFile();

    private final Process process;
    private final BufferedReader replies;

    SparkBaseline(Rig rig, Rig.Deployment app) {
        Children.run(
                "The build of " + PROJECT,
                new ProcessBuilder(("mvn -B -q -Pquick -f " + PROJECT
                                + " compile dependency:build-classpath -Dmdep.outputFile=target/classpath.txt")
                        .split(" ")));
        try {
            ProcessBuilder java = Children.java(
                    List.of(
                            "-Xms2g",
                            "-Xmx2g",
                            "-XX:+UseParallelGC",
                            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                            "--add-opens=java.base/java.nio=ALL-UNNAMED",
                            "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED"),
                    PROJECT.resolve("target/quick/classes")
                            + File.pathSeparator
                            + Files.readString(PROJECT.resolve("target/classpath.txt")),
                    "io.dateline.benchmarks.ConnectorCopy",
                    List.of(
                            rig.legacy().hostAndPort(),
                            app.legacy().name(),
                            rig.target().hostAndPort(),
                            app.target().name()));
            java.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
            process = java.redirectError(LOG).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        replies = process.inputReader();
    }

    static boolean runsOnThisJdk() {
        return Runtime.version().feature() == 17;
    }

    void copy() {
        try {
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();
            if (Children.within(process, () -> replies.lines().noneMatch("copied"::equals))) {
                throw new IllegalStateException("The connector's copy failed: see " + LOG);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroy();
        Children.within(process, process.onExit()::join);
    }
}
