package io.dateline.internal.layout;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What of a physical table must not be used although it may look right, each with the message of its refusal.
 *
 * @param lost why none of the table's rows can be trusted; null if they can
 * @param columns by name
 * @param paths the indexes and views that can be used
 * @param remedy what to do about anything else that does not fit
 */
public record Misfits(@Nullable String lost, Map<String, String> columns, PhysicalPaths paths, String remedy) {
    public static final Misfits NONE = new Misfits(
            null, Map.of(), PhysicalPaths.NONE, "Change that table, or set a pattern that names other tables.");

    Misfits adding(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(more);
        all.putAll(columns);
        return new Misfits(lost, all, paths, remedy);
    }
}
