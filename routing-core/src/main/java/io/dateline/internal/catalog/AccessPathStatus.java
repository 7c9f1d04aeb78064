package io.dateline.internal.catalog;

import io.dateline.internal.model.AccessPath;
import java.util.Map;
import java.util.Set;

/**
 * What keeps the target from answering through the logical table's indexes and views.
 *
 * @param unsupported why it cannot have one until the operator has acted, as a clause
 * @param building those that it has, but that have yet to take in all its rows
 */
public record AccessPathStatus(Map<AccessPath, String> unsupported, Set<AccessPath> building) {

    public static final AccessPathStatus READY = new AccessPathStatus(Map.of(), Set.of());
}
