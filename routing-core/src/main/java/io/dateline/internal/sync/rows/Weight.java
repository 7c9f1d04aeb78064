package io.dateline.internal.sync.rows;

import com.datastax.oss.driver.api.core.cql.Row;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Adds up the rows of one read as they arrive and are decoded, and ends the read once they weigh too much. */
final class Weight {
    private static final long MOST_BYTES = 8 << 20;

    private final long most;
    private final AtomicLong received = new AtomicLong();
    private final AtomicLong decoded = new AtomicLong();

    /** A read of one row cannot be made smaller, so only the size of an answer limits it. */
    Weight(int rowsAskedFor) {
        most = rowsAskedFor == 1 ? Long.MAX_VALUE : MOST_BYTES;
    }

    void addReceived(Row row) {
        long bytes = 0;
        for (int i = 0; i < row.size(); i++) {
            ByteBuffer value = row.getBytesUnsafe(i);
            bytes += value == null ? 0 : value.remaining();
        }
        check(received.addAndGet(bytes));
    }

    /** A compressed value weighs what it has expanded to. */
    void addDecoded(@Nullable StoredRow row) {
        check(decoded.addAndGet(row == null ? 0 : row.bytes()));
    }

    long bytes() {
        return Math.max(received.get(), decoded.get());
    }

    private void check(long bytes) {
        if (bytes > most) {
            throw new ExcessiveReadException(
                    ExcessiveReadException.Excess.BYTES, "The rows weigh more than " + most + " bytes.", null);
        }
    }
}
