package io.dateline.internal.sync;

import io.dateline.internal.model.Table;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import java.util.Optional;

/** Makes one scope serve tables with and without a time. A row that has no time is taken to be of the present. */
final class GroupScopes {
    private GroupScopes() {}

    /** Empty if the scope has none of the table's rows. */
    static Optional<Scope> of(Table table, Scope scope) {
        if (table.time() != null) {
            return Optional.of(scope);
        }
        return scope.to() == null
                ? Optional.of(new Scope(scope.percent(), scope.accounts(), scope.except(), null, null))
                : Optional.empty();
    }

    /** Empty if the move does not concern the table. */
    static Optional<Move> of(Table table, Move move) {
        return of(table, move.scope())
                .filter(scope -> table.time() != null || move.kind() != Move.Kind.CUTOVER)
                .map(scope -> new Move(move.kind(), scope, move.phase(), move.force(), move.partial(), move.by()));
    }
}
