package io.dateline.internal.sync.rows;

import io.dateline.DatelineException;

/** A scan has passed over a row or a partition that cannot be read. Its next page begins after them. */
public final class SkippedRowsException extends DatelineException {
    private static final long serialVersionUID = 1;

    private final String key;
    private final String reason;

    SkippedRowsException(String key, ExcessiveReadException cause) {
        super(key + ": " + cause.getMessage(), cause);
        this.key = key;
        this.reason = String.valueOf(cause.getMessage());
    }

    /** The key of the row or the partition, or its token where the store does not give the key. */
    public String key() {
        return key;
    }

    public String reason() {
        return reason;
    }
}
