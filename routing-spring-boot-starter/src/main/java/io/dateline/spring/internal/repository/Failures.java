package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.CorruptDataException;
import io.dateline.InvalidRequestException;
import io.dateline.StoreException;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.DataRetrievalFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.cassandra.CassandraDriverTimeoutException;
import org.springframework.data.cassandra.core.cql.CassandraExceptionTranslator;

/** Turns Dateline's errors into those that a plain repository throws, wherever they surface. */
final class Failures {
    private static final CassandraExceptionTranslator TRANSLATOR = new CassandraExceptionTranslator();

    private Failures() {}

    static RuntimeException translate(RuntimeException error) {
        String message = String.valueOf(error.getMessage());
        if (error instanceof InvalidRequestException) {
            return new InvalidDataAccessApiUsageException(message, error);
        }
        if (error instanceof CorruptDataException) {
            return new DataRetrievalFailureException(message, error);
        }
        if (!(error instanceof StoreException || error instanceof DriverException)) {
            return error;
        }
        Throwable cause = error;
        while (cause != null && !(cause instanceof DriverException)) {
            cause = cause.getCause();
        }
        if (cause instanceof DriverTimeoutException timeout) {
            // Spring's translator would drop the message, which names store and table.
            return new CassandraDriverTimeoutException(message, timeout);
        }
        DataAccessException translated =
                cause instanceof DriverException driver ? TRANSLATOR.translate(message, null, driver) : null;
        return translated != null ? translated : new DataAccessResourceFailureException(message, error);
    }

    static <R extends @Nullable Object> R translating(Supplier<R> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw translate(e);
        }
    }

    /** Applies {@code finish} to the outcome. Cancelling the result cancels the source. */
    static <S, R> CompletableFuture<R> map(CompletableFuture<S> source, Function<S, R> finish) {
        CompletableFuture<R> result = new CompletableFuture<>();
        source.thenApply(finish).whenComplete((value, error) -> {
            Throwable cause = error instanceof CompletionException ? error.getCause() : error;
            if (cause == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(cause instanceof RuntimeException failure ? translate(failure) : cause);
            }
        });
        result.whenComplete((value, error) -> {
            if (result.isCancelled()) {
                source.cancel(true);
            }
        });
        return result;
    }

    /** Maps lazily, one row for each that is asked for. Closing the result closes the source. */
    static <R> Stream<R> map(Stream<Row> source, Function<Row, R> mapper) {
        Iterator<Row> rows = source.iterator();
        Spliterator<R> mapped = new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, Spliterator.ORDERED) {
            @Override
            public boolean tryAdvance(Consumer<? super R> action) {
                R next;
                try {
                    if (!rows.hasNext()) {
                        return false;
                    }
                    next = mapper.apply(rows.next());
                } catch (RuntimeException e) {
                    source.close();
                    throw translate(e);
                }
                action.accept(next);
                return true;
            }
        };
        return StreamSupport.stream(mapped, false).onClose(source::close);
    }
}
