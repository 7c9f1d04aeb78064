package io.dateline.internal.sync.job;

import io.dateline.sync.Counts;
import io.dateline.sync.JobStatus;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Where a job is among its steps. Times are nanoseconds on a clock that stands still in a pause. Not thread-safe. */
final class StepTracker {
    private static final Duration SLACK = Duration.ofSeconds(2);

    private final Forecast forecast;
    private final List<Step> planned;
    private int index;
    private long start;
    private @Nullable Long scanStart;
    private Counts counts = Counts.NONE;

    StepTracker(List<Step> planned, long now) {
        this.planned = planned;
        this.forecast = new Forecast(planned);
        this.start = now;
    }

    /** Takes a planned step, which may be an earlier one. */
    void begin(Step step, long now) {
        observe(now);
        index = planned.indexOf(step);
        start = now;
        scanStart = null;
        counts = Counts.NONE;
    }

    void beginNext(long now) {
        begin(planned.get(index + 1), now);
    }

    void beginPass(long now) {
        if (scanStart == null && planned.get(index).table() != null) {
            scanStart = now;
        }
    }

    void add(Counts more) {
        counts = counts.plus(more);
    }

    JobStatus.Step status() {
        Step step = planned.get(index);
        List<Step> ofBatch =
                planned.stream().filter(other -> other.batch() == step.batch()).toList();
        return new JobStatus.Step(
                step.batch(),
                planned.get(planned.size() - 1).batch(),
                ofBatch.indexOf(step) + 1,
                ofBatch.size(),
                step.name());
    }

    /** Takes the time left of the latest pass, if that is known. Gives null if there is nothing to go by. */
    @Nullable
    Duration timeLeft(long now, OptionalLong leftOfPass) {
        if (scanStart != null && leftOfPass.isPresent()) {
            observe(now + leftOfPass.getAsLong());
            return from(index + 1, leftOfPass.getAsLong());
        }
        long waiting = planned.get(index).waiting().toNanos();
        // A wait that is long overdue is for something that the plan does not know, such as a dead instance.
        boolean overdue = scanStart == null && now - start > 2 * waiting + SLACK.toNanos();
        return overdue ? null : from(index, -Math.min(now - start, waiting));
    }

    private void observe(long scanEnd) {
        if (scanStart != null) {
            forecast.observe(planned.get(index), scanEnd - scanStart, counts);
        }
    }

    private @Nullable Duration from(int first, long extra) {
        OptionalLong nanos = forecast.nanosFor(planned.subList(first, planned.size()));
        return nanos.isEmpty() ? null : Duration.ofMillis((nanos.getAsLong() + extra) / 1_000_000);
    }
}
