package io.dateline.internal.mirror;

import io.dateline.internal.write.Change;
import java.nio.ByteBuffer;
import java.util.List;

/** What one entry of the journal holds. */
sealed interface JournalRecord permits JournalRecord.Owed, Mark {
    /** The row or partition. */
    List<ByteBuffer> key();

    /** In microseconds since the epoch. */
    long issuedAt();

    /** A write that legacy has taken, and the target is owed. */
    record Owed(Change change) implements JournalRecord {
        @Override
        public List<ByteBuffer> key() {
            return change.key();
        }

        @Override
        public long issuedAt() {
            return change.stamp().issuedAt();
        }
    }
}
