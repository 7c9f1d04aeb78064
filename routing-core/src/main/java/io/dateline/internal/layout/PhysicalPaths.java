package io.dateline.internal.layout;

import java.util.Map;

/**
 * What one physical table has of its logical table's indexes and views. Both maps are by {@link AccessPath#signature}.
 *
 * @param names the name in the store of each that can be used
 * @param refusals why one cannot be, where more is known than that it is missing
 */
public record PhysicalPaths(Map<String, String> names, Map<String, String> refusals) {

    public static final PhysicalPaths NONE = new PhysicalPaths(Map.of(), Map.of());
}
