package io.dateline.spring.internal.repository;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dateline.InvalidRequestException;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.RepositoryQuery;

/**
 * A method that Dateline's own implementation serves, but for the calls that it must leave to Spring Data.
 *
 * @param springs null if Spring Data could not run the method
 */
record RoutedQuery(DeclaredMethod own, @Nullable RepositoryQuery springs, MethodOutline outline)
        implements RepositoryQuery {

    /** Returns a future if the method does. */
    @Override
    public @Nullable Object execute(Object[] arguments) {
        try {
            CallOptions options = own.signature.options(arguments);
            if (springs != null && needsSession(arguments, options)) {
                Object result = springs.execute(arguments);
                // Spring Data has no answer for a write in a @Query, where this method has always given true.
                result = result == null && own instanceof WriteMethod && !own.signature.isVoid() ? true : result;
                return own.signature.isAsync() ? completedFuture(own.signature.declared(result)) : result;
            }
            if (options.beyondOwn() != null) {
                throw new InvalidRequestException(
                        "%s cannot take %s from its options, since Spring Data could not run it. Remove the option."
                                .formatted(getQueryMethod().getName(), options.beyondOwn()));
            }
            return own.run(arguments, options);
        } catch (RuntimeException e) {
            throw Failures.translate(e);
        }
    }

    @Override
    public QueryMethod getQueryMethod() {
        return own.getQueryMethod();
    }

    /**  Spring Data would drop the TTL of a write's options, and cannot filter a delete. */
    private boolean needsSession(Object[] arguments, CallOptions options) {
        if (options.beyondOwn() != null) {
            return true;
        }
        if (own instanceof WriteMethod) {
            return options.timeout() != null
                    && options.ttl() == null
                    && outline.filtered().isEmpty();
        }
        // A store counts its own rows, where the client would have to read them.
        return EntityTable.isByVector(own.signature.sort(arguments))
                || (own instanceof ReadMethod read
                        && read.isCount()
                        && outline.filtered().isEmpty()
                        && !own.signature.isAsync()
                        && own.table.isAllInLegacy());
    }
}
