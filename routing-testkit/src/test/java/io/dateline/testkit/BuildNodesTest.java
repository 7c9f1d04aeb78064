package io.dateline.testkit;

import static io.dateline.testkit.ChildJvms.connect;
import static io.dateline.testkit.ChildJvms.java;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class BuildNodesTest {
    @Test
    void theTestJvmsOfABuildShareOnePairWhichEndsWhenTheBuildIsKilled(@TempDir Path temp) throws IOException {
        Process build = java(Build.class, temp.toString()).start();
        try {
            List<String> seen = build.inputReader(UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(NodeConfig.LOOPBACK))
                    .limit(Build.TEST_JVMS)
                    .toList();
            assertThat(seen).hasSize(Build.TEST_JVMS).containsOnly(seen.get(0));
            List<InetSocketAddress> nodes = SharedNodes.parse(seen.get(0));
            for (InetSocketAddress node : nodes) {
                connect(node);
            }
            assertThat(temp).isNotEmptyDirectory();

            build.toHandle().destroyForcibly();

            await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                nodes.forEach(node -> assertThatThrownBy(() -> connect(node)).isInstanceOf(ConnectException.class));
                assertThat(temp).isEmptyDirectory();
                assertThat(Directories.cache()).isDirectoryNotContaining("glob:**/build-" + build.pid() + "-*");
            });
        } finally {
            build.destroyForcibly();
        }
    }

    /** Runs two test JVMs at once, and a third when they have ended. */
    static final class Build {
        static final int TEST_JVMS = 3;

        public static void main(String[] args) throws IOException, InterruptedException {
            ProcessBuilder tests =
                    java(TestJvm.class, System.getProperty("java.io.tmpdir")).inheritIO();
            for (Process running : List.of(tests.start(), tests.start())) {
                running.waitFor();
            }
            tests.start().waitFor();
            System.out.close();
            System.in.readAllBytes();
        }
    }

    static final class TestJvm {
        public static void main(String[] args) {
            System.out.println(BuildNodes.addresses());
        }
    }
}
