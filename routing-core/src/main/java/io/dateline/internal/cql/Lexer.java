package io.dateline.internal.cql;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.cql.Token.Kind;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts any text into tokens, in linear time. What is not CQL becomes a symbol that the parser does not know. */
final class Lexer {
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern HEX = Pattern.compile("0[xX]\\p{XDigit}*+");
    private static final Pattern DURATION = Pattern.compile("(?i)-?(?:\\d++(?:mo|ms|us|\u00b5s|ns|[ywdhms]))++");
    private static final Pattern FLOAT =
            Pattern.compile("-?\\d++(?:\\.(?!\\.)\\d*+(?:[eE][+-]?\\d++)?|[eE][+-]?\\d++)");
    private static final Pattern INTEGER = Pattern.compile("-?\\d++");
    private static final Pattern ISO_DURATION =
            Pattern.compile("-?P(?:\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d|(?:T?\\d++[YMWDHS])++)(?!\\w)");
    private static final List<String> LONG_SYMBOLS = List.of("<=", ">=", "!=", "+=", "-=", "..");

    private final String text;
    private int at;

    Lexer(String text) {
        this.text = text;
    }

    Token next() {
        skipBlanks();
        if (at == text.length()) {
            return take(Kind.END, at, "");
        }
        char first = text.charAt(at);
        if (first == '\'' || first == '"') {
            return quoted(first);
        } else if (text.startsWith("$$", at)) {
            int close = text.indexOf("$$", at + 2);
            return close < 0 ? unclosed() : take(Kind.STRING, close + 2, text.substring(at + 2, close));
        }
        Token constant = charAt(at + 8) == '-' ? match(UUID, Kind.UUID) : null;
        char afterSign = first == '-' ? charAt(at + 1) : first;
        if (constant == null && afterSign == 'P') {
            constant = match(ISO_DURATION, Kind.DURATION);
        }
        if (constant != null) {
            return constant;
        }
        return isDigit(afterSign) ? number() : isLetter(first) ? word() : symbol();
    }

    private void skipBlanks() {
        while (at < text.length()) {
            if (" \t\r\n".indexOf(text.charAt(at)) >= 0) {
                at++;
            } else if (text.startsWith("--", at) || text.startsWith("//", at)) {
                while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') {
                    at++;
                }
            } else if (text.startsWith("/*", at)) {
                int close = text.indexOf("*/", at + 2);
                at = close < 0 ? text.length() : close + 2;
            } else {
                return;
            }
        }
    }

    private Token quoted(char quote) {
        int close = text.indexOf(quote, at + 1);
        while (close >= 0 && charAt(close + 1) == quote) {
            close = text.indexOf(quote, close + 2);
        }
        if (close < 0) {
            return unclosed();
        }
        String mark = String.valueOf(quote);
        return take(
                quote == '"' ? Kind.QUOTED_NAME : Kind.STRING,
                close + 1,
                text.substring(at + 1, close).replace(mark + mark, mark));
    }

    /** The rest of the text may be a value, so the token does not carry it. */
    private Token unclosed() {
        return take(Kind.SYMBOL, text.length(), "an open quote");
    }

    private Token number() {
        Token token = match(HEX, Kind.HEX);
        token = token != null ? token : match(FLOAT, Kind.FLOAT);
        token = token != null ? token : match(DURATION, Kind.DURATION);
        return token != null ? token : requireNonNull(match(INTEGER, Kind.INTEGER));
    }

    private Token word() {
        int end = at + 1;
        while (isLetter(charAt(end)) || isDigit(charAt(end)) || charAt(end) == '_') {
            end++;
        }
        String word = text.substring(at, end).toLowerCase(Locale.ROOT);
        return switch (word) {
            case "true", "false" -> take(Kind.BOOLEAN, end, word);
            case "nan" -> take(Kind.FLOAT, end, "NaN");
            case "infinity" -> take(Kind.FLOAT, end, "Infinity");
            default -> take(Kind.WORD, end, word);
        };
    }

    private Token symbol() {
        for (String symbol : LONG_SYMBOLS) {
            if (text.startsWith(symbol, at)) {
                return take(Kind.SYMBOL, at + 2, symbol);
            }
        }
        return take(Kind.SYMBOL, at + 1, text.substring(at, at + 1));
    }

    private @Nullable Token match(Pattern pattern, Kind kind) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        return matcher.lookingAt() ? take(kind, matcher.end(), matcher.group()) : null;
    }

    private Token take(Kind kind, int end, String content) {
        Token token = new Token(kind, content, new Span(at, end));
        at = end;
        return token;
    }

    private char charAt(int index) {
        return index < text.length() ? text.charAt(index) : ' ';
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private static boolean isLetter(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    }
}
