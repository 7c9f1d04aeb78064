package io.dateline.internal.sync;

import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import java.util.Queue;
import java.util.function.Consumer;

/** Lets other instances take units from a pass while it runs. */
public interface UnitSharing {

    /** For a job that this process runs alone. */
    UnitSharing NONE = (table, pass, units, ended) -> new Session() {
        @Override
        public boolean awaitOutstanding() {
            return false;
        }

        @Override
        public void close() {}
    };

    /** Takes the queue of the units that have not begun, and what to do with each that ends elsewhere. */
    Session begin(SyncTable table, Assignment pass, Queue<Unit> units, Consumer<UnitResult> ended);

    interface Session extends AutoCloseable {
        /** Waits until no unit is running elsewhere, or one has been put back in the queue. Says whether one has. */
        boolean awaitOutstanding();

        @Override
        void close();
    }
}
