package io.dateline.migration;

/**
 * A statement of the application that Dateline cannot route. It runs as before in LEGACY, and holds moves forward.
 *
 * @param name what to list under {@code acknowledge}, to accept that it is refused past LEGACY
 * @param cql its text, without values
 * @param reason why it cannot be routed, and what to do instead
 * @param needsOneTable whether it does work while one plain table has every row, and so holds only moves of a part of them
 */
public record UnroutableStatement(String name, String cql, String reason, boolean needsOneTable) {
    @Override
    public String toString() {
        return "%s (%s): %s".formatted(name, cql, reason);
    }
}
