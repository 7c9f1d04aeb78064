package io.dateline.internal.cql;

/** A part of a statement's text, from the index of its first character to the one after its last. */
public record Span(int start, int end) {
    public String in(String text) {
        return text.substring(start, end);
    }
}
