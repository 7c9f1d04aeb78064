package io.dateline.sample.demo;

import io.dateline.sample.Position;
import io.dateline.sample.PositionRepository;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.stereotype.Component;

/** Each second, each vehicle reports its position and reads it back. */
@Component
@ConditionalOnBooleanProperty("demo.simulate")
class Traffic {
    /**
     * Reports that have ended, and those of them that failed or were not read back as written.
     *
     * @param stalled whether one has been under way for several seconds
     */
    record Counts(long reports, long failed, boolean stalled) {}

    private static final Logger LOG = LoggerFactory.getLogger(Traffic.class);

    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final PositionRepository positions;
    private final Logbook logbook;
    private final Map<Vehicle, Instant> underWay = new ConcurrentHashMap<>();
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
    private final AtomicLong reports = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();

    Traffic(PositionRepository positions, Logbook logbook) {
        this.logbook = logbook;
        this.positions = positions;
    }

    void start() {
        Vehicle.FLEET.forEach(vehicle -> timer.scheduleWithFixedDelay(() -> report(vehicle), 0, 1, TimeUnit.SECONDS));
    }

    Counts counts() {
        Instant overdue = Instant.now().minus(PATIENCE);
        return new Counts(
                reports.get(), failed.get(), underWay.values().stream().anyMatch(overdue::isAfter));
    }

    @PreDestroy
    void stop() throws InterruptedException {
        timer.shutdown();
        timer.awaitTermination(10, TimeUnit.SECONDS);
    }

    private void report(Vehicle vehicle) {
        underWay.put(vehicle, Instant.now());
        try {
            Position written = positions.insert(vehicle.at(Instant.now().truncatedTo(ChronoUnit.MILLIS)));
            logbook.note(written);
            Position read = positions
                    .findFirstByAccountAndVehicleOrderByRecordedAtDesc(vehicle.account(), vehicle.name())
                    .orElseThrow();
            // A visitor may have posted a later position.
            if (!read.equals(written) && !read.recordedAt().isAfter(written.recordedAt())) {
                throw new IllegalStateException("It was not read back as written.");
            }
        } catch (RuntimeException e) {
            failed.incrementAndGet();
            LOG.warn("A report of {} failed: {}", vehicle, e.toString());
        } finally {
            underWay.remove(vehicle);
            reports.incrementAndGet();
        }
    }
}
