package io.dateline.rollup;

import io.dateline.InvalidRequestException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The events that are not stored yet: for each lane, a batch that is being flushed and one that still takes calls. */
final class Backlog {
    private final String table;
    private final int maxTotals;
    private final Duration maxWait;
    private final Map<Batch.Lane, Batch> open = new LinkedHashMap<>();
    private final Map<Batch.Lane, Batch> flushing = new HashMap<>();
    private int totals;
    private boolean closed;

    /** When a call first found no room, if none has been made since. In an outage, only the first calls wait. */
    private @Nullable Long fullSince;

    Backlog(String table, int maxTotals, Duration maxWait) {
        this.table = table;
        this.maxTotals = maxTotals;
        this.maxWait = maxWait;
    }

    /** Adds to all the totals, or throws and adds to none. {@code hurry} asks for a flush, and must not block. */
    synchronized CompletionStage<Void> add(Batch.Lane lane, List<TotalKey> keys, long events, Runnable hurry) {
        while (!closed && !hasRoom(open.get(lane), keys, events)) {
            hurry.run();
            awaitRoom();
        }
        if (closed) {
            throw new InvalidRequestException(table, "its rollup is closed, so the event was not counted.");
        }
        Batch batch = open.computeIfAbsent(lane, Batch::new);
        totals -= batch.increments.size();
        keys.forEach(key -> batch.increments.merge(key, events, Long::sum));
        totals += batch.increments.size();
        batch.events += events;
        return batch.result;
    }

    /** Makes every open batch due, and takes those whose lanes are free. */
    synchronized List<Batch> takeAll() {
        open.values().forEach(batch -> batch.due = true);
        return List.copyOf(open.keySet()).stream()
                .flatMap(lane -> take(lane).stream())
                .toList();
    }

    /** Part of a batch is stored, so calls that wait for room are waiting on a store that works. */
    synchronized void progressed() {
        fullSince = null;
    }

    /** Frees a batch's room and lane, and takes the lane's next batch if that is due. */
    synchronized Optional<Batch> finish(Batch batch) {
        flushing.remove(batch.lane);
        totals -= batch.increments.size();
        fullSince = null;
        notifyAll();
        return take(batch.lane);
    }

    synchronized List<Batch> unfinished() {
        return Stream.concat(flushing.values().stream(), open.values().stream()).toList();
    }

    /** Refuses further calls, and those that wait for room. */
    synchronized void close() {
        closed = true;
        notifyAll();
    }

    private Optional<Batch> take(Batch.Lane lane) {
        Batch batch = open.get(lane);
        if (batch == null || !batch.due || flushing.containsKey(lane)) {
            return Optional.empty();
        }
        open.remove(lane);
        flushing.put(lane, batch);
        return Optional.of(batch);
    }

    private boolean hasRoom(@Nullable Batch batch, List<TotalKey> keys, long events) {
        int free = maxTotals - totals;
        if (batch == null) {
            return keys.size() <= free;
        }
        return events <= Long.MAX_VALUE - batch.events
                && (keys.size() <= free
                        || keys.stream()
                                        .filter(key -> !batch.increments.containsKey(key))
                                        .count()
                                <= free);
    }

    private void awaitRoom() {
        long now = System.nanoTime();
        if (fullSince == null) {
            fullSince = now;
        }
        long left = TimeUnit.NANOSECONDS.convert(maxWait) - (now - fullSince);
        if (left <= 0) {
            throw new InvalidRequestException(
                    table,
                    ("%d totals are waiting to be stored, and none has been for %s, so the event was not counted. "
                                    + "Check the stores, or raise the rollup's max-totals or max-wait.")
                            .formatted(totals, maxWait));
        }
        try {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InvalidRequestException(
                    "Table %s: interrupted while its rollup was full, so the event was not counted.".formatted(table),
                    e);
        }
    }
}
