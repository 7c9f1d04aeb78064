package io.dateline.internal.sync.rows;

/**
 * When a cell, an element or a row's key expires, and how that is known.
 *
 * @param second since the epoch; the greatest value if it never does, or if that is not known
 */
public record Expiry(long second, Basis basis) {
    public static final Expiry NEVER = at(Long.MAX_VALUE);
    public static final Expiry UNKNOWN = new Expiry(Long.MAX_VALUE, Basis.UNKNOWN);
    public static final Expiry UNSTEADY = new Expiry(Long.MAX_VALUE, Basis.UNSTEADY);

    public enum Basis {
        READ,
        /** By the operator, since the store cannot tell. */
        STATED,
        UNKNOWN,
        /** The row changed while it was being read, so it must be read again. */
        UNSTEADY
    }

    static Expiry at(long second) {
        return new Expiry(second, Basis.READ);
    }

    public boolean isKnown() {
        return basis == Basis.READ || basis == Basis.STATED;
    }

    public boolean isPermanent() {
        return isKnown() && second == Long.MAX_VALUE;
    }

    /** The expiry of a whole that lasts as long as either part. */
    public Expiry orLater(Expiry other) {
        if (second != other.second) {
            return second > other.second ? this : other;
        }
        return basis.compareTo(other.basis) <= 0 ? this : other;
    }
}
