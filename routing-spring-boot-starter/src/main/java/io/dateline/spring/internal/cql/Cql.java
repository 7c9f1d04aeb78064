package io.dateline.spring.internal.cql;

import io.dateline.Field;
import io.dateline.Order;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement that can be routed. Names are exact: unquoted ones have been folded to lower case. */
public sealed interface Cql {

    TableName table();

    List<Relation> where();

    /** Parses one statement, or throws {@link InvalidRequestException} naming what is malformed or cannot be routed. */
    static Cql parse(String text) {
        return new CqlParser(text).statement();
    }

    /** No fields means {@code *}. */
    record Select(
            boolean distinct,
            List<Field> fields,
            TableName table,
            List<Relation> where,
            List<String> groupBy,
            List<Order> orderBy,
            @Nullable Term perPartitionLimit,
            @Nullable Term limit,
            boolean allowFiltering)
            implements Cql {}

    /** No columns means whole rows. */
    record Delete(List<String> columns, TableName table, List<Relation> where) implements Cql {}

    record Update(TableName table, @Nullable Term ttl, Map<String, Term> assignments, List<Relation> where)
            implements Cql {}

    record TableName(@Nullable String keyspace, String name) {}

    /** A test with one term, or any number after IN. */
    record Relation(String column, Comparison comparison, List<Term> terms) {}

    enum Comparison {
        EQ,
        NE,
        LT,
        LE,
        GT,
        GE,
        IN,
        CONTAINS,
        CONTAINS_KEY,
        LIKE
    }

    sealed interface Term {}

    /** A constant, as it was written. Its meaning depends on the column's type. */
    record Literal(String text) implements Term {}

    /** {@code ?0}, or the nth bare {@code ?}. */
    record Positional(int index) implements Term {}

    /** {@code :name}. */
    record Named(String name) implements Term {}

    /** {@code :#{...}} or {@code ?${...}}, without its first character. */
    record Expression(String text) implements Term {}
}
