package io.dateline.testkit;

import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * The clauses of one CQL statement, as far as a store's rules need them. It never rejects anything: Cassandra is left to
 * judge the syntax.
 *
 * @param using the USING clause, which for a part of a batch may be the batch's
 */
record Cql(Tokens tokens, Tokens using) {
    /** A condition or an assignment. {@code left} is a column, a tuple of columns or a call of {@code token}. */
    record Relation(Tokens left, String operator, Tokens term) {
        static Relation of(Tokens tokens) {
            int operator = tokens.indexOf("=", "<", "<=", ">", ">=", "!=", "in", "contains");
            return new Relation(tokens.slice(0, operator), tokens.get(operator).name(), tokens.skip(operator + 1));
        }

        boolean isIn() {
            return operator.equals("in");
        }

        boolean isBound() {
            return operator.startsWith("<") || operator.startsWith(">");
        }

        boolean isOnTuple() {
            return left.startsWith("(");
        }

        /** The column, or the first of a tuple. */
        String column() {
            return left.get(isOnTuple() ? 1 : 0).name();
        }
    }

    static Cql parse(String text) {
        return of(Tokens.of(text));
    }

    private static Cql of(Tokens tokens) {
        return new Cql(tokens, tokens.after("using").before("set", "where", "insert", "update", "delete"));
    }

    /** A driver statement's CQL, with bind markers in place of its values. */
    static String textOf(Statement<?> statement) {
        if (statement instanceof BatchStatement batch) {
            StringJoiner text = new StringJoiner("; ", "BEGIN " + batch.getBatchType() + " BATCH ", "; APPLY BATCH");
            batch.forEach(child -> text.add(textOf(child)));
            return text.toString().replaceFirst("^BEGIN LOGGED", "BEGIN");
        }
        return statement instanceof BoundStatement bound
                ? bound.getPreparedStatement().getQuery()
                : ((SimpleStatement) statement).getQuery();
    }

    /** Whether the statement begins with one of the phrases. */
    boolean is(String... phrases) {
        return Stream.of(phrases).anyMatch(tokens::startsWith);
    }

    boolean isWrite() {
        return is("insert", "update", "delete");
    }

    boolean isDdl() {
        return is("create", "alter", "drop");
    }

    boolean isConditional() {
        return isWrite() && tokens.contains("if");
    }

    /** The columns or fields that a CREATE TABLE, a CREATE TYPE or an ALTER TABLE ADD declares, each from its name on. */
    List<Tokens> declarations() {
        if (!is("create table", "create type", "alter table")) {
            return List.of();
        }
        int afterName = tokens.list().indexOf(tableName().get(0)) + tableName().size();
        Tokens body = tokens.skip(afterName).before("with");
        if (is("alter")) {
            body = body.startsWith("add if") ? body.after("exists") : body.after("add");
        }
        // A comma between angle brackets separates the parts of a type.
        List<Tokens> declarations = new ArrayList<>();
        Tokens rest = body.startsWith("(") ? body.inside() : body;
        int angles = 0;
        int from = 0;
        for (int i = 0; i <= rest.size(); i++) {
            Tokens.Token token = rest.get(i);
            angles += token.is("<") ? 1 : token.is(">") ? -1 : 0;
            if (i == rest.size()
                    || (token.is(",")
                            && angles == 0
                            && token.depth() == rest.get(0).depth())) {
                declarations.add(rest.slice(from, i));
                from = i + 1;
            }
        }
        declarations.removeIf(each -> each.isEmpty() || each.startsWith("primary key"));
        return declarations;
    }

    /** Every token of the types of the {@link #declarations}. */
    List<Tokens.Token> declaredTypes() {
        return declarations().stream()
                .flatMap(each -> each.skip(1).list().stream())
                .toList();
    }

    /** The statements of a batch, or else this one. */
    List<Cql> parts() {
        if (!is("begin")) {
            return List.of(this);
        }
        String[] verbs = {"insert", "update", "delete"};
        Tokens batchUsing = tokens.before(verbs).after("using");
        List<Cql> parts = new ArrayList<>();
        Tokens rest = tokens.before("apply batch").skip(tokens.indexOf(verbs));
        while (!rest.isEmpty()) {
            int length = 1 + rest.skip(1).indexOf(verbs);
            Cql part = of(rest.slice(0, length));
            parts.add(part.using.isEmpty() ? new Cql(part.tokens, batchUsing) : part);
            rest = rest.skip(length);
        }
        return parts;
    }

    /** The table's or type's name with its keyspace, if one is given; empty when the statement is about neither. */
    Tokens tableName() {
        Tokens rest = tokens.slice(0, 0);
        if (is("select", "delete")) {
            rest = tokens.after("from");
        } else if (is(
                "insert into",
                "create table",
                "alter table",
                "drop table",
                "truncate table",
                "create type",
                "drop type")) {
            rest = tokens.skip(2).startsWith("if") ? tokens.after("exists") : tokens.skip(2);
        } else if (is("update", "truncate")) {
            rest = tokens.skip(1);
        }
        return rest.slice(0, rest.get(1).is(".") ? 3 : 1);
    }

    Optional<String> keyspace() {
        Tokens name = tableName();
        return name.size() == 3 ? Optional.of(name.get(0).name()) : Optional.empty();
    }

    String table() {
        Tokens name = tableName();
        return name.get(name.size() - 1).name();
    }

    Tokens selection() {
        return is("select") ? tokens.skip(1).before("from") : tokens.slice(0, 0);
    }

    Tokens where() {
        return tokens.after("where").before("group by", "order by", "per partition", "limit", "allow", "if");
    }

    List<Relation> conditions() {
        return where().split("and").stream().map(Relation::of).toList();
    }

    /** What an INSERT or UPDATE sets. INSERT JSON sets one value, of no column. */
    List<Relation> assignments() {
        if (is("update")) {
            return tokens.after("set").before("where").split(",").stream()
                    .map(Relation::of)
                    .toList();
        }
        if (!is("insert")) {
            return List.of();
        }
        Tokens body = tokens.skip(2 + tableName().size()).before("if", "using");
        if (body.startsWith("json")) {
            return List.of(new Relation(body.slice(0, 0), "=", body.slice(1, 2)));
        }
        List<Tokens> columns = body.before("values").inside().split(",");
        List<Tokens> terms = body.after("values").inside().split(",");
        List<Relation> assignments = new ArrayList<>();
        for (int i = 0; i < Math.min(columns.size(), terms.size()); i++) {
            assignments.add(new Relation(columns.get(i), "=", terms.get(i)));
        }
        return assignments;
    }

    /** The term after {@code ttl} or {@code timestamp} in the USING clause. */
    Optional<Tokens> using(String attribute) {
        return using.split("and").stream()
                .filter(item -> item.startsWith(attribute))
                .map(item -> item.skip(1))
                .findFirst();
    }
}
