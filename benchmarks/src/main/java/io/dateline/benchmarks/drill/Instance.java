package io.dateline.benchmarks.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.dateline.benchmarks.drill.Commands.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** The drill's hold on one {@link Application} process. */
final class Instance {
    private static final Reply DIED = new Reply(false, "its process died");

    private final Launch launch;
    private final Path log;
    private final Process process;
    private final CompletableFuture<Long> diedAt;
    private final List<CompletableFuture<Reply>> replies = new CopyOnWriteArrayList<>();
    private volatile boolean started;
    private volatile boolean killed;

    Instance(Launch launch, Path agent, Path log) throws IOException {
        this.launch = launch;
        this.log = log;
        this.process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xms256m",
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-XX:+UnlockDiagnosticVMOptions",
                        "-XX:-BytecodeVerificationRemote",
                        "-XX:+DisplayVMOutputToStderr",
                        "-XX:+ExitOnOutOfMemoryError",
                        "--enable-native-access=ALL-UNNAMED",
                        "-javaagent:" + agent + "=" + launch.skewMillis(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Application.class.getName(),
                        new ObjectMapper().writeValueAsString(launch))
                .redirectError(log.toFile())
                .start();
        this.diedAt = process.onExit().thenApply(ended -> History.now());
    }

    /** Takes in the process's answers until it ends, and throws if it had no cause to. */
    void attend() throws IOException {
        try {
            started = process.inputReader(UTF_8).readLine() != null;
            process.inputReader(UTF_8)
                    .lines()
                    .map(line -> line.split(" ", 3))
                    .forEach(words -> replies.get(Integer.parseInt(words[0]))
                            .complete(new Reply(Boolean.parseBoolean(words[1]), words[2])));
        } finally {
            diedAt.join();
        }
        if (!killed) {
            throw new IllegalStateException(this + " crashed. See " + log);
        }
    }

    boolean isServing() {
        return started && !killed && process.isAlive();
    }

    Reply ask(String command) {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        send(command, reply);
        return reply.join();
    }

    /** A process that is starting or paused obeys when it can. */
    void tell(String command) {
        send(command, new CompletableFuture<>());
    }

    private void send(String command, CompletableFuture<Reply> reply) {
        diedAt.thenRun(() -> reply.complete(DIED));
        synchronized (this) {
            replies.add(reply);
            try {
                process.getOutputStream().write((replies.size() - 1 + " " + command + "\n").getBytes(UTF_8));
                process.getOutputStream().flush();
            } catch (IOException brokenPipe) {
                reply.complete(DIED);
            }
        }
    }

    void kill() {
        killed = true;
        // Through the handle, which leaves the streams open for attend() to read to their end.
        process.toHandle().destroyForcibly();
        diedAt.join();
    }

    void signal(String name) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
            if (kill.onExit().join().exitValue() != 0 && process.isAlive()) {
                throw new IllegalStateException("Cannot send SIG" + name + " to " + this);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the process to end. */
    void addTo(History history) throws IOException {
        long end = diedAt.join();
        Path file = Path.of(launch.history());
        if (Files.exists(file)) {
            HistoryFile.load(file, launch.skewMillis() * 1000L, end, history);
        }
    }

    @Override
    public String toString() {
        return "process " + launch.process();
    }
}
