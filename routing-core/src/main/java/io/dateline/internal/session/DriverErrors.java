package io.dateline.internal.session;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.datastax.oss.driver.api.core.servererrors.WriteFailureException;
import com.datastax.oss.driver.api.core.servererrors.WriteTimeoutException;
import io.dateline.ConfigurationException;
import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.StoreException;
import io.dateline.internal.bind.UnroutableException;
import io.dateline.internal.concurrent.Futures;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Gives the callers of the session the errors that they had from the driver. */
final class DriverErrors {
    private DriverErrors() {}

    /** A failure that no error of the driver's stands for, such as a value that cannot be decompressed. */
    private static final class RoutingException extends DriverException {
        private static final long serialVersionUID = 1;

        RoutingException(DatelineException cause) {
            super(cause.getMessage(), null, cause, true);
        }

        @Override
        public DriverException copy() {
            return new RoutingException((DatelineException) requireNonNull(getCause()));
        }
    }

    /** Most of the driver's errors say that nothing was written, and a caller that believed one could append twice. */
    static Throwable ofPartialWrite(Throwable error, CqlSession session) {
        Throwable own = of(error, session);
        return own instanceof DriverTimeoutException
                        || own instanceof WriteTimeoutException
                        || own instanceof WriteFailureException
                ? own
                : new DriverTimeoutException(
                        "A store has taken some or all of this write, so it may have been applied. The rest failed: "
                                + Futures.unwrap(error).getMessage());
    }

    /** Whether a store has found the statement itself wrong. */
    static boolean isInvalid(@Nullable Throwable error) {
        Throwable failure = error == null ? null : Futures.unwrap(error);
        return failure instanceof QueryValidationException
                || (failure != null && failure.getCause() instanceof QueryValidationException);
    }

    static Throwable of(Throwable error, CqlSession session) {
        Throwable failure = Futures.unwrap(error);
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof StoreException && failure.getCause() instanceof DriverException own) {
            return own;
        } else if (failure instanceof StoreException && failure.getCause() instanceof TimeoutException) {
            return new DriverTimeoutException(message);
        } else if (failure instanceof InvalidRequestException
                || failure instanceof UnroutableException
                || failure instanceof ConfigurationException) {
            return new InvalidQueryException(
                    session.getMetadata().getNodes().values().stream().findAny().orElse(null), message);
        }
        return failure instanceof DatelineException other ? new RoutingException(other) : failure;
    }
}
