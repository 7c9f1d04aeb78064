package io.dateline.spring.actuate;

import io.dateline.sync.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The endpoint's operations on jobs that have been started, by whichever instance.
 *
 * @param tables their names, for messages
 */
record JobOperations(String tables, Supplier<List<Job<?>>> jobs, Arguments arguments) {

    Map<String, ?> show() {
        arguments.only("job");
        return views(named().orElseGet(jobs));
    }

    Map<String, ?> steer(Consumer<Job<?>> order) {
        arguments.only("job");
        return apply(order);
    }

    Map<String, ?> limitRate() {
        arguments.only("job rowsPerSecond").required("rowsPerSecond");
        int rate = arguments.count("rowsPerSecond").orElseThrow();
        return apply(job -> job.limitRate(rate));
    }

    /** Applies to the job that is named or, with none named, to all that are under way. */
    private Map<String, ?> apply(Consumer<Job<?>> order) {
        List<Job<?>> chosen = named().orElseGet(() -> jobs.get().stream()
                .filter(job -> !job.status().state().hasEnded())
                .toList());
        if (chosen.isEmpty()) {
            throw new NotFound("No job is under way on %s.".formatted(tables));
        }
        chosen.forEach(order);
        return views(chosen);
    }

    private Optional<List<Job<?>>> named() {
        return arguments
                .text("job")
                .map(id -> List.of(jobs.get().stream()
                        .filter(job -> job.id().equalsIgnoreCase(id))
                        .findFirst()
                        .orElseThrow(
                                () -> new NotFound("There is no job '%s' on %s. GET 'jobs' lists those that are kept."
                                        .formatted(id, tables)))));
    }

    private static Map<String, ?> views(List<Job<?>> chosen) {
        return Map.of("jobs", chosen.stream().map(JobView::of).toList());
    }
}
