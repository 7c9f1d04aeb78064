package io.dateline.internal.cql;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A term, a selector or one side of a relation. Names are exact: unquoted ones have been folded to lower case. */
public sealed interface Expression {
    Span span();

    /** The expressions directly inside this one. */
    default List<Expression> parts() {
        return List.of();
    }

    /** This expression and all that are inside it. */
    default Stream<Expression> all() {
        return Stream.concat(Stream.of(this), parts().stream().flatMap(Expression::all));
    }

    /** Its meaning depends on the type that receives it. */
    record Constant(Token.Kind kind, String text, Span span) implements Expression {}

    record Null(Span span) implements Expression {}

    /**
     * {@code ?} or {@code :name}.
     *
     * @param index its place among the statement's markers
     */
    record Marker(int index, Span span) implements Expression {}

    record Column(String name, Span span) implements Expression {}

    /**
     * A function, or an operator under its symbol. A cast has the name {@code cast}, a slice {@code ..}, and
     * {@code count(*)} has no parts.
     *
     * @param keyspace null unless one other than {@code system} is named
     */
    record Call(@Nullable String keyspace, String name, List<Expression> parts, Span span) implements Expression {}

    /** A list, set or tuple, by its opening bracket. Empty braces may also mean a map. */
    record Items(char bracket, List<Expression> parts, Span span) implements Expression {}

    /** A map or a UDT, whose parts are each key or field name followed by its value. */
    record Entries(List<Expression> parts, Span span) implements Expression {}

    /** A value with its type in parentheses before it. Only the type's first word is kept. */
    record Hint(String type, Expression value, Span span) implements Expression {
        @Override
        public List<Expression> parts() {
            return List.of(value);
        }
    }

    /** {@code collection[key]}. */
    record Element(Expression collection, Expression key, Span span) implements Expression {
        @Override
        public List<Expression> parts() {
            return List.of(collection, key);
        }
    }

    /** {@code udt.name}. */
    record FieldOf(Expression udt, String name, Span span) implements Expression {
        @Override
        public List<Expression> parts() {
            return List.of(udt);
        }
    }
}
