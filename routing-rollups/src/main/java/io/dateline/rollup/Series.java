package io.dateline.rollup;

import io.dateline.InvalidRequestException;
import java.util.HashMap;
import java.util.Map;

/**
 * The events of one name that have some dimensions. Texts match exactly: no case, space or accent is folded.
 *
 * @param account whose events these are, and so whose route their counts take; empty for nobody's. Accounts are counted
 *     apart, and the empty one is not their sum
 */
public record Series(String account, String event, Map<String, String> dimensions) {

    public Series {
        if (event == null || event.isBlank() || account == null) {
            throw new InvalidRequestException("A series needs the name of an event, and an account or \"\" for none.");
        }
        dimensions.forEach((name, value) -> {
            if (name == null || value == null) {
                throw new InvalidRequestException(
                        "The dimension %s of %s is null. Leave it out, or give it a value such as \"unknown\"."
                                .formatted(name, event));
            }
        });
        dimensions = Map.copyOf(dimensions);
    }

    public static Series of(String event) {
        return of(event, Map.of());
    }

    public static Series of(String event, Map<String, String> dimensions) {
        return new Series("", event, dimensions);
    }

    /** Adds a dimension, or replaces its value. */
    public Series with(String dimension, String value) {
        Map<String, String> more = new HashMap<>(dimensions);
        more.put(dimension, value);
        return new Series(account, event, more);
    }

    public Series forAccount(String account) {
        return new Series(account, event, dimensions);
    }
}
