package io.dateline.testkit.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.cassandra.gms.Gossiper;
import org.apache.cassandra.service.CassandraDaemon;
import org.apache.cassandra.service.StorageService;

/**
 * Runs Cassandra for as long as standard input is open. The operating system closes that pipe
 * however the parent ends, so a node cannot outlive it.
 *
 * <p>Each input line is a number. The node answers {@code ready} once it serves CQL and sees that many nodes do so.
 */
public final class NodeMain {
    private NodeMain() {}

    public static void main(String[] args) throws InterruptedException {
        PrintStream answers = System.out;
        System.setOut(System.err);
        BlockingQueue<String> questions = new LinkedBlockingQueue<>();
        new Thread(() -> watchParent(questions), "parent-watcher").start();
        try {
            CassandraDaemon.main(args);
        } catch (RuntimeException | Error e) {
            e.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        }
        while (true) {
            int expected = Integer.parseInt(questions.take());
            // The daemon's main returns once this node serves. Counting nodes needs classes that 3.11 lacks.
            while (expected > 1 && servingNodes() < expected) {
                Thread.sleep(20);
            }
            answers.println("ready");
            answers.flush();
        }
    }

    private static long servingNodes() {
        return Gossiper.instance.getLiveTokenOwners().stream()
                .filter(StorageService.instance::isRpcReady)
                .count();
    }

    private static void watchParent(BlockingQueue<String> questions) {
        try (BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            input.lines().forEach(questions::add);
        } catch (IOException e) {
            e.printStackTrace(System.err);
        } finally {
            delete(new File(System.getProperty("cassandra.storagedir")));
            Runtime.getRuntime().halt(0);
        }
    }

    /** Best effort: Cassandra is still running, and nobody is left to hear of a failure. */
    private static void delete(File file) {
        File[] children = file.listFiles();
        if (children != null) {
            for (File child : children) {
                delete(child);
            }
        }
        file.delete();
    }
}
