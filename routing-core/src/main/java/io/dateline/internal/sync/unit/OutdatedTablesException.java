package io.dateline.internal.sync.unit;

import io.dateline.DatelineException;

/** A store has gained a period table since a unit began, so the unit would look for some rows in the wrong place. */
final class OutdatedTablesException extends DatelineException {
    private static final long serialVersionUID = 1;

    OutdatedTablesException(String table) {
        super("Table %s: a store gained a period table while rows were being compared".formatted(table));
    }
}
