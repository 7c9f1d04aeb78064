package io.dateline.benchmarks.drill;

/** Something that a caller was told, and that no plain table would have told it. */
record Violation(Harm harm, String detail) {
    enum Harm {
        /** An acknowledged value is missing, or an older one is in the final state. */
        LOST,
        /** A value or row shows after its acknowledged deletion, or its expiry. */
        RESURRECTED,
        /** An answer rests on an older value, or on something that nobody wrote there. */
        STALE
    }
}
