package io.dateline.internal.cql;

import io.dateline.InvalidRequestException;
import io.dateline.internal.cql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** A statement's tokens, with a position. */
final class TokenStream {
    /** The reserved words that tell the parts of a statement apart. A store refuses the others. */
    private static final Set<String> RESERVED = Set.of(
            "allow", "and", "apply", "asc", "batch", "begin", "by", "delete", "desc", "from", "if", "in", "insert",
            "into", "is", "limit", "not", "null", "or", "order", "select", "set", "update", "using", "where");

    private final List<Token> tokens = new ArrayList<>();
    private int next;

    TokenStream(String text) {
        Lexer lexer = new Lexer(text);
        do {
            tokens.add(lexer.next());
        } while (tokens.get(tokens.size() - 1).kind() != Kind.END);
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int ahead) {
        return tokens.get(Math.min(next + ahead, tokens.size() - 1));
    }

    Token take() {
        Token token = peek();
        next = Math.min(next + 1, tokens.size() - 1);
        return token;
    }

    /** Where the next token begins. */
    int position() {
        return peek().span().start();
    }

    /** The text from a position to the end of the last token that was taken. */
    Span since(int start) {
        return new Span(start, tokens.get(next - 1).span().end());
    }

    /** Moves past these words or symbols if they all come next. */
    boolean accept(String... texts) {
        for (int i = 0; i < texts.length; i++) {
            if (!peek(i).is(texts[i])) {
                return false;
            }
        }
        next += texts.length;
        return true;
    }

    void expect(String... texts) {
        if (!accept(texts)) {
            throw unexpected("'" + String.join(" ", texts) + "'");
        }
    }

    String name() {
        if (!isName(peek())) {
            throw unexpected("a name");
        }
        return take().text();
    }

    <T> List<T> separated(String separator, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(separator));
        return items;
    }

    static boolean isName(Token token) {
        return token.kind() == Kind.QUOTED_NAME || (token.kind() == Kind.WORD && !RESERVED.contains(token.text()));
    }

    InvalidRequestException unexpected(String wanted) {
        Token found = peek();
        String shown = found.kind() == Kind.END
                ? "its end"
                : found.kind().isConstant() ? "a constant" : "'" + found.text() + "'";
        return new InvalidRequestException(
                "Expected %s at character %d of the query, but found %s.".formatted(wanted, position() + 1, shown));
    }
}
