package io.dateline.spring.internal.cql;

import io.dateline.InvalidRequestException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** CQL text as tokens, with a position. */
final class Tokens {

    enum Kind {
        SKIPPED("\\s+|(?:--|//)[^\\n\\r]*+|/\\*.*?\\*/"),
        STRING("'(?:[^']++|'')*+'|\\$\\$.*?\\$\\$"),
        QUOTED_NAME("\"(?:[^\"]++|\"\")++\""),
        /** A UUID, a blob, a number or a duration. */
        CONSTANT(
                "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|-?\\d+(?:\\.\\d*)?(?:[eE][+-]?\\d+)?\\w*|-Infinity"),
        WORD("[a-zA-Z]\\w*"),
        EXPRESSION("[?:][#$]\\{"),
        POSITIONAL("\\?\\d{0,4}"),
        NAMED(":[a-zA-Z_]\\w*"),
        SYMBOL("[<>!+-]=|[-+*/%=<>(),.;:\\[\\]{}]"),
        END("\\z");

        @SuppressWarnings("ImmutableEnumChecker")
        private final Pattern pattern;

        Kind(String regex) {
            pattern = Pattern.compile(regex, Pattern.DOTALL);
        }
    }

    record Token(Kind kind, String text, int start) {
        boolean is(String expected) {
            return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(expected);
        }
    }

    private final String cql;
    private final List<Token> tokens = new ArrayList<>();
    private int next;

    Tokens(String cql) {
        this.cql = cql;
        int at = 0;
        Token token;
        do {
            token = tokenAt(at);
            at += token.text().length();
            if (token.kind() != Kind.SKIPPED) {
                tokens.add(token);
            }
        } while (token.kind() != Kind.END);
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int ahead) {
        return tokens.get(Math.min(next + ahead, tokens.size() - 1));
    }

    Token take() {
        Token token = peek();
        next++;
        return token;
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

    void expect(String text) {
        if (!accept(text)) {
            throw unexpected("'" + text + "'");
        }
    }

    InvalidRequestException unexpected(String wanted) {
        Token found = peek();
        String shown = switch (found.kind()) {
            case END -> "its end";
            case STRING, CONSTANT -> "a constant";
            default -> "'" + found.text() + "'";
        };
        return new InvalidRequestException(
                "Expected %s at character %d of the query, but found %s.".formatted(wanted, found.start() + 1, shown));
    }

    private Token tokenAt(int start) {
        for (Kind kind : Kind.values()) {
            Matcher matcher = kind.pattern.matcher(cql).region(start, cql.length());
            if (matcher.lookingAt()) {
                int end = kind == Kind.EXPRESSION ? closingBrace(matcher.end()) : matcher.end();
                return new Token(kind, cql.substring(start, end), start);
            }
        }
        throw new InvalidRequestException("The %s at character %d of the query is not CQL, or is never closed."
                .formatted(cql.charAt(start), start + 1));
    }

    private int closingBrace(int from) {
        int depth = 1;
        for (int i = from; i < cql.length(); i++) {
            if (cql.charAt(i) == '{') {
                depth++;
            } else if (cql.charAt(i) == '}' && --depth == 0) {
                return i + 1;
            }
        }
        throw new InvalidRequestException(
                "The expression at character %d of the query is never closed.".formatted(from - 2));
    }
}
