package io.dateline.internal.cql;

import com.datastax.oss.driver.api.core.cql.BatchType;
import io.dateline.Order;
import io.dateline.internal.cql.Cql.Assignment;
import io.dateline.internal.cql.Cql.Comparison;
import io.dateline.internal.cql.Cql.Operation;
import io.dateline.internal.cql.Cql.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Parses SELECT, INSERT, UPDATE, DELETE and BATCH by recursive descent. */
final class CqlParser {
    private static final Cql.Using NO_OPTIONS = new Cql.Using(null, null);

    private final TokenStream tokens;
    private final ExpressionParser expressions;

    CqlParser(String text) {
        tokens = new TokenStream(text);
        expressions = new ExpressionParser(tokens);
    }

    Cql statement() {
        Cql statement = tokens.accept("select") ? select() : tokens.accept("begin") ? batch() : modification();
        while (tokens.peek().is(";")) {
            tokens.take();
        }
        if (tokens.peek().kind() != Token.Kind.END) {
            throw tokens.unexpected("the end");
        }
        return statement;
    }

    private Cql select() {
        Span json = isModifier("json") ? tokens.take().span() : null;
        boolean distinct = isModifier("distinct") && tokens.accept("distinct");
        int start = tokens.position();
        List<Cql.Selector> selectors = tokens.accept("*") ? List.of() : tokens.separated(",", this::selector);
        Span selection = tokens.since(start);
        tokens.expect("from");
        Cql.TableName table = table();
        List<Relation> where = tokens.accept("where") ? relations() : List.of();
        List<Expression> groups =
                tokens.accept("group", "by") ? tokens.separated(",", expressions::expression) : List.of();
        boolean ordered = tokens.accept("order", "by");
        Cql.Nearest nearest = ordered && tokens.peek(1).is("ann") ? nearest() : null;
        return new Cql.Select(
                json,
                distinct,
                selectors,
                selection,
                table,
                where,
                groups,
                ordered && nearest == null ? tokens.separated(",", this::order) : List.of(),
                nearest,
                tokens.accept("per", "partition", "limit") ? expressions.unary() : null,
                tokens.accept("limit") ? expressions.unary() : null,
                tokens.accept("allow", "filtering"));
    }

    /** JSON and DISTINCT are also good column names. */
    private boolean isModifier(String word) {
        return tokens.peek().is(word) && Stream.of(",", "from", "as", ".").noneMatch(tokens.peek(1)::is);
    }

    private Cql.Selector selector() {
        return new Cql.Selector(expressions.expression(), tokens.accept("as") ? tokens.name() : null);
    }

    private Order order() {
        String column = tokens.name();
        if (tokens.accept("desc")) {
            return Order.desc(column);
        }
        tokens.accept("asc");
        return Order.asc(column);
    }

    private Cql.Nearest nearest() {
        String column = tokens.name();
        tokens.expect("ann", "of");
        Cql.Nearest nearest = new Cql.Nearest(column, expressions.expression());
        tokens.accept("asc");
        return nearest;
    }

    private Cql batch() {
        BatchType type = tokens.accept("unlogged")
                ? BatchType.UNLOGGED
                : tokens.accept("counter") ? BatchType.COUNTER : BatchType.LOGGED;
        tokens.expect("batch");
        Cql.Using using = using();
        List<Cql.Child> children = new ArrayList<>();
        while (!tokens.accept("apply", "batch")) {
            int start = tokens.position();
            int markers = expressions.markers();
            modification();
            children.add(new Cql.Child(tokens.since(start), markers, expressions.markers()));
            tokens.accept(";");
        }
        return new Cql.Batch(type, using, children);
    }

    private Cql modification() {
        if (tokens.accept("insert", "into")) {
            return insert();
        } else if (tokens.accept("update")) {
            Cql.TableName table = table();
            Cql.Using using = using();
            tokens.expect("set");
            return changing(Cql.Verb.UPDATE, table, using, tokens.separated(",", this::assignment));
        } else if (!tokens.accept("delete")) {
            throw tokens.unexpected("SELECT, INSERT, UPDATE, DELETE or BEGIN BATCH");
        }
        List<Assignment> targets = tokens.peek().is("from")
                ? List.of()
                : tokens.separated(",", () -> new Assignment(expressions.unary(), Operation.DELETE, null));
        tokens.expect("from");
        return changing(Cql.Verb.DELETE, table(), using(), targets);
    }

    private Cql insert() {
        Cql.TableName table = table();
        List<Assignment> assignments = new ArrayList<>();
        Cql.Json json = null;
        if (tokens.accept("json")) {
            Expression document = expressions.unary();
            json = new Cql.Json(document, !tokens.accept("default", "null") && tokens.accept("default", "unset"));
        } else {
            tokens.expect("(");
            List<Expression> columns = tokens.separated(",", expressions::unary);
            tokens.expect(")", "values", "(");
            for (Expression column : columns) {
                if (!assignments.isEmpty()) {
                    tokens.expect(",");
                }
                assignments.add(new Assignment(column, Operation.SET, expressions.expression()));
            }
            tokens.expect(")");
        }
        Cql.Precondition precondition = tokens.accept("if", "not", "exists") ? new Cql.Precondition(List.of()) : null;
        return new Cql.Modification(Cql.Verb.INSERT, table, assignments, json, List.of(), using(), precondition);
    }

    private Cql changing(Cql.Verb verb, Cql.TableName table, Cql.Using using, List<Assignment> assignments) {
        tokens.expect("where");
        List<Relation> where = relations();
        Cql.Precondition precondition = null;
        if (tokens.accept("if")) {
            // A column may be named exists.
            boolean exists = tokens.peek().is("exists") && !beginsComparison(1) && tokens.accept("exists");
            precondition = new Cql.Precondition(exists ? List.of() : relations());
        }
        return new Cql.Modification(verb, table, assignments, null, where, using, precondition);
    }

    private boolean beginsComparison(int ahead) {
        Token token = tokens.peek(ahead);
        return token.is("in") || token.is("contains") || (token.kind() == Token.Kind.SYMBOL && !token.is(";"));
    }

    private Assignment assignment() {
        Expression target = expressions.unary();
        if (tokens.accept("+=")) {
            return new Assignment(target, Operation.ADD, expressions.expression());
        } else if (tokens.accept("-=")) {
            return new Assignment(target, Operation.SUBTRACT, expressions.expression());
        }
        tokens.expect("=");
        Expression value = expressions.expression();
        if (value instanceof Expression.Call call && call.parts().size() == 2) {
            Expression left = call.parts().get(0);
            Expression right = call.parts().get(1);
            if (call.name().equals("+") && isSameColumn(target, right)) {
                return new Assignment(target, Operation.PREPEND, left);
            } else if (call.name().matches("[+-]") && isSameColumn(target, left)) {
                return new Assignment(target, call.name().equals("+") ? Operation.ADD : Operation.SUBTRACT, right);
            }
        }
        // In "n = n -1" the sign belongs to the number.
        return isSameColumn(target, value) && tokens.peek().kind() == Token.Kind.INTEGER
                ? new Assignment(target, Operation.ADD, expressions.unary())
                : new Assignment(target, Operation.SET, value);
    }

    private static boolean isSameColumn(Expression one, Expression other) {
        return one instanceof Expression.Column a
                && other instanceof Expression.Column b
                && a.name().equals(b.name());
    }

    private Cql.Using using() {
        Cql.Using using = NO_OPTIONS;
        for (boolean more = tokens.accept("using"); more; more = tokens.accept("and")) {
            if (tokens.accept("ttl")) {
                using = new Cql.Using(expressions.unary(), using.timestamp());
            } else {
                tokens.expect("timestamp");
                using = new Cql.Using(using.ttl(), expressions.unary());
            }
        }
        return using;
    }

    private List<Relation> relations() {
        return tokens.separated("and", this::relation);
    }

    private Relation relation() {
        Expression left = expressions.unary();
        for (Comparison comparison : Comparison.values()) {
            if (tokens.accept(comparison.cql().split(" "))) {
                return new Relation(left, comparison, expressions.expression());
            }
        }
        throw tokens.unexpected("=, !=, <, <=, >, >=, IN, CONTAINS or LIKE");
    }

    private Cql.TableName table() {
        int start = tokens.position();
        String first = tokens.name();
        return tokens.accept(".")
                ? new Cql.TableName(first, tokens.name(), tokens.since(start))
                : new Cql.TableName(null, first, tokens.since(start));
    }
}
