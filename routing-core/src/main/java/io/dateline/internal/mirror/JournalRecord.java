package io.dateline.internal.mirror;

import io.dateline.internal.model.RowKey;
import io.dateline.internal.write.Change;

/** What one entry of the journal holds. */
sealed interface JournalRecord permits JournalRecord.Owed, Mark {
    /** The row or partition. */
    RowKey key();

    /** In microseconds since the epoch. */
    long issuedAt();

    /** A write that legacy has taken, and the target is owed. */
    record Owed(Change change) implements JournalRecord {
        @Override
        public RowKey key() {
            return change.key();
        }

        @Override
        public long issuedAt() {
            return change.stamp().issuedAt();
        }
    }
}
