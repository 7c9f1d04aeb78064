package io.dateline.migration;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A change of routes.
 *
 * @param phase where the rows go; null for a move of the cutover
 * @param force whether to skip the gates GRACE, COPY_JOBS, PARKED and VERIFICATION
 * @param partial whether a rollback leaves the rows whose latest writes only the target has, and is not refused for them
 * @param by who the audit log names; null for the instance
 */
public record Move(
        Kind kind,
        Scope scope,
        @Nullable Phase phase,
        boolean force,
        boolean partial,
        @Nullable String by) {

    public enum Kind {
        FORWARD,
        ROLLBACK,
        CUTOVER
    }

    public Move {
        if ((phase == null) != (kind == Kind.CUTOVER)) {
            throw new InvalidRequestException("A move or rollback needs a phase, and a move of the cutover has none.");
        }
        if (kind == Kind.CUTOVER && (scope.from() == null || scope.to() != null)) {
            throw new InvalidRequestException("A move of the cutover needs the new cutover, and no end.");
        }
        if (partial && kind != Kind.ROLLBACK) {
            throw new InvalidRequestException("Only a rollback can be partial.");
        }
        if (kind == Kind.FORWARD && phase == Phase.LEGACY) {
            throw new InvalidRequestException("A move only goes forward. To return to LEGACY, roll back.");
        }
    }

    /** Takes rows forward. Those that are at or past the phase stay where they are. */
    public static Move to(Phase phase, Scope scope) {
        return new Move(Kind.FORWARD, scope, phase, false, false, null);
    }

    /** Takes rows back, even if they are on their way forward. Those before the phase go no further than it. */
    public static Move rollback(Phase phase, Scope scope) {
        return new Move(Kind.ROLLBACK, scope, phase, false, false, null);
    }

    /**
     * Moves the rows between each account's cutover and a new one: back to LEGACY if that is later, and forward to the
     * phase that held at the old cutover if it is earlier.
     */
    public static Move cutover(Instant cutover, Scope accounts) {
        return new Move(Kind.CUTOVER, accounts.from(cutover), null, false, false, null);
    }

    public Move forced() {
        return new Move(kind, scope, phase, true, partial, by);
    }

    /** For an outage of the target: rolls back the rows that legacy can serve, and leaves those that need a reverse sync. */
    public Move partially() {
        return new Move(kind, scope, phase, force, true, by);
    }

    public Move by(String operator) {
        return new Move(kind, scope, phase, force, partial, operator);
    }

    @Override
    public String toString() {
        return describe(scope.toString());
    }

    /** Describes the move as the audit log does. */
    public String inFull() {
        return describe(scope.inFull());
    }

    private String describe(String rows) {
        return switch (kind) {
            case FORWARD -> "move " + rows + " to " + phase;
            case ROLLBACK -> "roll " + rows + " back to " + phase + (partial ? ", where legacy has every write" : "");
            case CUTOVER -> "move the cutover, to route " + rows;
        };
    }
}
