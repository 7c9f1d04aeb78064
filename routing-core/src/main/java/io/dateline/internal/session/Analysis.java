package io.dateline.internal.session;

import io.dateline.internal.bind.Binder;
import io.dateline.migration.UnroutableStatement;
import java.util.Set;

/** What a statement is to one version of a table. */
sealed interface Analysis {
    record Bound(Binder binder) implements Analysis {}

    /** It cannot be routed. Where that is because it uses an index, the indexed columns are given. */
    record Unroutable(UnroutableStatement statement, Set<String> indexed) implements Analysis {}

    /** It does not suit the table as this instance knows it. A store's own error is the better one, if there is any. */
    record Invalid(RuntimeException error) implements Analysis {}
}
