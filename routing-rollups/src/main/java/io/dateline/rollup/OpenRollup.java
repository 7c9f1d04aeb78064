package io.dateline.rollup;

import io.dateline.InvalidRequestException;
import io.dateline.RoutedTable;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A rollup that is being served. */
final class OpenRollup implements Rollup {
    private final String name;
    private final Windows windows;
    private final SeriesKeys keys;
    private final Backlog backlog;
    private final Flusher flusher;
    private final CountReader reader;
    private final Clock clock;

    OpenRollup(RoutedTable table, SeriesKeys keys, Backlog backlog, Flusher flusher, Clock clock) {
        this.name = table.spec().name();
        this.windows = new Windows(table.spec().zone());
        this.keys = keys;
        this.backlog = backlog;
        this.flusher = flusher;
        this.reader = new CountReader(table, keys, windows);
        this.clock = clock;
        flusher.start();
    }

    @Override
    public CompletionStage<Void> track(Series series) {
        return track(series, clock.instant(), 1);
    }

    @Override
    public CompletionStage<Void> track(Series series, Instant time, long events) {
        if (events < 0) {
            throw new InvalidRequestException(name, "a count cannot be negative, but is %d.".formatted(events));
        }
        Window hour = windows.containing(time, ChronoUnit.HOURS);
        Window day = windows.containing(time, ChronoUnit.DAYS);
        List<TotalKey> totals = new ArrayList<>();
        for (String key : keys.combinations(series)) {
            totals.add(new TotalKey(series.account(), key, Grain.HOUR, hour));
            totals.add(new TotalKey(series.account(), key, Grain.DAY, day));
        }
        return backlog.add(new Batch.Lane(series.account(), day.start()), totals, events, flusher::hurry);
    }

    @Override
    public CompletionStage<Void> flush() {
        CompletableFuture<Void> stored = Batch.allOf(backlog.unfinished());
        flusher.hurry();
        return stored.minimalCompletionStage();
    }

    @Override
    public List<Count> counts(Series series, ChronoUnit unit, Instant from, Instant to) {
        return reader.counts(series, unit, from, to);
    }

    @Override
    public Count total(Series series, Instant from, Instant to) {
        return reader.total(series, from, to);
    }

    @Override
    public void close() {
        flusher.close();
    }
}
