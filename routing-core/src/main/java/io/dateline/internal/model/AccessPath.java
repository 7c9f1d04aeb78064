package io.dateline.internal.model;

import java.util.Set;

/** A way to a table's rows, other than its primary key, that the store keeps up: an index or a materialized view. */
public sealed interface AccessPath permits Index, View {

    /** The name that the application knows it by. */
    String name();

    /** The same for two that answer the same statements alike, in any of a logical table's physical tables. */
    String signature();

    /** The columns whose values the store must be able to compare. */
    Set<String> comparedColumns();
}
