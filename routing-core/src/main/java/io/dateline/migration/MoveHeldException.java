package io.dateline.migration;

import io.dateline.DatelineException;

/** A gate refused a move, or is keeping it from its end. */
public final class MoveHeldException extends DatelineException {
    private static final long serialVersionUID = 1;

    private final Hold.Gate gate;
    private final String reason;

    /** Takes what became of the move, as a clause. */
    public MoveHeldException(String table, String outcome, Hold hold) {
        super("Table %s: %s. %s".formatted(table, outcome, hold.reason()));
        this.gate = hold.gate();
        this.reason = hold.reason();
    }

    public Hold hold() {
        return new Hold(gate, reason);
    }
}
