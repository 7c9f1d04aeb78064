package io.dateline.internal.sync.survey;

import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.datastax.oss.driver.api.core.servererrors.ServerError;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import io.dateline.DatelineException;
import io.dateline.internal.model.Lists;
import io.dateline.sync.PreflightReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs trials of statements, and keeps what came of each. Not thread-safe. */
final class TrialLog {

    static final String NO_WAY_AROUND = "A migration cannot do without it. Allow it on the target, and check that "
            + "dateline.target.dialect, if it is set, names the right store.";
    static final String IF_SENT = "Allow it on the target if the application sends such statements.";

    private static final Logger LOG = LoggerFactory.getLogger(TrialLog.class);

    private final String keyspace;
    private final BooleanSupplier stopped;
    private final List<String> accepted = new ArrayList<>();
    private final List<String> notTried = new ArrayList<>();
    private final Map<Failure, List<String>> kindsByFailure = new LinkedHashMap<>();
    private final List<String> others = new ArrayList<>();
    private @Nullable String halted;

    /** Kinds of statement that fail alike, as all do for want of one permission, make one problem. */
    private record Failure(String verb, String message, String remedy) {}

    /** A store has taken a statement, and what it then shows is not what the statement should have left. */
    private static final class WrongResultException extends DatelineException {
        private static final long serialVersionUID = 1;

        WrongResultException(String message) {
            super(message);
        }
    }

    TrialLog(String keyspace, BooleanSupplier stopped) {
        this.keyspace = keyspace;
        this.stopped = stopped;
    }

    /** Fails the trial that is under way, unless something holds. */
    static void expect(boolean holds, String otherwise) {
        if (!holds) {
            throw new WrongResultException(otherwise);
        }
    }

    boolean attempt(String kind, Runnable statements) {
        return attempt(kind, NO_WAY_AROUND, statements);
    }

    /** Says whether the target took the statements. Takes what to do if it refuses them. */
    boolean attempt(String kind, String remedy, Runnable statements) {
        return attempt(kind, statements, error -> failed(kind, remedy, error));
    }

    /** Takes what turns the message of a refusal into the whole problem. */
    boolean attempt(String kind, UnaryOperator<String> problem, Runnable statements) {
        return attempt(kind, statements, error -> {
            if (error.getCause() instanceof QueryValidationException refusal) {
                addProblem(problem.apply(String.valueOf(refusal.getMessage())));
            } else {
                failed(kind, NO_WAY_AROUND, error);
            }
        });
    }

    private boolean attempt(String kind, Runnable statements, Consumer<DatelineException> onFailure) {
        if (halted == null && stopped.getAsBoolean()) {
            halt("the job was stopped", kind);
        }
        if (halted != null) {
            return false;
        }
        try {
            statements.run();
            accepted.add(kind);
            return true;
        } catch (DatelineException e) {
            onFailure.accept(e);
            return false;
        }
    }

    void failed(String kind, String remedy, DatelineException error) {
        Throwable cause = error.getCause() instanceof DriverException driver ? driver : error;
        String message = String.valueOf(cause.getMessage()).strip().replaceFirst("\\.$", "");
        Failure failure;
        if (cause instanceof UnauthorizedException) {
            String otherwise =
                    kind.startsWith("CREATE") ? ", or set create-tables to false and create its tables yourself" : "";
            failure = new Failure(
                    "refused",
                    message,
                    "Grant Dateline's role that permission on keyspace %s%s.".formatted(keyspace, otherwise));
        } else if (cause instanceof QueryValidationException || cause instanceof ServerError) {
            failure = new Failure("refused", message, remedy);
        } else if (error instanceof WrongResultException) {
            failure = new Failure("took, but did not carry out,", message, "Do not migrate to this store.");
        } else {
            failure = new Failure("failed on", message, "Run preflight again once that is put right.");
        }
        LOG.warn("Preflight: the target {} {}: {}. {}", failure.verb(), kind, message, failure.remedy());
        kindsByFailure.computeIfAbsent(failure, first -> new ArrayList<>()).add(kind);
        if (cause instanceof DriverTimeoutException || error.getCause() instanceof TimeoutException) {
            // Each further trial would wait as long.
            halt("the target did not answer", kind);
        }
    }

    void skip(String what, String because) {
        notTried.add("%s, since %s.".formatted(what, because));
    }

    void addProblem(String problem) {
        LOG.warn("Preflight: {}", problem);
        others.add(problem);
    }

    void addAll(TrialLog other) {
        accepted.addAll(other.accepted);
        notTried.addAll(other.notTried);
        others.addAll(other.others);
        other.kindsByFailure.forEach((failure, kinds) -> kindsByFailure
                .computeIfAbsent(failure, first -> new ArrayList<>())
                .addAll(kinds));
    }

    List<String> problems() {
        List<String> problems = new ArrayList<>();
        kindsByFailure.forEach((failure, kinds) -> problems.add("The target %s %s: %s. %s"
                .formatted(failure.verb(), String.join("; ", kinds), failure.message(), failure.remedy())));
        return Lists.concat(problems, others);
    }

    PreflightReport.Trial summary() {
        return new PreflightReport.Trial(List.copyOf(accepted), List.copyOf(notTried));
    }

    private void halt(String because, String kind) {
        halted = because;
        skip("What was left from " + kind + " on", because);
    }
}
