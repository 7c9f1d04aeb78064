package io.dateline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * One version's jars and the launcher. The launcher and Cassandra 5.0 are unpacked from the resources of
 * routing-testkit-node to the user's cache.
 */
record Distribution(String classPath, Path memoryAgent) {
    static final String MAIN_CLASS = "io.dateline.testkit.node.NodeMain";

    private static final List<String> LAUNCHER = List.of(
            "classes/io/dateline/testkit/node/NodeMain.class",
            "classes/org/apache/cassandra/security/ThreadAwareSecurityManager.class");

    /** Unpacks or fetches whatever is missing. Files appear atomically, so JVMs can share the cache. */
    static synchronized Distribution of(CassandraVersion version) throws IOException {
        String index = new String(read("jars.txt"), UTF_8).strip();
        ByteArrayOutputStream identity = new ByteArrayOutputStream();
        identity.writeBytes(index.getBytes(UTF_8));
        for (String name : LAUNCHER) {
            identity.writeBytes(read(name));
        }
        Path home = Directories.cache()
                .resolve(UUID.nameUUIDFromBytes(identity.toByteArray()).toString());

        for (String name : LAUNCHER) {
            extract(name, home);
        }
        List<Path> classPath = new ArrayList<>(List.of(home.resolve("classes")));
        if (version == CassandraVersion.V5_0) {
            for (String name : index.split(",")) {
                classPath.add(extract(name, home));
            }
        } else {
            classPath.addAll(MavenRelease.jars(version, Directories.cache()));
        }
        Path jamm = classPath.stream()
                .filter(jar -> jar.getFileName().toString().startsWith("jamm-"))
                .findFirst()
                .orElseThrow();
        return new Distribution(classPath.stream().map(Path::toString).collect(joining(File.pathSeparator)), jamm);
    }

    private static Path extract(String name, Path home) throws IOException {
        Path file = home.resolve(name);
        if (Files.notExists(file)) {
            Path partial = Files.createTempFile(Files.createDirectories(file.getParent()), "partial", null);
            try (InputStream content = open(name)) {
                Files.copy(content, partial, REPLACE_EXISTING);
            }
            Files.move(partial, file, ATOMIC_MOVE);
        }
        return file;
    }

    private static byte[] read(String name) throws IOException {
        try (InputStream content = open(name)) {
            return content.readAllBytes();
        }
    }

    private static InputStream open(String name) {
        String resource = "/META-INF/dateline-testkit/" + name;
        InputStream content = Distribution.class.getResourceAsStream(resource);
        if (content == null) {
            throw new IllegalStateException(resource + " is not on the class path. It comes with"
                    + " io.dateline:routing-testkit-node; in a checkout, run `mvn process-classes` to build it.");
        }
        return content;
    }
}
