package io.dateline.internal.session;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import io.dateline.ConfigurationException;
import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.StoreException;
import io.dateline.internal.bind.UnroutableException;
import io.dateline.internal.concurrent.Futures;
import java.util.concurrent.TimeoutException;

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
                    session.getMetadata().getNodes().values().iterator().next(), message);
        }
        return failure instanceof DatelineException other ? new RoutingException(other) : failure;
    }
}
