package io.dateline.internal.cql;

import io.dateline.InvalidRequestException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text of a statement, with what can be told of it. Its kind and its tables are found for any text, without parsing
 * it, so CQL that the parser does not know is never taken for a statement on other tables. Thread-safe.
 */
public final class CqlText {
    /** In characters. */
    public static final int LONGEST_PARSED = 1 << 20;

    private static final int LONGEST_REDACTED = 500;
    private static final Pattern DATE_OR_JSON = Pattern.compile("\\d-\\d\\d?-\\d|(?i:json)");

    private final String text;
    private final Kind kind;
    private final List<Cql.TableName> tables = new ArrayList<>(1);
    private volatile @Nullable Cql tree;

    public enum Kind {
        SELECT,
        MODIFICATION,
        BATCH,
        TRUNCATE,
        /** CREATE, ALTER or DROP. */
        SCHEMA,
        OTHER
    }

    public CqlText(String text) {
        this.text = text;
        Lexer lexer = new Lexer(text);
        Token first = lexer.next();
        this.kind = switch (first.kind() == Token.Kind.WORD ? first.text() : "") {
            case "select" -> Kind.SELECT;
            case "insert", "update", "delete" -> Kind.MODIFICATION;
            case "begin" -> Kind.BATCH;
            case "truncate" -> Kind.TRUNCATE;
            case "create", "alter", "drop" -> Kind.SCHEMA;
            default -> Kind.OTHER;
        };
        if (kind != Kind.SCHEMA && kind != Kind.OTHER) {
            findTables(first, lexer);
        }
    }

    public String text() {
        return text;
    }

    public Kind kind() {
        return kind;
    }

    /** The tables whose rows it reads or writes. Only a batch has more than one. */
    public List<Cql.TableName> tables() {
        return tables;
    }

    /** Throws {@link InvalidRequestException} if the text is malformed, too long, too deep, or CQL that the parser lacks. */
    public Cql parse() {
        Cql parsed = tree;
        if (parsed == null) {
            if (text.length() > LONGEST_PARSED) {
                throw new InvalidRequestException(
                        "The query has %d characters, and at most %d are parsed. Pass its values as parameters."
                                .formatted(text.length(), LONGEST_PARSED));
            }
            parsed = new CqlParser(text).statement();
            tree = parsed;
        }
        return parsed;
    }

    /** False if it is sure to hold no time whose meaning depends on the store's time zone. */
    public boolean mayHaveLocalTime() {
        return DATE_OR_JSON.matcher(text).find();
    }

    /** The table that it drops or truncates; null if it does neither. */
    public Cql.@Nullable TableName emptied() {
        if (kind != Kind.SCHEMA) {
            return kind == Kind.TRUNCATE && !tables.isEmpty() ? tables.get(0) : null;
        }
        Lexer lexer = new Lexer(text);
        Token first = lexer.next();
        Token what = lexer.next();
        if (!first.is("drop") || !(what.is("table") || what.is("columnfamily"))) {
            return null;
        }
        Token name = lexer.next();
        if (name.is("if")) {
            lexer.next();
            name = lexer.next();
        }
        return lexer.next().is(".")
                ? new Cql.TableName(name.text(), lexer.next().text(), name.span())
                : new Cql.TableName(null, name.text(), name.span());
    }

    /** The same for all texts that differ only in the values of their constants after the table's name. */
    public String shape() {
        int from = tables.isEmpty() ? text.length() : tables.get(0).span().end();
        StringBuilder shape = new StringBuilder();
        int copied = 0;
        Lexer lexer = new Lexer(text);
        for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
            if (token.kind().isConstant() && token.span().start() >= from) {
                shape.append(text, copied, token.span().start()).append('\0').append(token.kind());
                copied = token.span().end();
            }
        }
        return shape.append(text, copied, text.length()).toString();
    }

    /** The text without comments, and with a question mark for each constant or run of them. It is safe to log. */
    public String redacted() {
        StringBuilder shown = new StringBuilder();
        Lexer lexer = new Lexer(text);
        int end = 0;
        for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
            if (shown.length() > LONGEST_REDACTED) {
                return shown.substring(0, LONGEST_REDACTED) + "...";
            }
            shown.append(token.span().start() > end && !shown.isEmpty() ? " " : "");
            shown.append(
                    token.kind().isConstant()
                            ? "?"
                            : token.kind() == Token.Kind.SYMBOL
                                    ? token.text()
                                    : token.span().in(text));
            end = token.span().end();
        }
        return shown.toString().replaceAll("\\?(, ?\\?)+", "?, ...").replaceAll("\\p{Cntrl}", " ");
    }

    /** The words that come before a table's name are reserved, so they can be nothing else. */
    private void findTables(Token first, Lexer lexer) {
        Token token = first;
        while (token.kind() != Token.Kind.END && (tables.isEmpty() || kind == Kind.BATCH)) {
            boolean beforeTable = token.is("from") || token.is("into") || token.is("update") || token.is("truncate");
            token = lexer.next();
            if (beforeTable) {
                Token name = token.is("table") || token.is("columnfamily") ? lexer.next() : token;
                token = lexer.next();
                if (token.is(".")) {
                    token = lexer.next();
                    tables.add(new Cql.TableName(
                            name.text(),
                            token.text(),
                            new Span(name.span().start(), token.span().end())));
                } else {
                    tables.add(new Cql.TableName(null, name.text(), name.span()));
                }
            }
        }
    }
}
