package io.dateline.internal.control.gates;

import io.dateline.Phase;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.SourceCatalog;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.store.Incarnation;
import io.dateline.internal.write.Timestamps;
import io.dateline.migration.AuditEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One look at the stores for what has happened to them behind Dateline's back: tables that were truncated, dropped or
 * made again, and changes of schema. Methods block.
 */
public final class StoreReview {

    private static final String GONE = "";

    /** Nodes date one truncation differently. One from this long before the last look is not a new one. */
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(10);

    private final SharedState shared;
    private final ControlList list;
    private final Map<String, Seen> news = new HashMap<>();
    private final List<Loss> losses = new ArrayList<>();
    private @Nullable Map<String, Seen> known;
    private @Nullable String schema;
    private boolean forcedEarlier;

    /** A physical table as it was last seen, and when, by the real clock. Stored as JSON. */
    record Seen(String id, long truncatedAt, long at) {}

    private record Loss(Role store, TimeRange period, String description, boolean stillAnswers) {

        /** A table that is gone fails its reads, but one that was truncated would serve them empty. */
        Stage applyTo(Stage stage, long version) {
            boolean refutes = stillAnswers
                    && store == Role.TARGET
                    && stage.verifiable()
                    && stage.phase().isAtLeast(Phase.HANDOVER);
            return (refutes ? stage.disputedAt(version).underVerification() : stage).emptiedIn(store, version);
        }
    }

    private StoreReview(SharedState shared) {
        this.shared = shared;
        this.list = shared.tables().list(shared.owner(), "tables");
    }

    /** Does not touch the target, so it is fit for a rollback. */
    public static StoreReview ofLegacy(SharedState shared) {
        StoreReview review = new StoreReview(shared);
        SourceCatalog legacy = shared.catalogs().legacy();
        if (legacy != null && shared.tables().exist()) {
            // Asking for no time never reloads the catalog.
            review.look(Futures.await(legacy.covering(new TimeRange(0, 0))));
            // The first release made no reviews, and kept no note of a forced move once the rows were in TARGET.
            review.forcedEarlier = review.known().isEmpty()
                    && shared.records().audit(Integer.MAX_VALUE).stream().anyMatch(StoreReview::skippedVerification);
        }
        return review;
    }

    public static StoreReview ofTables(SharedState shared) {
        StoreReview review = ofLegacy(shared);
        if (shared.tables().exist()) {
            review.look(shared.catalogs().target().refresh());
        }
        return review;
    }

    /** As {@link #ofTables}, and of the schema too if some verification depends on it. */
    public static StoreReview ofEverything(SharedState shared, RouteRecord state) {
        if (!state.map().any(stage -> stage.proof() != null)) {
            return ofTables(shared);
        }
        SourceCatalog legacy = shared.catalogs().legacy();
        if (legacy != null) {
            legacy.refresh();
        }
        StoreReview review = ofTables(shared);
        review.schema = shared.catalogs().loadedFingerprint();
        return review;
    }

    /** The record, once it has taken in what was found. */
    public RouteRecord applyTo(RouteRecord state, String by) {
        RouteRecord result = !forcedEarlier
                ? state
                : state.changing(
                        state.map()
                                .withStages(stage -> stage.wasTarget() && !stage.unchecked()
                                        ? stage.emptiedIn(Role.TARGET, state.version() + 1)
                                        : stage),
                        by,
                        AuditEntry.Action.VOIDED,
                        "An earlier move skipped verification, so the target may lack rows that legacy has");
        for (Loss loss : losses) {
            long version = result.version() + 1;
            result = result.changing(
                    result.map()
                            .withStages(
                                    ResolvedScope.ROUTED.during(loss.period()), stage -> loss.applyTo(stage, version)),
                    by,
                    AuditEntry.Action.VOIDED,
                    loss.description());
        }
        return result.changing(
                result.map()
                        .withStages(stage -> stage.lapsedIf(proof -> schema != null && !schema.equals(proof.schema()))),
                by,
                AuditEntry.Action.VOIDED,
                "The schema has changed since the rows were verified");
    }

    /** Gives the record as it is afterwards. The tables are noted last, so a failure in between loses no finding. */
    public RouteRecord record(String by) {
        RouteRecord state = shared.records().read();
        if (applyTo(state, by).version() != state.version()) {
            state = shared.records().update(current -> applyTo(current, by));
        }
        news.forEach((id, seen) -> list.put(id, "body", seen, Duration.ZERO));
        return state;
    }

    private static boolean skippedVerification(AuditEntry entry) {
        return (entry.action() == AuditEntry.Action.FORCED_MOVE
                        && entry.detail().contains("VERIFICATION"))
                || (entry.action() == AuditEntry.Action.FIXED_ROUTE
                        && entry.detail().contains("confirmed by"));
    }

    private void look(Side side) {
        Role store = side.store().role();
        // Read first, so that a loss which another process notes meanwhile is not taken for a return to the old table.
        Map<String, Seen> before = known();
        long now = Timestamps.now() / 1000;
        Map<String, Incarnation> present = Incarnation.read(side.store());
        for (PhysicalTable table :
                side.tables().overlapping(TimeRange.since(side.tables().floor()))) {
            String key = store + "/" + table.name();
            Seen last = before.get(key);
            Incarnation found = present.get(table.name());
            if (found == null && (last == null || store == Role.LEGACY)) {
                // A legacy table that is gone fails every job, until the operator says that its rows are to go too.
                continue;
            }
            Seen seen = found == null ? new Seen(GONE, 0, now) : new Seen(found.id(), found.truncatedAt(), now);
            String fate = fate(store, last, seen);
            if (fate != null) {
                losses.add(new Loss(
                        store,
                        table.period(),
                        "The %s table %s was %s".formatted(store, table.name(), fate),
                        last == null || last.id().equals(seen.id())));
            }
            if (fate != null || last == null) {
                news.put(key, seen);
            }
        }
    }

    /** What has emptied a table since it was last seen; null if nothing has. */
    private static @Nullable String fate(Role store, @Nullable Seen last, Seen seen) {
        if (last != null && !last.id().equals(seen.id())) {
            return seen.id().equals(GONE) ? "dropped" : "dropped and made again";
        }
        // Legacy had a life before the migration, and the target had none.
        boolean truncated = last == null
                ? store == Role.TARGET && seen.truncatedAt() != 0
                : seen.truncatedAt() > Math.max(last.truncatedAt(), last.at() - CLOCK_SKEW.toMillis());
        return truncated ? "truncated at " + Instant.ofEpochMilli(seen.truncatedAt()) : null;
    }

    private Map<String, Seen> known() {
        if (known == null) {
            known = list.bodies(Seen.class);
        }
        return known;
    }
}
