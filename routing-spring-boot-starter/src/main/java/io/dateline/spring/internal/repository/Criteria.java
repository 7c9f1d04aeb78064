package io.dateline.spring.internal.repository;

import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The conditions of a declared method, waiting for its arguments. */
final class Criteria {
    private final List<Function<Object[], @Nullable Condition>> parts = new ArrayList<>();
    private final Set<String> fixed = new HashSet<>();

    /** Adds a condition that restricts the column to listed values. */
    void fix(String column, Function<Object[], @Nullable Condition> part) {
        fixed.add(column);
        add(part);
    }

    /** @param part gives null where the arguments call for no condition */
    void add(Function<Object[], @Nullable Condition> part) {
        parts.add(part);
    }

    Condition[] bind(Object[] arguments) {
        List<Condition> conditions = new ArrayList<>(parts.size());
        for (Function<Object[], @Nullable Condition> part : parts) {
            Condition condition = part.apply(arguments);
            if (condition != null) {
                conditions.add(condition);
            }
        }
        return conditions.toArray(Condition[]::new);
    }

    boolean isEmpty() {
        return parts.isEmpty();
    }

    Set<String> fixedColumns() {
        return fixed;
    }

    /** Throws for a method that would scan the table. */
    static void requirePartitionKey(Schema schema, Set<String> fixed) {
        List<String> missing = schema.partitionKey().stream()
                .map(Schema.Column::name)
                .filter(column -> !fixed.contains(column))
                .toList();
        if (!missing.isEmpty()) {
            throw new InvalidRequestException(
                    "It does not fix %s by equality or IN, and has no @AllowFiltering.".formatted(missing));
        }
    }
}
