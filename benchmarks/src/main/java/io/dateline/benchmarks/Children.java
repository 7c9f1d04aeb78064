package io.dateline.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Other processes that a benchmark needs. */
final class Children {
    private Children() {}

    static ProcessBuilder java(List<String> options, String classPath, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** Runs a process to its end, with its output shown. */
    static void run(String name, ProcessBuilder process) {
        try {
            int status = process.inheritIO().start().onExit().join().exitValue();
            if (status != 0) {
                throw new IllegalStateException(name + " ended with status " + status);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
