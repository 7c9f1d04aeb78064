package io.dateline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One pair of nodes for all the test JVMs of a build. The first JVM that needs them starts a keeper process, which runs
 * the nodes, publishes their addresses in a directory named after the build's process, and ends when that process does.
 */
final class BuildNodes {
    private static final Pattern JAVA = Pattern.compile("(.*[/\\\\])?javaw?(\\.exe)?");

    private BuildNodes() {}

    /** The addresses of the pair, as {@code host:port,host:port}. The build is the nearest JVM above this one. */
    static String addresses() {
        ProcessHandle build = Stream.iterate(
                        ProcessHandle.current().parent(),
                        Optional::isPresent,
                        child -> child.orElseThrow().parent())
                .map(Optional::orElseThrow)
                .filter(ancestor ->
                        JAVA.matcher(ancestor.info().command().orElse("")).matches())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        SharedNodes.PER_BUILD + " is set, but no build tool started this JVM. Remove the setting."));
        try {
            return addresses(build);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start the build's Cassandra nodes", e);
        }
    }

    private static String addresses(ProcessHandle build) throws IOException {
        // The start time tells this build from an earlier process with the same id.
        long started = build.info().startInstant().orElse(Instant.EPOCH).toEpochMilli();
        Path directory = Files.createDirectories(Directories.cache().resolve("build-" + build.pid() + "-" + started));
        Path addresses = directory.resolve("addresses");
        try (FileChannel lock = FileChannel.open(directory.resolve("lock"), CREATE, WRITE);
                FileLock unused = lock.lock()) {
            if (Files.notExists(addresses)) {
                Files.writeString(addresses, startKeeper(build, directory));
            }
            return Files.readString(addresses);
        }
    }

    private static String startKeeper(ProcessHandle build, Path directory) throws IOException {
        Path log = directory.resolve("keeper.log");
        Process keeper = new ProcessBuilder(NodeConfig.javaCommand(List.of(
                        "-Xmx64m",
                        "-XX:TieredStopAtLevel=1",
                        "-Duser.home=" + System.getProperty("user.home"),
                        "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        BuildNodes.class.getName(),
                        String.valueOf(build.pid()),
                        directory.toString())))
                .redirectError(log.toFile())
                .start();
        // The JVM may print notices of its own first.
        Optional<String> addresses = keeper.inputReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith(NodeConfig.LOOPBACK))
                .findFirst();
        if (addresses.isEmpty()) {
            throw new IllegalStateException(
                    "The build's Cassandra nodes did not start:\n" + new String(Files.readAllBytes(log), UTF_8));
        }
        return addresses.get();
    }

    /** Runs the keeper. The arguments are the build's process id and its directory. */
    public static void main(String[] args) throws InterruptedException {
        ProcessHandle build = ProcessHandle.of(Long.parseLong(args[0])).orElseThrow();
        String addresses = SharedNodes.startPair();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Directories.delete(Path.of(args[1]))));
        System.out.println(addresses);
        while (build.isAlive()) {
            Thread.sleep(200);
        }
    }
}
