package io.dateline.benchmarks.drill;

import com.datastax.oss.driver.api.core.DriverException;
import io.dateline.StoreException;
import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Outcome;
import io.dateline.benchmarks.drill.History.Read;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the application's calls, and puts each into the history. A store may fail one. Any other failure is thrown. */
final class Calls {
    static final long VALUES_PER_PROCESS = 1_000_000_000;

    private static final Logger LOG = LoggerFactory.getLogger(Calls.class);

    private final HistoryFile history;
    private final AtomicLong values;
    private final Set<String> failuresLogged = ConcurrentHashMap.newKeySet();

    /** Takes a positive number that no other process of the drill has. */
    Calls(HistoryFile history, int process) {
        this.history = history;
        this.values = new AtomicLong(process * VALUES_PER_PROCESS);
    }

    static boolean isOutage(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> cause instanceof StoreException || cause instanceof DriverException);
    }

    long newValue() {
        return values.incrementAndGet();
    }

    void write(Edit edit, Runnable call) {
        write(List.of(edit), call);
    }

    /** Gives whether the write was acknowledged. */
    boolean write(List<Edit> edits, Runnable call) {
        return writeIf(edits, () -> {
            call.run();
            return true;
        });
    }

    /** Takes a call that says whether its condition held, and gives whether the write was acknowledged. */
    boolean writeIf(List<Edit> edits, BooleanSupplier call) {
        long number = history.begin(edits);
        Outcome outcome = attempt(() -> call.getAsBoolean() ? Outcome.ACKNOWLEDGED : Outcome.REFUSED)
                .orElse(Outcome.UNKNOWN);
        history.end(number, outcome);
        return outcome == Outcome.ACKNOWLEDGED;
    }

    /** Gives nothing if the read failed, which says nothing of the rows. */
    Optional<Answer> read(boolean atRest, Supplier<Answer> call) {
        long start = History.now();
        Optional<Answer> answer = attempt(call);
        answer.ifPresent(given -> history.add(new Read(start, History.now(), atRest, given)));
        return answer;
    }

    private <T> Optional<T> attempt(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (RuntimeException e) {
            if (!isOutage(e)) {
                throw e;
            }
            if (failuresLogged.add(e.toString().replaceAll("\\[.*?]|\\p{XDigit}*\\d\\p{XDigit}*", ""))) {
                LOG.warn("The first failure of its kind: {}", e.toString());
            }
            return Optional.empty();
        }
    }
}
