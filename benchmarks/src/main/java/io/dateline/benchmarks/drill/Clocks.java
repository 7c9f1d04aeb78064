package io.dateline.benchmarks.drill;

import com.datastax.oss.driver.api.core.context.DriverContext;
import com.datastax.oss.driver.api.core.time.TimestampGenerator;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Reads the wall clock that {@link SkewAgent} skews. */
public final class Clocks {
    private static final long MEASURING_ERROR_MICROS = 2000;

    private Clocks() {}

    /** Stamps the driver's own writes. Its usual generator asks the operating system, and so would not be skewed. */
    public static final class DriverTimestamps implements TimestampGenerator {
        private final AtomicLong last = new AtomicLong();

        /** The driver looks for this constructor. */
        public DriverTimestamps(DriverContext context) {}

        @Override
        public long next() {
            return last.accumulateAndGet(wall(), (before, now) -> Math.max(before + 1, now));
        }

        @Override
        public void close() {}
    }

    /** How far the wall clock is ahead of {@link History#now()}. A delay between the two readings only lessens it. */
    static long offset() {
        return LongStream.generate(() -> wall() - History.now())
                .limit(100)
                .max()
                .orElseThrow();
    }

    /** Throws unless this process shares the drill's monotonic clock, and has the skew that the checker will allow for. */
    static void check(Launch launch) {
        long skew = offset() - launch.clockOffset();
        if (Math.abs(skew - launch.skewMillis() * 1000L) > MEASURING_ERROR_MICROS) {
            throw new IllegalStateException(
                    "The clock is %d microseconds ahead, not %d ms".formatted(skew, launch.skewMillis()));
        }
    }

    private static long wall() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }
}
