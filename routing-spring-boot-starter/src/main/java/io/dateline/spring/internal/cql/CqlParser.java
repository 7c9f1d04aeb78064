package io.dateline.spring.internal.cql;

import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.spring.internal.cql.Cql.Comparison;
import io.dateline.spring.internal.cql.Cql.Relation;
import io.dateline.spring.internal.cql.Cql.Term;
import io.dateline.spring.internal.cql.Tokens.Kind;
import io.dateline.spring.internal.cql.Tokens.Token;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Recursive descent over the grammar in docs/repositories.md. */
final class CqlParser {
    private static final Map<String, Comparison> COMPARISONS = Map.of(
            "=", Comparison.EQ,
            "!=", Comparison.NE,
            "<", Comparison.LT,
            "<=", Comparison.LE,
            ">", Comparison.GT,
            ">=", Comparison.GE,
            "like", Comparison.LIKE);
    private static final Map<String, Field.Function> AGGREGATES = Map.of(
            "count", Field.Function.COUNT,
            "sum", Field.Function.SUM,
            "avg", Field.Function.AVG,
            "min", Field.Function.MIN,
            "max", Field.Function.MAX);
    private static final Set<String> CONSTANT_WORDS = Set.of("true", "false", "null", "nan", "infinity");
    private static final Set<String> RESERVED =
            Set.of("select", "from", "where", "and", "or", "in", "set", "using", "order", "by", "limit", "allow", "if");

    private final Tokens tokens;
    private int bareMarkers;

    CqlParser(String text) {
        tokens = new Tokens(text);
    }

    Cql statement() {
        Cql statement;
        if (tokens.accept("select")) {
            statement = select();
        } else if (tokens.accept("delete")) {
            statement = delete();
        } else if (tokens.accept("update")) {
            statement = update();
        } else if (tokens.peek().kind() == Kind.WORD) {
            throw refused(upperCase(tokens.peek()), "Use SELECT, UPDATE or DELETE, or save() and deleteAll().");
        } else {
            throw tokens.unexpected("SELECT, UPDATE or DELETE");
        }
        if (tokens.peek().is("if")) {
            throw refused("A lightweight transaction (IF)", "Two stores could decide it differently.");
        }
        tokens.accept(";");
        if (tokens.peek().kind() != Kind.END) {
            throw tokens.unexpected("the end");
        }
        return statement;
    }

    private Cql select() {
        if (isModifier("json")) {
            throw refused("SELECT JSON", "Select the columns.");
        }
        boolean distinct = isModifier("distinct") && tokens.accept("distinct");
        List<Field> fields = tokens.accept("*") ? List.of() : separated(",", this::selector);
        tokens.expect("from");
        return new Cql.Select(
                distinct,
                fields,
                table(),
                tokens.accept("where") ? relations() : List.of(),
                tokens.accept("group", "by") ? separated(",", this::column) : List.of(),
                tokens.accept("order", "by") ? separated(",", this::order) : List.of(),
                tokens.accept("per", "partition", "limit") ? term() : null,
                tokens.accept("limit") ? term() : null,
                tokens.accept("allow", "filtering"));
    }

    /** JSON and DISTINCT are also good column names. */
    private boolean isModifier(String word) {
        return tokens.peek().is(word) && Stream.of(",", "from", "as").noneMatch(tokens.peek(1)::is);
    }

    private Cql delete() {
        List<String> columns = tokens.peek().is("from") ? List.of() : separated(",", this::column);
        tokens.expect("from");
        Cql.TableName table = table();
        refuseTimestamp("using");
        tokens.expect("where");
        return new Cql.Delete(columns, table, relations());
    }

    private Cql update() {
        Cql.TableName table = table();
        refuseTimestamp("using");
        Term ttl = tokens.accept("using", "ttl") ? term() : null;
        refuseTimestamp("and");
        tokens.expect("set");
        Map<String, Term> assignments = new LinkedHashMap<>();
        do {
            String column = column();
            if (assignments.put(column, assigned(column)) != null) {
                throw new InvalidRequestException("The query sets " + column + " twice.");
            }
        } while (tokens.accept(","));
        tokens.expect("where");
        return new Cql.Update(table, ttl, assignments, relations());
    }

    private Term assigned(String column) {
        boolean plain =
                tokens.accept("=") && !(isName(tokens.peek()) && !tokens.peek(1).is("("));
        Term term = plain ? term() : null;
        if (term == null || tokens.peek().is("+") || tokens.peek().is("-")) {
            throw refused(
                    "An assignment to " + column + " other than '= value'",
                    "One that depends on the old value cannot be repeated safely. Assign the whole value.");
        }
        return term;
    }

    private void refuseTimestamp(String after) {
        if (tokens.accept(after, "timestamp")) {
            throw refused("USING TIMESTAMP", "Dateline stamps each write itself, the same in both stores.");
        }
    }

    private Field selector() {
        if (tokens.peek(3).is("(")) {
            tokens.accept("system", ".");
        }
        Field.Function function = tokens.peek(1).is("(") ? AGGREGATES.get(lowerCase(tokens.peek())) : null;
        Field field;
        if (function == null) {
            field = Field.column(column());
        } else {
            String name = lowerCase(tokens.take());
            tokens.expect("(");
            if (function == Field.Function.COUNT
                    && (tokens.peek().is("*") || tokens.peek().text().equals("1"))) {
                tokens.take();
                field = Field.count();
            } else {
                String column = column();
                // Cassandra's own name for the result, which callers that read rows or maps rely on.
                field = new Field.Aggregate(function, column, "system." + name + "(" + column + ")");
            }
            tokens.expect(")");
        }
        return tokens.accept("as") ? field.as(name()) : field;
    }

    private Order order() {
        String column = column();
        if (tokens.peek().is("ann")) {
            throw refused("A vector search (ANN OF)", "The target's tables have no indexes.");
        }
        if (tokens.accept("desc")) {
            return Order.desc(column);
        }
        tokens.accept("asc");
        return Order.asc(column);
    }

    private List<Relation> relations() {
        List<Relation> relations = separated("and", this::relation);
        if (tokens.peek().is("or")) {
            throw refused("OR", "Use IN, or two methods.");
        }
        return relations;
    }

    private Relation relation() {
        if (tokens.peek().is("(")) {
            throw refused("A relation in parentheses or on several columns", "Compare each column, or page by cursor.");
        }
        String column = column();
        if (tokens.accept("in")) {
            if (!tokens.accept("(")) {
                return new Relation(column, Comparison.IN, List.of(term()));
            }
            List<Term> terms = tokens.peek().is(")") ? List.of() : separated(",", this::term);
            tokens.expect(")");
            return new Relation(column, Comparison.IN, terms);
        }
        Comparison comparison;
        if (tokens.accept("contains")) {
            comparison = tokens.accept("key") ? Comparison.CONTAINS_KEY : Comparison.CONTAINS;
        } else {
            comparison = COMPARISONS.get(lowerCase(tokens.peek()));
            if (comparison == null) {
                throw tokens.unexpected("=, !=, <, <=, >, >=, IN, CONTAINS or LIKE");
            }
            tokens.take();
        }
        return new Relation(column, comparison, List.of(term()));
    }

    private Term term() {
        refuseCall();
        Token token = tokens.peek();
        if (opens(token)) {
            return new Cql.Literal(bracketed());
        }
        String text = token.text();
        Term term = switch (token.kind()) {
            case POSITIONAL ->
                new Cql.Positional(text.length() == 1 ? bareMarkers++ : Integer.parseInt(text.substring(1)));
            case NAMED -> new Cql.Named(text.substring(1));
            case EXPRESSION -> new Cql.Expression(text.substring(1));
            case CONSTANT, STRING -> new Cql.Literal(singleQuoted(token));
            default -> {
                if (!CONSTANT_WORDS.contains(lowerCase(token))) {
                    throw tokens.unexpected("a parameter or a constant");
                }
                yield new Cql.Literal(text);
            }
        };
        tokens.take();
        return term;
    }

    /** A collection, tuple or UDT of constants, for the driver's codec to parse. */
    private String bracketed() {
        StringBuilder text = new StringBuilder();
        int depth = 0;
        do {
            Token token = tokens.peek();
            boolean constantAfterColon = token.kind() == Kind.NAMED
                    && CONSTANT_WORDS.contains(lowerCase(token).substring(1));
            if (token.kind() == Kind.END) {
                throw tokens.unexpected("a closing bracket");
            } else if (EnumSet.of(Kind.POSITIONAL, Kind.NAMED, Kind.EXPRESSION).contains(token.kind())
                    && !constantAfterColon) {
                throw refused(
                        "A parameter inside a collection, tuple or UDT", "Pass the whole value as one parameter.");
            } else if (opens(token)) {
                depth++;
            } else if (token.is(")") || token.is("]") || token.is("}")) {
                depth--;
            }
            text.append(singleQuoted(tokens.take()));
        } while (depth > 0);
        return text.toString();
    }

    private Cql.TableName table() {
        String first = name();
        return tokens.accept(".") ? new Cql.TableName(first, name()) : new Cql.TableName(null, first);
    }

    private String column() {
        refuseCall();
        String column = name();
        if (tokens.peek().is("[") || tokens.peek().is(".")) {
            throw refused("An element or field of " + column, "Use the whole column.");
        }
        return column;
    }

    private void refuseCall() {
        if (tokens.peek().kind() == Kind.WORD && tokens.peek(1).is("(")) {
            throw refused(
                    "The function " + tokens.peek().text() + "()",
                    "Only count, sum, avg, min and max of a column can be. Compute other values in Java.");
        }
    }

    private String name() {
        if (!isName(tokens.peek())) {
            throw tokens.unexpected("a name");
        }
        Token token = tokens.take();
        String text = token.text();
        return token.kind() == Kind.WORD
                ? lowerCase(token)
                : text.substring(1, text.length() - 1).replace("\"\"", "\"");
    }

    private <T> List<T> separated(String separator, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (tokens.accept(separator));
        return List.copyOf(items);
    }

    private static boolean isName(Token token) {
        String word = lowerCase(token);
        return token.kind() == Kind.QUOTED_NAME
                || (token.kind() == Kind.WORD && !RESERVED.contains(word) && !CONSTANT_WORDS.contains(word));
    }

    private static boolean opens(Token token) {
        return token.is("(") || token.is("[") || token.is("{");
    }

    private static String singleQuoted(Token token) {
        String text = token.text();
        return text.startsWith("$$")
                ? "'" + text.substring(2, text.length() - 2).replace("'", "''") + "'"
                : text;
    }

    private static String lowerCase(Token token) {
        return token.text().toLowerCase(Locale.ROOT);
    }

    private static String upperCase(Token token) {
        return token.text().toUpperCase(Locale.ROOT);
    }

    private static InvalidRequestException refused(String construct, String advice) {
        return new InvalidRequestException(construct + " cannot be routed. " + advice);
    }
}
