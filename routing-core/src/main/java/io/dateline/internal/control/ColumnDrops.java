package io.dateline.internal.control;

import io.dateline.Phase;
import io.dateline.internal.store.SharedDocuments;
import java.util.Comparator;
import java.util.OptionalLong;

/**
 * Finds out when a dropped column calls for a repair. A drop clears a cell in every row, and may leave a row with its key
 * alone, on which the stores need not agree. Rows before HANDOVER have a verification ahead of them, but the target may
 * be serving the others already. Methods block, and are for one thread.
 */
public final class ColumnDrops {
    private static final int FORMAT = 1;

    private final Shared shared;
    private final Follower follower;
    private final SharedDocuments<Repaired> documents;
    private long repaired = Long.MIN_VALUE;

    /** The time of the latest drop that needs no more repair, in microseconds. A stored format. */
    record Repaired(long upTo) {}

    ColumnDrops(Shared shared, Follower follower) {
        this.shared = shared;
        this.follower = follower;
        this.documents = new SharedDocuments<>(shared.catalogs().home(), ControlTables.ROUTES, Repaired.class, FORMAT);
    }

    /** The time of the latest drop, if it awaits a repair that is this instance's to make. Most calls read nothing. */
    public OptionalLong awaitingRepair() {
        long latest = shared.catalogs().table().drops().values().stream().reduce(Long.MIN_VALUE, Math::max);
        if (latest <= repaired
                || shared.catalogs().legacy() == null
                || !follower.state().map().any(Stage::routed)) {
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
                .map(Members.Member::id)
                .min(Comparator.naturalOrder())
                .filter(follower.id()::equals)
                .isPresent();
    }

    private String key() {
        return shared.tables().owner() + "/drops";
    }
}
