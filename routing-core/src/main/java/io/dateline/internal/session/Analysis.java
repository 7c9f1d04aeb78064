package io.dateline.internal.session;

import io.dateline.internal.bind.Binder;
import io.dateline.migration.UnroutableStatement;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a statement is to one version of a table. */
sealed interface Analysis {
    record Bound(Binder binder) implements Analysis {}

    /**
     * It cannot be routed.
     *
     * @param indexed the columns that it needs an index on, if that is the reason
     * @param mayBeInvalid whether no such index is known, so that a store's complaint is the better error
     */
    record Unroutable(UnroutableStatement statement, Set<String> indexed, boolean mayBeInvalid) implements Analysis {}

    /**
     * It does not suit the table as this instance knows it. A store's own error is the better one, if there is any.
     *
     * @param ifAccepted what is noted if a store runs it all the same; null if that would only show a change of schema
     */
    record Invalid(RuntimeException error, @Nullable UnroutableStatement ifAccepted) implements Analysis {}
}
