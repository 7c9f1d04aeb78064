package io.dateline;

import org.jspecify.annotations.Nullable;

/**
 * Whether a store answers, and whether that matters.
 *
 * @param store {@code legacy} or {@code target}
 * @param problem why it cannot be used; null if it can, or if no route uses it
 * @param limitation why moves and jobs are refused although requests are served, as with a datacenter down; or null
 */
public record StoreHealth(
        String store,
        Need need,
        @Nullable String problem,
        @Nullable String limitation) {
    /** What the routes of the open tables ask of a store. */
    public enum Need {
        /** Nothing, so it is not checked. */
        UNUSED,
        /** It takes mirrored writes or holds the routes, but no request fails without it. */
        OPTIONAL,
        /** Some requests fail without it. */
        REQUIRED
    }

    public boolean failsRequests() {
        return need == Need.REQUIRED && problem != null;
    }
}
