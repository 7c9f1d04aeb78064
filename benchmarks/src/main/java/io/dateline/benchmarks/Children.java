package io.dateline.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Other processes that a benchmark needs. */
final class Children {
    private static final Duration PATIENCE = Duration.ofMinutes(20);

    private Children() {}

    static ProcessBuilder java(List<String> options, String classPath, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    /** Waits for something that a process does, and kills the process if that takes far too long. */
    static <T> T within(Process process, Supplier<T> wait) {
        CompletableFuture<Void> kill = CompletableFuture.runAsync(
                process::destroyForcibly, CompletableFuture.delayedExecutor(PATIENCE.toSeconds(), TimeUnit.SECONDS));
        try {
            return wait.get();
        } finally {
            kill.cancel(false);
        }
    }

    /** Runs a process to its end, with its output shown. */
    static void run(String name, ProcessBuilder process) {
        try {
            Process child = process.inheritIO().start();
            int status = within(child, () -> child.onExit().join().exitValue());
            if (status != 0) {
                throw new IllegalStateException(name + " ended with status " + status);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
