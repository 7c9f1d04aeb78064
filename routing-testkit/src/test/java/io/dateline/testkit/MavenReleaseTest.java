package io.dateline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MavenReleaseTest {
    private static final Path POM = Path.of("pom.xml");

    @Test
    void usesTheSettingsAndRepositoryOfTheRunningBuild(@TempDir Path build) {
        List<String> command = MavenRelease.command(
                POM,
                Map.of(
                        "MAVEN_PROJECTBASEDIR",
                        build.toString(),
                        "MAVEN_CMD_LINE_ARGS",
                        " -B -s ci.xml -pl my-service --offline --global-settings=all.xml verify"),
                Map.of("localRepository", "repository", "maven.home", "maven"));

        assertThat(Path.of(command.get(0))).startsWithRaw(Path.of("maven", "bin"));
        assertThat(command)
                .endsWith(
                        "-Dmaven.repo.local=repository",
                        "-s",
                        build.resolve("ci.xml").toString(),
                        "--offline",
                        "--global-settings",
                        build.resolve("all.xml").toString());
    }

    @Test
    void leavesEverythingToMavenOutsideABuild() {
        List<String> command = MavenRelease.command(POM, Map.of(), Map.of());

        assertThat(command.get(0)).startsWith("mvn");
        assertThat(command).endsWith("--file", "pom.xml");
    }

    @Tag("slow")
    @Test
    void fetchesAgainWhenARememberedJarHasGone(@TempDir Path cache) throws IOException {
        CassandraVersion version = CassandraVersion.V4_1;
        List<Path> jars = MavenRelease.jars(version, cache);
        assertThat(jars).anyMatch(jar -> jar.endsWith("cassandra-all-" + version.release() + ".jar"));

        try (Stream<Path> files = Files.list(cache)) {
            List<Path> indexes = files.toList();
            assertThat(indexes).hasSize(1);
            Files.writeString(indexes.get(0), cache.resolve("gone.jar").toString());
        }

        assertThat(MavenRelease.jars(version, cache)).isEqualTo(jars);
    }
}
