package io.dateline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The jars of a Cassandra release that the testkit does not carry. They are fetched by running the user's own Maven, so
 * its mirrors, proxies, credentials and local repository apply. Their paths are remembered, and Maven runs again only
 * when one of them has gone.
 */
final class MavenRelease {
    private static final int FETCH_MINUTES = 10;

    /** The options of a Maven command line that say where artifacts come from. */
    private static final Pattern REPOSITORY_OPTION =
            Pattern.compile("(?<!\\S)(?:(-o|--offline)|(-s|-gs|--settings|--global-settings)[\\s=]+(\\S+))(?!\\S)");

    private MavenRelease() {}

    static List<Path> jars(CassandraVersion version, Path cache) throws IOException {
        byte[] pom = pom();
        Path index = cache.resolve(version.release() + "-" + UUID.nameUUIDFromBytes(pom) + ".classpath");
        if (Files.notExists(index) || !read(index).stream().allMatch(Files::exists)) {
            Path project = Files.createTempDirectory(Files.createDirectories(cache), "fetch-");
            try {
                runMaven(version, Files.write(project.resolve("pom.xml"), pom));
                Files.move(project.resolve("classpath.txt"), index, ATOMIC_MOVE);
            } finally {
                Directories.delete(project);
            }
        }
        return read(index);
    }

    /** The command that resolves {@code pom} from the same repositories as the build that runs this JVM, if one does. */
    static List<String> command(Path pom, Map<String, String> environment, Map<?, ?> properties) {
        String executable = File.separatorChar == '\\' ? "mvn.cmd" : "mvn";
        Object home =
                properties.containsKey("maven.home") ? properties.get("maven.home") : environment.get("MAVEN_HOME");
        List<String> command = new ArrayList<>();
        command.add(
                home == null
                        ? executable
                        : Path.of(home.toString(), "bin", executable).toString());
        command.addAll(List.of("--batch-mode", "--quiet", "--file", pom.toString()));

        // Surefire sets the first of these properties, and Maven's start script sets both variables.
        Stream.of("localRepository", "maven.repo.local")
                .map(properties::get)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(repository -> command.add("-Dmaven.repo.local=" + repository));
        Path build = Path.of(environment.getOrDefault("MAVEN_PROJECTBASEDIR", ""));
        Matcher option = REPOSITORY_OPTION.matcher(environment.getOrDefault("MAVEN_CMD_LINE_ARGS", ""));
        while (option.find()) {
            command.addAll(
                    option.group(1) != null
                            ? List.of(option.group(1))
                            : List.of(
                                    option.group(2),
                                    build.resolve(option.group(3)).toString()));
        }
        return command;
    }

    private static void runMaven(CassandraVersion version, Path pom) throws IOException {
        List<String> command = command(pom, System.getenv(), System.getProperties());
        command.add("-Dcassandra.release=" + version.release());
        if (version == CassandraVersion.V3_11) {
            command.add("-Pthrift");
        }
        Path log = pom.resolveSibling("maven.log");
        String failure = "Cannot fetch Cassandra " + version.release() + " with `" + String.join(" ", command) + "`. ";
        Process maven;
        try {
            maven = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new IllegalStateException(failure + "Put mvn on the PATH, or set MAVEN_HOME.", e);
        }
        try {
            boolean ended = maven.waitFor(FETCH_MINUTES, MINUTES);
            if (!ended || maven.exitValue() != 0) {
                String what = ended ? "Maven failed" : "Maven did not finish in " + FETCH_MINUTES + " minutes";
                throw new IllegalStateException(
                        failure + what + ". Its output:\n" + new String(Files.readAllBytes(log), UTF_8));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(failure + "The thread was interrupted.");
        } finally {
            maven.destroyForcibly();
        }
    }

    private static byte[] pom() throws IOException {
        try (InputStream template =
                Objects.requireNonNull(MavenRelease.class.getResourceAsStream("cassandra-pom.xml"))) {
            return template.readAllBytes();
        }
    }

    private static List<Path> read(Path index) throws IOException {
        return Stream.of(Files.readString(index).strip().split(File.pathSeparator))
                .map(Path::of)
                .toList();
    }
}
