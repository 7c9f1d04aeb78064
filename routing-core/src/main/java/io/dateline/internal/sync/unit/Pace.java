package io.dateline.internal.sync.unit;

import io.dateline.internal.concurrent.Futures;
import java.time.Duration;

/** Decides when a unit works. Any method that waits may end the unit by throwing {@link JobHaltedException}. */
public interface Pace {
    /** For work outside any job, which nothing slows or stops. */
    Pace UNHINDERED = new Pace() {
        @Override
        public int admit(int wanted) {
            return wanted;
        }

        @Override
        public void spent(int rows, Duration work) {}

        @Override
        public void idle(Duration time) {
            Futures.pause(time);
        }
    };

    /** Whether the scan is to go on. Only a sample ends before the last row. */
    default boolean wantsMore() {
        return true;
    }

    /** Waits until a page may be read, and gives its size: from 1 to {@code wanted}. */
    int admit(int wanted);

    /** Reports a page that has been dealt with, and may wait to make up for it. */
    void spent(int rows, Duration work);

    /** Waits, leaving the unit's turn to another meanwhile. */
    void idle(Duration time);
}
