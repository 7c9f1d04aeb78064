package io.dateline.internal.session;

import io.dateline.internal.bind.Binder;
import io.dateline.internal.control.gates.AccessPathUses;
import io.dateline.migration.UnroutableStatement;
import org.jspecify.annotations.Nullable;

/** What a statement is to one version of a table. */
sealed interface Analysis {
    /** Takes its use of indexes or a view, if it has any. */
    record Bound(Binder binder, AccessPathUses.@Nullable Use use) implements Analysis {}

    /** It cannot be routed. */
    record Unroutable(UnroutableStatement statement) implements Analysis {}

    /**
     * It does not suit the table as this instance knows it. A store's own error is the better one, if there is any.
     *
     * @param ifAccepted what is noted if a store runs it all the same; null if that would only show a change of schema
     */
    record Invalid(RuntimeException error, @Nullable UnroutableStatement ifAccepted) implements Analysis {}
}
