package io.dateline.internal.cql;

/** A token of CQL. Its text has no quotes or escapes, and that of a word is in lower case. */
public record Token(Kind kind, String text, Span span) {
    public enum Kind {
        WORD,
        QUOTED_NAME,
        SYMBOL,
        END,
        STRING,
        INTEGER,
        FLOAT,
        BOOLEAN,
        UUID,
        HEX,
        DURATION;

        boolean isConstant() {
            return compareTo(STRING) >= 0;
        }
    }

    /** Whether this is the given keyword or symbol. */
    boolean is(String expected) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(expected);
    }
}
