package io.dateline.internal.control.upkeep;

import io.dateline.Phase;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.Registrations;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.SharedDocuments;
import java.util.Comparator;
import java.util.OptionalLong;

/**
 * Finds out when a dropped column calls for a repair. A drop clears a cell in every row, and may leave a row with its key
 * alone, on which the stores need not agree. Rows before HANDOVER have a verification ahead of them, and the others are
 * read from legacy until they have been repaired. All methods but {@link #routesForReads} block, and are for one thread.
 */
public final class ColumnDrops {
    private static final int FORMAT = 1;

    private final SharedState shared;
    private final TableAgent agent;
    private final SharedDocuments<Repaired> documents;
    private volatile long repaired = Long.MIN_VALUE;
    private volatile Detour detour = new Detour(RouteMap.LEGACY, Routes.LEGACY);

    private record Detour(RouteMap map, Routes routes) {}

    /** The time of the latest drop that needs no more repair, in microseconds. A stored format. */
    record Repaired(long upTo) {}

    public ColumnDrops(SharedState shared, TableAgent agent) {
        this.shared = shared;
        this.agent = agent;
        this.documents = new SharedDocuments<>(shared.catalogs().home(), ControlTables.ROUTES, Repaired.class, FORMAT);
    }

    /** This instance's routes, with the rows that await a repair in HANDOVER, which is safe beside READ_TARGET. */
    @SuppressWarnings("ReferenceEquality") // A map is replaced only when the routes change.
    public Routes routesForReads() {
        Routes served = agent.routes().current();
        if (shared.table().latestDrop() <= repaired) {
            return served;
        }
        RouteMap map = agent.state().map();
        Detour known = detour;
        if (known.map() != map) {
            // Another instance may already have rows in TARGET that are heading there.
            known = new Detour(
                    map,
                    map.routes(stage ->
                            stage.unchecked() || stage.goal() == Phase.TARGET ? stage.phase() : stage.syncPhase()));
            detour = known;
        }
        return known.routes();
    }

    /** The time of the latest drop, if it awaits a repair that is this instance's to make. Most calls read nothing. */
    public OptionalLong awaitingRepair() {
        long latest = shared.table().latestDrop();
        if (latest <= repaired
                || shared.catalogs().legacy() == null
                || !agent.state().map().any(Stage::routed)) {
            return OptionalLong.empty();
        }
        repaired = documents.read(key()).map(stored -> stored.value().upTo()).orElse(repaired);
        if (latest <= repaired || !isFirstInstance()) {
            return OptionalLong.empty();
        }
        String schema = shared.catalogs().schemaFingerprint();
        // Rows that were forced past the gate were never promised to be equal.
        if (shared.records()
                .read()
                .map()
                .any(stage -> stage.syncPhase() == Phase.HANDOVER
                        && !stage.unchecked()
                        && (stage.proof() == null || !stage.proof().schema().equals(schema)))) {
            return OptionalLong.of(latest);
        }
        recordRepaired(latest);
        return OptionalLong.empty();
    }

    public void recordRepaired(long drop) {
        repaired = documents
                .update(
                        key(),
                        stored -> stored.filter(known -> known.upTo() > drop).orElse(new Repaired(drop)))
                .value()
                .upTo();
    }

    private boolean isFirstInstance() {
        return shared.members().list().stream()
                .filter(member -> !member.isSilent())
                .map(Registrations.Member::id)
                .min(Comparator.naturalOrder())
                .filter(agent.id()::equals)
                .isPresent();
    }

    private String key() {
        return shared.tables().owner() + "/drops";
    }
}
