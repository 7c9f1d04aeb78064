package io.dateline.internal.sync.unit;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A write that the source has and the copy lacks.
 *
 * @param key as a report shows it
 * @param writeTime in microseconds
 */
public record MissedWrite(String key, long writeTime) implements Serializable {
    public static @Nullable MissedWrite later(@Nullable MissedWrite one, @Nullable MissedWrite other) {
        return one == null || (other != null && other.writeTime > one.writeTime) ? other : one;
    }
}
