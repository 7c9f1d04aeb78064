package io.dateline.internal.control.upkeep;

import io.dateline.Phase;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.Member;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.SharedDocuments;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when a change of schema calls for a repair. A dropped column may leave a row with its key alone, on which
 * the stores need not agree. A new default TTL applies in legacy at once, and in the target only when the writer has seen
 * it. Rows before HANDOVER have a verification ahead of them, so only the others are repaired. All methods but {@link
 * #isOwed} block, and are for one thread.
 */
public final class SchemaRepairs {

    private final SharedState shared;
    private final TableAgent agent;
    private final SharedDocuments<Changes> documents;
    private volatile Changes repaired = new Changes(Long.MIN_VALUE, null);

    /**
     * The changes that a repair makes up for. A stored format.
     *
     * @param upTo the time of the latest drop, in microseconds
     * @param defaultTtl null if none has been recorded
     */
    public record Changes(long upTo, @Nullable Integer defaultTtl) {}

    /** Reads what has been repaired, so that no request takes an old change for a new one. */
    public SchemaRepairs(SharedState shared, TableAgent agent) {
        this.shared = shared;
        this.agent = agent;
        this.documents = shared.tables().documents(Changes.class);
        if (shared.tables().exist()) {
            read();
        }
    }

    /** Whether this instance has seen a change, and has not learnt that it needs no more repair. */
    public boolean isOwed() {
        Table table = shared.table();
        Changes known = repaired;
        Integer ttl = known.defaultTtl();
        return table.latestDrop() > known.upTo()
                || (ttl != null && ttl != table.schema().defaultTtl());
    }

    /** The changes that await a repair which is this instance's to make, if there are any. Most calls read nothing. */
    public Optional<Changes> awaitingRepair() {
        if (isUpToDate()
                || shared.catalogs().legacy() == null
                || !agent.state().map().any(Stage::routed)) {
            return Optional.empty();
        }
        read();
        if (isUpToDate() || !isFirstInstance()) {
            return Optional.empty();
        }
        String schema = shared.catalogs().schemaFingerprint();
        Changes seen =
                new Changes(shared.table().latestDrop(), shared.table().schema().defaultTtl());
        // Rows that were forced past the gate were never promised to be equal.
        if (isOwed()
                && shared.records()
                        .read()
                        .map()
                        .any(stage -> stage.syncPhase() == Phase.HANDOVER
                                && !stage.unchecked()
                                && (stage.proof() == null
                                        || !stage.proof().schema().equals(schema)))) {
            return Optional.of(seen);
        }
        recordRepaired(seen);
        return Optional.empty();
    }

    public void recordRepaired(Changes changes) {
        repaired = documents
                .update(
                        key(),
                        stored -> stored.filter(known -> known.upTo() > changes.upTo())
                                .orElse(changes))
                .value();
    }

    private boolean isUpToDate() {
        return !isOwed() && repaired.defaultTtl() != null;
    }

    private void read() {
        documents.read(key()).ifPresent(stored -> repaired = stored.value());
    }

    private boolean isFirstInstance() {
        return shared.members().list().stream()
                .filter(member -> !member.silent())
                .map(Member::id)
                .min(Comparator.naturalOrder())
                .filter(agent.id()::equals)
                .isPresent();
    }

    private String key() {
        return shared.owner() + "/drops";
    }
}
