package io.dateline.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The testkit's places on disk. */
final class Directories {
    private Directories() {}

    /** The directory that all of a user's JVMs share. It may be deleted whenever no test is running. */
    static Path cache() {
        return Path.of(System.getProperty("user.home"), ".cache", "dateline-testkit")
                .toAbsolutePath();
    }

    /** Deletes a directory with all that it holds, if it exists. */
    static void delete(Path directory) {
        if (Files.exists(directory)) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot delete " + directory, e);
            }
        }
    }
}
