package io.dateline.rollup;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.InvalidRequestException;
import io.dateline.RoutedTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Sums the writers' rows into the windows that were asked for. It holds a number for each window, and no rows. */
record CountReader(RoutedTable table, SeriesKeys keys, Windows windows) {
    private static final int MAX_WINDOWS = 100_000;

    List<Count> counts(Series series, ChronoUnit unit, Instant from, Instant to) {
        Grain grain = unit == ChronoUnit.HOURS ? Grain.HOUR : Grain.DAY;
        check(grain, from, to);
        List<Window> wanted = new ArrayList<>();
        for (Window window = windows.containing(from, unit);
                from.isBefore(to) && window.start().isBefore(to);
                window = windows.containing(window.end(), unit)) {
            wanted.add(window);
        }
        return wanted.isEmpty() ? List.of() : sum(series, grain, wanted);
    }

    /** Reads days where it can, and hours only at the ends. */
    Count total(Series series, Instant from, Instant to) {
        check(Grain.DAY, from, to);
        if (from.equals(to)) {
            return new Count(from, to, 0);
        }
        Instant start = windows.containing(from, ChronoUnit.HOURS).start();
        Instant end = roundUp(to, ChronoUnit.HOURS);
        Instant firstMidnight = roundUp(start, ChronoUnit.DAYS);
        Instant lastMidnight = windows.containing(end, ChronoUnit.DAYS).start();
        if (!firstMidnight.isBefore(lastMidnight)) {
            return new Count(start, end, sum(series, Grain.HOUR, start, end));
        }
        long edges = add(sum(series, Grain.HOUR, start, firstMidnight), sum(series, Grain.HOUR, lastMidnight, end));
        return new Count(start, end, add(edges, sum(series, Grain.DAY, firstMidnight, lastMidnight)));
    }

    private long sum(Series series, Grain grain, Instant start, Instant end) {
        return start.equals(end)
                ? 0
                : sum(series, grain, List.of(new Window(start, end))).get(0).events();
    }

    private List<Count> sum(Series series, Grain grain, List<Window> wanted) {
        NavigableMap<Instant, Count> counts = new TreeMap<>();
        wanted.forEach(window -> counts.put(window.start(), new Count(window.start(), window.end(), 0)));
        String key = keys.of(series);
        Instant end = wanted.get(wanted.size() - 1).end();
        // A window of another zone may begin before the range and reach into it. None is twice its unit long.
        Instant from = counts.firstKey().minus(2, grain.unit);
        while (from.isBefore(end)) {
            Instant to = Collections.min(List.of(grain.period(from).end(), end));
            try (Stream<Row> rows =
                    table.stream(RollupTable.rows(series.account(), key, grain, new Window(from, to)))) {
                if (!rows.map(RollupTable::count).allMatch(part -> addTo(counts, part))) {
                    return sumFiner(series, grain, wanted);
                }
            }
            from = to;
        }
        return List.copyOf(counts.values());
    }

    /** Adds a writer's part to the window that holds it. False if it lies across the edge of one. */
    private boolean addTo(NavigableMap<Instant, Count> counts, Count part) {
        Map.Entry<Instant, Count> entry = counts.floorEntry(part.start());
        if (entry == null) {
            return !part.end().isAfter(counts.firstKey());
        }
        Count count = entry.getValue();
        counts.put(count.start(), new Count(count.start(), count.end(), add(count.events(), part.events())));
        return !part.end().isAfter(count.end());
    }

    /** Days that were counted in another zone, or under other rules for this one, are made up again from their hours. */
    private List<Count> sumFiner(Series series, Grain grain, List<Window> wanted) {
        if (grain == Grain.HOUR) {
            throw new ConfigurationException(
                    table.spec().name(),
                    "it has counts from a zone whose hours do not begin when those of %s do. Set its zone back."
                            .formatted(windows.zone()));
        }
        return sum(series, Grain.HOUR, wanted);
    }

    private Instant roundUp(Instant time, ChronoUnit unit) {
        Window window = windows.containing(time, unit);
        return window.start().equals(time) ? time : window.end();
    }

    private long add(long first, long second) {
        try {
            return Math.addExact(first, second);
        } catch (ArithmeticException e) {
            throw new InvalidRequestException(
                    "Table %s: a count is too large for a long. Read shorter windows."
                            .formatted(table.spec().name()),
                    e);
        }
    }

    private void check(Grain grain, Instant from, Instant to) {
        String name = table.spec().name();
        if (to.isBefore(from)) {
            throw new InvalidRequestException(name, "the range begins at %s, after its end, %s.".formatted(from, to));
        }
        if (grain.unit.between(from, to) > MAX_WINDOWS) {
            throw new InvalidRequestException(
                    name,
                    "one read covers at most %d %ss, and %s to %s has more. Read a shorter range."
                            .formatted(MAX_WINDOWS, grain.storedName, from, to));
        }
    }
}
