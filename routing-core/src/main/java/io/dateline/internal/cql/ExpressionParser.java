package io.dateline.internal.cql;

import io.dateline.InvalidRequestException;
import io.dateline.internal.cql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Parses terms and selectors by one grammar, and numbers their markers. */
final class ExpressionParser {
    static final int DEEPEST_NESTING = 64;

    private static final Set<String> TYPES = Set.of(
            "ascii",
            "bigint",
            "blob",
            "boolean",
            "counter",
            "date",
            "decimal",
            "double",
            "duration",
            "float",
            "inet",
            "int",
            "smallint",
            "text",
            "time",
            "timestamp",
            "timeuuid",
            "tinyint",
            "uuid",
            "varchar",
            "varint");

    private final TokenStream tokens;
    private int markers;
    private int depth;

    ExpressionParser(TokenStream tokens) {
        this.tokens = tokens;
    }

    /** How many there have been so far. */
    int markers() {
        return markers;
    }

    Expression expression() {
        return chain(Set.of("+", "-"), () -> chain(Set.of("*", "/", "%"), this::unary));
    }

    /** An expression that has no operator outside brackets. */
    Expression unary() {
        int outer = depth;
        descend();
        int start = tokens.position();
        Expression parsed;
        if (tokens.accept("-")) {
            Expression value = unary();
            parsed = value instanceof Expression.Constant special
                            && special.text().matches("NaN|Infinity")
                    ? new Expression.Constant(Kind.FLOAT, "-" + special.text(), tokens.since(start))
                    : call("-", List.of(value), start);
        } else {
            parsed = withAccessors(primary(), start);
        }
        depth = outer;
        return parsed;
    }

    /** Each operator of a chain makes the tree one level deeper. */
    private Expression chain(Set<String> operators, Supplier<Expression> operand) {
        int outer = depth;
        int start = tokens.position();
        Expression left = operand.get();
        while (tokens.peek().kind() == Kind.SYMBOL
                && operators.contains(tokens.peek().text())) {
            descend();
            String operator = tokens.take().text();
            left = call(operator, List.of(left, operand.get()), start);
        }
        depth = outer;
        return left;
    }

    private Expression withAccessors(Expression primary, int start) {
        Expression whole = primary;
        while (tokens.peek().is(".") || tokens.peek().is("[")) {
            descend();
            whole = tokens.take().is(".")
                    ? new Expression.FieldOf(whole, tokens.name(), tokens.since(start))
                    : element(whole, start);
        }
        return whole;
    }

    private Expression element(Expression collection, int start) {
        List<Expression> parts = new ArrayList<>(List.of(collection));
        if (!tokens.peek().is("..")) {
            parts.add(expression());
        }
        boolean slice = tokens.accept("..");
        if (slice && !tokens.peek().is("]")) {
            parts.add(expression());
        }
        tokens.expect("]");
        return slice ? call("..", parts, start) : new Expression.Element(collection, parts.get(1), tokens.since(start));
    }

    private Expression primary() {
        Token token = tokens.peek();
        int start = tokens.position();
        if (token.kind().isConstant()) {
            return new Expression.Constant(
                    token.kind(), token.text(), tokens.take().span());
        } else if (tokens.accept("null")) {
            return new Expression.Null(token.span());
        } else if (tokens.accept("?")) {
            return new Expression.Marker(markers++, token.span());
        } else if (tokens.accept(":")) {
            tokens.name();
            return new Expression.Marker(markers++, tokens.since(start));
        } else if (isHint()) {
            tokens.take();
            String type = type();
            return new Expression.Hint(type, unary(), tokens.since(start));
        } else if (tokens.accept("(")) {
            return new Expression.Items('(', items(")"), tokens.since(start));
        } else if (tokens.accept("[")) {
            return new Expression.Items('[', items("]"), tokens.since(start));
        } else if (tokens.accept("{")) {
            return inBraces(start);
        } else if (!TokenStream.isName(token)) {
            throw tokens.unexpected("a value or a column");
        }
        return named(start);
    }

    private Expression named(int start) {
        String keyspace = null;
        if (tokens.peek(1).is(".") && tokens.peek(3).is("(")) {
            keyspace = tokens.name();
            tokens.take();
        }
        String name = tokens.name();
        if (!tokens.accept("(")) {
            return new Expression.Column(name, tokens.since(start));
        }
        List<Expression> arguments;
        if (name.equals("cast") && keyspace == null) {
            arguments = List.of(expression());
            tokens.expect("as");
            type();
        } else {
            arguments = name.equals("count") && tokens.accept("*", ")") ? List.of() : items(")");
        }
        return new Expression.Call("system".equals(keyspace) ? null : keyspace, name, arguments, tokens.since(start));
    }

    private Expression inBraces(int start) {
        List<Expression> parts = new ArrayList<>();
        if (tokens.accept("}")) {
            return new Expression.Items('{', parts, tokens.since(start));
        }
        parts.add(expression());
        if (!tokens.accept(":")) {
            while (tokens.accept(",")) {
                parts.add(expression());
            }
            tokens.expect("}");
            return new Expression.Items('{', parts, tokens.since(start));
        }
        parts.add(expression());
        while (tokens.accept(",")) {
            parts.add(expression());
            tokens.expect(":");
            parts.add(expression());
        }
        tokens.expect("}");
        return new Expression.Entries(parts, tokens.since(start));
    }

    private List<Expression> items(String close) {
        List<Expression> items = tokens.peek().is(close) ? List.of() : tokens.separated(",", this::expression);
        tokens.expect(close);
        return items;
    }

    /** A column may be named like a type, so a hint is known by the value that follows it. */
    private boolean isHint() {
        Token type = tokens.peek(1);
        if (!tokens.peek().is("(") || (type.kind() != Kind.WORD && type.kind() != Kind.QUOTED_NAME)) {
            return false;
        } else if (tokens.peek(2).is("<")) {
            return true;
        }
        int close = tokens.peek(2).is(".") ? 4 : 2;
        Token value = tokens.peek(close + 1);
        boolean beginsTerm = value.kind().isConstant()
                || value.is("null")
                || (TokenStream.isName(value) && tokens.peek(close + 2).is("("));
        return tokens.peek(close).is(")")
                && (value.is("{") || value.is("?") || value.is(":") || (beginsTerm && TYPES.contains(type.text())));
    }

    /** Moves past a type and the parenthesis that closes it, and gives its first word. */
    private String type() {
        String first = tokens.peek().text();
        while (!tokens.accept(")")) {
            Token token = tokens.peek();
            if (token.kind() == Kind.END || (token.kind() == Kind.SYMBOL && !"<>,.".contains(token.text()))) {
                throw tokens.unexpected("a type");
            }
            tokens.take();
        }
        return first;
    }

    private Expression call(String operator, List<Expression> operands, int start) {
        return new Expression.Call(null, operator, operands, tokens.since(start));
    }

    private void descend() {
        if (++depth > DEEPEST_NESTING) {
            throw new InvalidRequestException(
                    "The query is nested more than %d levels deep. Pass the value as a parameter."
                            .formatted(DEEPEST_NESTING));
        }
    }
}
