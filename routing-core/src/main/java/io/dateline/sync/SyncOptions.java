package io.dateline.sync;

import io.dateline.InvalidRequestException;
import java.io.Serializable;
import java.time.Duration;

/**
 * How hard a job works.
 *
 * @param rowsPerSecond the most rows scanned each second; 0 for no limit
 * @param yielding whether to slow down while the application's latency on either store is raised
 * @param parallelism units that read and write at once, on each instance
 * @param splits about how many units one store's share of the table is cut into; a killed job repeats those under way
 * @param examples the most differences that a report lists; all are counted
 * @param followInterval the least time from the start of one pass of {@code follow} to the next
 */
public record SyncOptions(
        long rowsPerSecond, boolean yielding, int parallelism, int splits, int examples, Duration followInterval)
        implements Serializable {

    public static final SyncOptions DEFAULT = new SyncOptions(0, true, 4, 256, 100, Duration.ofSeconds(30));

    public SyncOptions {
        check("rows-per-second", rowsPerSecond, 0, Integer.MAX_VALUE);
        check("parallelism", parallelism, 1, 256);
        check("splits", splits, 1, 1_000_000);
        check("examples", examples, 0, 100_000);
        if (followInterval.isNegative()) {
            throw new InvalidRequestException("follow-interval cannot be negative, but is " + followInterval + ".");
        }
    }

    public SyncOptions withRowsPerSecond(long rowsPerSecond) {
        return new SyncOptions(rowsPerSecond, yielding, parallelism, splits, examples, followInterval);
    }

    public SyncOptions withYielding(boolean yielding) {
        return new SyncOptions(rowsPerSecond, yielding, parallelism, splits, examples, followInterval);
    }

    public SyncOptions withParallelism(int parallelism) {
        return new SyncOptions(rowsPerSecond, yielding, parallelism, splits, examples, followInterval);
    }

    public SyncOptions withSplits(int splits) {
        return new SyncOptions(rowsPerSecond, yielding, parallelism, splits, examples, followInterval);
    }

    public SyncOptions withExamples(int examples) {
        return new SyncOptions(rowsPerSecond, yielding, parallelism, splits, examples, followInterval);
    }

    public SyncOptions withFollowInterval(Duration followInterval) {
        return new SyncOptions(rowsPerSecond, yielding, parallelism, splits, examples, followInterval);
    }

    private static void check(String name, long value, long least, long most) {
        if (value < least || value > most) {
            throw new InvalidRequestException(
                    "%s must be from %d to %d, but is %d.".formatted(name, least, most, value));
        }
    }
}
