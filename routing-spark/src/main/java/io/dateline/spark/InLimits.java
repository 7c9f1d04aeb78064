package io.dateline.spark;

import io.dateline.ConfigurationException;
import io.dateline.Store;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One store's limits on IN, as a job's settings state them. */
record InLimits(int partitions, int product) {
    static final String PARTITIONS = "max-in-partitions";
    static final String PRODUCT = "max-in-product";

    /** Takes what comes before the two keys in the settings, and the value of each if it is set. */
    static InLimits of(String prefix, Function<String, @Nullable String> values) {
        return new InLimits(
                number(prefix + PARTITIONS, values.apply(PARTITIONS)), number(prefix + PRODUCT, values.apply(PRODUCT)));
    }

    Store applyTo(Store store) {
        return store.withMaxInPartitions(partitions).withMaxInProduct(product);
    }

    private static int number(String setting, @Nullable String typed) {
        if (typed == null) {
            return Store.MAX_IN;
        } else if (!typed.strip().matches("[1-9]\\d{0,8}")) {
            throw new ConfigurationException(setting
                    + " must be a whole number of at least 1. Leave it out for a store that has no such limit.");
        }
        return Integer.parseInt(typed.strip());
    }
}
