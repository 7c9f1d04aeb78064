package io.dateline.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual's examples equal to code that the build compiles and runs. */
class DocsTest {
    private static final Path ROOT = Path.of("..");

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs)
                    .filter(file -> file.toString().endsWith(".md") && Files.exists(file))
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void examplesEqualTheirSources(Path page) throws IOException {
        String filled = Examples.fill(Files.readString(page), ROOT);
        if (Boolean.getBoolean("docs.rewrite")) {
            Files.writeString(page, filled);
        }
        assertThat(page)
                .as("the examples in %s, which scripts/examples rewrites", page)
                .hasContent(filled);
    }

    @Test
    void aBlockIsFilledFromEveryPartOfItsRegion(@TempDir Path root) throws IOException {
        Files.writeString(root.resolve("A.java"), """
                class A {
                    // region use
                    void a() {
                        // region inner
                        b("$1");
                        // endregion
                    }
                    // endregion
                    int hidden;
                    // region use
                    int shown;
                    // endregion
                }
                """);
        Files.writeString(root.resolve("a.yaml"), "a:\n  b: 1\n");

        assertThat(Examples.fill("""
                        <!-- example: A.java#use -->
                        ```java
                        stale
                        ```
                        ```java
                        unmarked
                        ```
                        - In a list:
                          <!-- example: a.yaml -->

                          ```yaml
                          ```
                        """, root)).isEqualTo("""
                        <!-- example: A.java#use -->
                        ```java
                        void a() {
                            b("$1");
                        }

                        int shown;
                        ```
                        ```java
                        unmarked
                        ```
                        - In a list:
                          <!-- example: a.yaml -->

                          ```yaml
                          a:
                            b: 1
                          ```
                        """);
        assertThatThrownBy(() -> Examples.fill("<!-- example: A.java#gone -->\n```java\n```\n", root))
                .hasMessageContaining("// region gone");
        assertThatThrownBy(() -> Examples.fill("<!-- example: A.java#use -->\nProse.\n```java\n```\n", root))
                .hasMessageContaining("A fenced block must follow");
    }
}
