package io.dateline.internal.control.gates;

import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.migration.AuditEntry;
import io.dateline.sync.Lifetime;
import java.util.function.UnaryOperator;

/**
 * The {@link Lifetime} that an operator has stated for a table, which every process goes by. A stored format.
 *
 * @param lifetime as {@link Lifetime#parse} reads it
 */
public record StatedLifetime(String lifetime) {

    /** Blocks. */
    public static Lifetime read(SharedState shared) {
        return !shared.tables().exist()
                ? Lifetime.UNKNOWN
                : documents(shared)
                        .read(key(shared))
                        .map(stored -> Lifetime.parse(stored.value().lifetime()))
                        .orElse(Lifetime.UNKNOWN);
    }

    /** Blocks. What was verified by an earlier statement is void, including what a job verifies while this is stored. */
    public static void record(SharedState shared, Lifetime lifetime, String by) {
        Lifetime earlier = read(shared);
        if (earlier.equals(lifetime)) {
            return;
        }
        UnaryOperator<RouteRecord> voiding = state -> earlier.equals(Lifetime.UNKNOWN)
                ? state
                : state.voiding(ResolvedScope.ROUTED, by, "another lifetime is stated");
        shared.createTables();
        shared.records()
                .update(state -> voiding.apply(shared.recorded(state))
                        .noting(
                                by,
                                AuditEntry.Action.LIFETIME_STATED,
                                "The lifetime of keys and elements that cannot be read: " + lifetime));
        documents(shared).update(key(shared), stored -> new StatedLifetime(lifetime.toString()));
        shared.records().update(voiding);
    }

    private static SharedDocuments<StatedLifetime> documents(SharedState shared) {
        return shared.tables().documents(StatedLifetime.class);
    }

    private static String key(SharedState shared) {
        return shared.owner() + "/lifetime";
    }
}
