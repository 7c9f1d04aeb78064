package io.dateline.spring.internal.mapping;

import io.dateline.CorruptDataException;
import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.internal.model.RedactedException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Restates what converters, constructors and expressions throw, since their messages quote the values they were given. */
public final class ConversionErrors {
    private ConversionErrors() {}

    /** Converts a value that the application gave for {@code purpose}. */
    public static <R extends @Nullable Object> R converting(String purpose, Supplier<R> conversion) {
        try {
            return conversion.get();
        } catch (DatelineException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new InvalidRequestException(
                    "The value given for %s cannot be converted (%s). Check its type and its converter."
                            .formatted(purpose, e.getClass().getSimpleName()),
                    new RedactedException(e));
        }
    }

    /** The error for a stored value, at {@code location}, that cannot become a {@code type}. */
    static RuntimeException unreadable(String location, Class<?> type, RuntimeException error) {
        return error instanceof DatelineException
                ? error
                : new CorruptDataException(
                        "%s cannot be read as a %s (%s). Correct the row, or make the class accept it."
                                .formatted(
                                        location,
                                        type.getSimpleName(),
                                        error.getClass().getSimpleName()),
                        new RedactedException(error));
    }
}
