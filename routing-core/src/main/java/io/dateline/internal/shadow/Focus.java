package io.dateline.internal.shadow;

/**
 * The rows whose key's hash ends in certain bits. A difference between answers too large to hold is found by reading
 * them again with the focus narrowed to a part whose digests differ.
 */
record Focus(int bits, int value) {
    static final Focus ALL = new Focus(0, 0);

    private static final int BITS_PER_STEP = 10;

    boolean contains(int keyHash) {
        return lowBits(keyHash, bits) == value;
    }

    /** The one of this focus's 1,024 parts that has a key. */
    Focus partOf(int keyHash) {
        int narrower = Math.min(bits + BITS_PER_STEP, Integer.SIZE - 1);
        return new Focus(narrower, lowBits(keyHash, narrower));
    }

    private static int lowBits(int hash, int bits) {
        return (int) (hash & ((1L << bits) - 1));
    }
}
