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
 * @param by who the audit log names; null for the instance
 */
public record Move(
        Kind kind,
        Scope scope,
        @Nullable Phase phase,
        boolean force,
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
        if (kind == Kind.FORWARD && phase == Phase.LEGACY) {
            throw new InvalidRequestException("A move only goes forward. To return to LEGACY, roll back.");
        }
    }

    /** Takes rows forward. Those that are at or past the phase stay where they are. */
    public static Move to(Phase phase, Scope scope) {
        return new Move(Kind.FORWARD, scope, phase, false, null);
    }

    /** Takes rows back, even if they are on their way forward. Those before the phase go no further than it. */
    public static Move rollback(Phase phase, Scope scope) {
        return new Move(Kind.ROLLBACK, scope, phase, false, null);
    }

    /**
     * Moves the rows between each account's cutover and a new one: back to LEGACY if that is later, and forward to the
     * phase that held at the old cutover if it is earlier.
     */
    public static Move cutover(Instant cutover, Scope accounts) {
        return new Move(Kind.CUTOVER, accounts.from(cutover), null, false, null);
    }

    public Move forced() {
        return new Move(kind, scope, phase, true, by);
    }

    public Move by(String operator) {
        return new Move(kind, scope, phase, force, operator);
    }

    @Override
    public String toString() {
        return switch (kind) {
            case FORWARD -> "move " + scope + " to " + phase;
            case ROLLBACK -> "roll " + scope + " back to " + phase;
            case CUTOVER -> "move the cutover, to route " + scope;
        };
    }
}
