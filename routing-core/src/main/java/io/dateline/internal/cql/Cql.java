package io.dateline.internal.cql;

import com.datastax.oss.driver.api.core.cql.BatchType;
import io.dateline.Order;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A parsed statement. The parser takes some that a store would refuse, so a store must check it too. */
public sealed interface Cql {
    /** A statement on one table. */
    sealed interface Single extends Cql {
        TableName table();

        List<Relation> where();
    }

    /**
     * A SELECT.
     *
     * @param json the keyword, if it is there
     * @param selectors empty for {@code *}
     * @param selection all the selectors, or the star
     */
    record Select(
            @Nullable Span json,
            boolean distinct,
            List<Selector> selectors,
            Span selection,
            TableName table,
            List<Relation> where,
            List<Expression> groupBy,
            List<Order> orderBy,
            @Nullable Nearest nearest,
            @Nullable Expression perPartitionLimit,
            @Nullable Expression limit,
            boolean allowFiltering)
            implements Single {}

    /**
     * An INSERT, UPDATE or DELETE.
     *
     * @param assignments an INSERT's columns, those after SET, or those that a DELETE names
     * @param json the document of an INSERT JSON
     */
    record Modification(
            Verb verb,
            TableName table,
            List<Assignment> assignments,
            @Nullable Json json,
            List<Relation> where,
            Using using,
            @Nullable Precondition precondition)
            implements Single {}

    record Batch(BatchType type, Using using, List<Child> children) implements Cql {}

    /** The text of one statement of a batch, and the indexes that its markers have in the batch, the last excluded. */
    record Child(Span span, int fromMarker, int toMarker) {}

    enum Verb {
        INSERT,
        UPDATE,
        DELETE
    }

    record TableName(@Nullable String keyspace, String name, Span span) {}

    /** {@code ORDER BY column ANN OF vector}. */
    record Nearest(String column, Expression vector) {}

    record Selector(Expression expression, @Nullable String alias) {}

    /** After IN, the right side is a marker or items in parentheses. */
    record Relation(Expression left, Comparison comparison, Expression right) {}

    enum Comparison {
        EQ("="),
        NE("!="),
        LT("<"),
        LE("<="),
        GT(">"),
        GE(">="),
        IN("in"),
        CONTAINS_KEY("contains key"),
        CONTAINS("contains"),
        LIKE("like"),
        IS_NOT("is not");

        private final String cql;

        Comparison(String cql) {
            this.cql = cql;
        }

        public String cql() {
            return cql;
        }
    }

    /** The target is a column, one of its elements or one of its fields. Only DELETE has no value. */
    record Assignment(
            Expression target,
            Operation operation,
            @Nullable Expression value) {}

    enum Operation {
        SET,
        ADD,
        PREPEND,
        SUBTRACT,
        DELETE
    }

    record Json(Expression document, boolean defaultUnset) {}

    record Using(@Nullable Expression ttl, @Nullable Expression timestamp) {}

    /** What follows IF. With no relations it is EXISTS, or NOT EXISTS in an INSERT. */
    record Precondition(List<Relation> relations) {}
}
