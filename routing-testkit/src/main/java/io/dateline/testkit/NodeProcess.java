package io.dateline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A node's child JVM and its temporary directory. */
final class NodeProcess {
    private static final int START_MINUTES = 3;
    private static final int LOG_LINES_SHOWN = 30;

    private final NodeConfig config;
    private final Path directory;
    private final Path log;
    private @Nullable Process process;
    private boolean deleted;

    NodeProcess(NodeConfig config) {
        this.config = config;
        try {
            directory = Files.createTempDirectory("dateline-node-").toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot create a directory for a Cassandra node", e);
        }
        log = directory.resolve("cassandra.log");
    }

    NodeConfig config() {
        return config;
    }

    synchronized void launch() {
        if (deleted) {
            throw new IllegalStateException("This node is closed and its data is gone. Use kill() before restart().");
        }
        try {
            process = new ProcessBuilder(config.install(directory))
                    .redirectError(Redirect.appendTo(log.toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot launch Cassandra in " + directory, e);
        }
    }

    /** Blocks until the node serves CQL and sees {@code members} nodes do so, itself included. */
    void awaitReady(int members) {
        Process child = launched();
        CompletableFuture<Void> deadline = CompletableFuture.runAsync(
                () -> {}, CompletableFuture.delayedExecutor(START_MINUTES, MINUTES, Runnable::run));
        deadline.thenRun(child::destroyForcibly);
        StringBuilder output = new StringBuilder();
        try {
            child.getOutputStream().write((members + "\n").getBytes(UTF_8));
            child.getOutputStream().flush();
            String line;
            while ((line = child.inputReader(UTF_8).readLine()) != null) {
                if (line.equals("ready")) {
                    return;
                }
                output.append(line).append('\n');
            }
            throw new IllegalStateException(failure(deadline.isDone(), output));
        } catch (IOException e) {
            throw new IllegalStateException(failure(deadline.isDone(), output), e);
        } finally {
            deadline.cancel(false);
        }
    }

    synchronized boolean isRunning() {
        return process != null && process.isAlive();
    }

    synchronized void kill() {
        if (process != null) {
            // Process itself would also close standard input, and that makes the node delete its data.
            process.toHandle().destroyForcibly();
            process.onExit().join();
        }
    }

    synchronized void delete() {
        if (deleted) {
            return;
        }
        deleted = true;
        kill();
        Directories.delete(directory);
    }

    private synchronized Process launched() {
        if (process == null) {
            throw new IllegalStateException("The node was never launched");
        }
        return process;
    }

    private String failure(boolean timedOut, CharSequence output) {
        String what = timedOut ? "was not ready in " + START_MINUTES + " minutes" : "stopped while starting";
        return "Cassandra at " + config.contactPoint() + " " + what + ". Its last output:\n" + output + logTail();
    }

    private String logTail() {
        try {
            List<String> lines = new String(Files.readAllBytes(log), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("\tat "))
                    .toList();
            return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
        } catch (IOException e) {
            return "(cannot read " + log + ": " + e + ")";
        }
    }
}
