package io.dateline.rollup;

import io.dateline.ConfigurationException;
import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.RoutedTable;
import io.dateline.TableSpec;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * Counts each event under every combination of its dimensions, by hour and by day. Thread-safe. Any number of instances
 * may share a table. Close it before its {@code Dateline}.
 */
public interface Rollup extends AutoCloseable {

    /** The CQL that creates a rollup's table in legacy, under this exact name in the session's keyspace. */
    static String ddl(String table) {
        return RollupTable.ddl(table);
    }

    /** Adds a rollup's time, account and columns to the description of its table. Zone, layouts and routes are yours. */
    static TableSpec.Builder describe(TableSpec.Builder table) {
        return RollupTable.describe(table);
    }

    /** Begins a rollup on a table that was opened as {@link #describe} gives it. */
    static Builder on(RoutedTable table) {
        return new Builder(table);
    }

    /** Counts one event, now, of no account. */
    default CompletionStage<Void> track(String event, Map<String, String> dimensions) {
        return track(Series.of(event, dimensions));
    }

    /** Counts one event, now. */
    CompletionStage<Void> track(Series series);

    /**
     * Counts events that happened at any time. Blocks only while memory is full, and so must not be called on a driver
     * thread.
     *
     * <p>Once this returns, the rollup answers for the events: it retries through any outage, so never track them
     * again because the result is slow. The result fails with an {@link InvalidRequestException} if the table refuses
     * their date, and they are then not counted. Any other failure, as when {@link #close} gives up, leaves it unknown
     * which series have them.
     *
     * @return completes once every series has the events stored
     * @throws InvalidRequestException if the series is past a limit, memory stays full or the rollup is closed. Nothing
     *     was counted
     */
    CompletionStage<Void> track(Series series, Instant time, long events);

    /** Stores what has been tracked so far without waiting for the interval, and completes as those calls do. */
    CompletionStage<Void> flush();

    /**
     * The stored count of each whole window that overlaps a half-open range, oldest first and with zero for the empty
     * ones. Blocks.
     *
     * @param unit hours, days, weeks, months or years, in the table's zone. Weeks begin on Monday
     */
    List<Count> counts(Series series, ChronoUnit unit, Instant from, Instant to);

    /** The stored count of all the whole hours that overlap a half-open range. Blocks. */
    Count total(Series series, Instant from, Instant to);

    /**
     * Refuses further events, and waits for the others to be stored.
     *
     * @throws DatelineException if some were not within the close timeout
     */
    @Override
    void close();

    final class Builder {
        private static final int MOST_DIMENSIONS = 12;

        private final RoutedTable table;
        private Clock clock = Clock.systemUTC();
        private Duration flushInterval = Duration.ofSeconds(1);
        private int maxDimensions = 6;
        private int maxTotals = 100_000;
        private Duration maxWait = Duration.ofSeconds(5);
        private Duration closeTimeout = Duration.ofSeconds(15);

        private Builder(RoutedTable table) {
            this.table = table;
        }

        /** Dates the events that are tracked without a time. */
        public Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        /** How long calls are combined before they are stored: 1 second by default. */
        public Builder flushInterval(Duration interval) {
            flushInterval = interval;
            return this;
        }

        /** The most dimensions of one event: 6 by default, and at most 12. Each doubles the rows that it changes. */
        public Builder maxDimensions(int max) {
            maxDimensions = max;
            return this;
        }

        /**
         * How many totals, one for each series and hour or day, may wait to be stored: 100,000 by default. As many
         * stored ones are remembered; one that is forgotten and then counted again takes a further row.
         */
        public Builder maxTotals(int max) {
            maxTotals = max;
            return this;
        }

        /** How long memory may be full, with nothing stored, before calls are refused: 5 seconds by default. */
        public Builder maxWait(Duration wait) {
            maxWait = wait;
            return this;
        }

        /** How long {@link Rollup#close} keeps trying to store what is left: 15 seconds by default. */
        public Builder closeTimeout(Duration timeout) {
            closeTimeout = timeout;
            return this;
        }

        /** Starts the rollup, or throws a {@link ConfigurationException} if the table or a setting does not fit. */
        public Rollup build() {
            RollupTable.check(table);
            require(flushInterval.toMillis() >= 1, "flush-interval must be at least 1 ms.");
            require(
                    !maxWait.isNegative() && !closeTimeout.isNegative(),
                    "max-wait and close-timeout cannot be negative.");
            require(
                    maxDimensions >= 0 && maxDimensions <= MOST_DIMENSIONS,
                    "max-dimensions must be from 0 to %d.".formatted(MOST_DIMENSIONS));
            require(
                    maxTotals >= 2 << maxDimensions,
                    "max-totals must be at least %d, which one event with %d dimensions needs."
                            .formatted(2 << maxDimensions, maxDimensions));
            Backlog backlog = new Backlog(table.spec().name(), maxTotals, maxWait);
            Flusher flusher = new Flusher(table, backlog, new RunningTotals(maxTotals), flushInterval, closeTimeout);
            return new OpenRollup(table, new SeriesKeys(table.spec().name(), maxDimensions), backlog, flusher, clock);
        }

        private void require(boolean holds, String problem) {
            if (!holds) {
                throw new ConfigurationException(table.spec().name(), "the rollup's " + problem);
            }
        }
    }
}
