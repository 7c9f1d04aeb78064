package io.dateline.benchmarks.drill;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Outcome;
import io.dateline.benchmarks.drill.History.Read;
import io.dateline.benchmarks.drill.History.Write;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One process's part of the history: a line for each event, as a letter and JSON. Nothing is buffered, and a write is
 * on file before it is sent, so kill -9 cannot hide one.
 */
final class HistoryFile implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final OutputStream out;
    private final AtomicLong calls = new AtomicLong();

    record Begun(long call, long at, List<Edit> edits) {}

    record Ended(long call, long at, Outcome outcome) {}

    HistoryFile(Path file) throws IOException {
        out = new FileOutputStream(file.toFile());
    }

    /** Gives the number by which to end the write. */
    long begin(List<Edit> edits) {
        long call = calls.incrementAndGet();
        append('B', new Begun(call, History.now(), edits));
        return call;
    }

    void end(long call, Outcome outcome) {
        append('E', new Ended(call, History.now(), outcome));
    }

    void add(Read read) {
        append('R', read);
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    /** Adds the events of a process that has ended. Its unanswered writes end at {@code diedAt}. */
    static void load(Path file, long skew, long diedAt, History into) throws IOException {
        Map<Long, Begun> open = new HashMap<>();
        try (BufferedReader lines = Files.newBufferedReader(file)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String json = line.substring(1);
                try {
                    switch (line.charAt(0)) {
                        case 'B' -> {
                            Begun begun = JSON.readValue(json, Begun.class);
                            open.put(begun.call(), begun);
                        }
                        case 'E' -> {
                            Ended ended = JSON.readValue(json, Ended.class);
                            Begun begun = requireNonNull(open.remove(ended.call()));
                            into.writes().add(new Write(begun.at(), ended.at(), skew, ended.outcome(), begun.edits()));
                        }
                        default -> into.reads().add(JSON.readValue(json, Read.class));
                    }
                } catch (JsonProcessingException e) {
                    // A kill can cut the last line short. Its write was then never sent, or stays unanswered.
                    if (lines.readLine() != null) {
                        throw e;
                    }
                }
            }
        }
        open.values()
                .forEach(begun ->
                        into.writes().add(new Write(begun.at(), diedAt, skew, Outcome.UNKNOWN, begun.edits())));
    }

    private void append(char kind, Object event) {
        try {
            byte[] line = (kind + JSON.writeValueAsString(event) + "\n").getBytes(StandardCharsets.UTF_8);
            synchronized (this) {
                out.write(line);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
