package io.dateline.internal.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.Phase;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.model.Role;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.unit.Task;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;

/** The kinds of pass. Their names are part of the ledger's stored format. */
public enum PassKind {
    BACKFILL,
    /** The backfill of a migration's batch, which leaves out the rows that earlier batches took past the gate. */
    BATCH_BACKFILL,
    REPAIR,
    FOLLOW,
    /** The repair of the rows from HANDOVER on, after a column has been dropped or the default TTL changed. */
    REPAIR_AFTER_ALTER,
    REVERSE,
    /** The reverse sync of a target that may have lost rows, which therefore deletes nothing from legacy. */
    SALVAGE,
    VERIFY,
    /** A verification that cannot open the gate, and whose units must not be lent to one that can. */
    COMPARE;

    public Task task() {
        return switch (this) {
            case BACKFILL, BATCH_BACKFILL, SALVAGE -> Task.COPY;
            case REPAIR, FOLLOW, REPAIR_AFTER_ALTER, REVERSE -> Task.REPAIR;
            case VERIFY, COMPARE -> Task.VERIFY;
        };
    }

    /** The pass covers the rows whose primary is one of these. */
    public Set<Role> sources() {
        return switch (this) {
            case BACKFILL, BATCH_BACKFILL, REPAIR, FOLLOW, REPAIR_AFTER_ALTER -> Set.of(Role.LEGACY);
            case REVERSE, SALVAGE -> Set.of(Role.TARGET);
            case VERIFY, COMPARE -> Set.of(Role.LEGACY, Role.TARGET);
        };
    }

    /** The routes of those of the rows that the pass covers, {@linkplain RouteFilter#of masked}. */
    Routes covered(Routes routes, ResolvedScope rows) {
        return RouteFilter.of(
                routes,
                rows,
                phase -> sources().contains(Role.primaryIn(phase))
                        && !(this == BATCH_BACKFILL && phase.isAtLeast(Phase.HANDOVER))
                        && (this != REPAIR_AFTER_ALTER || phase.isAtLeast(Phase.HANDOVER)));
    }

    /** Follow keeps no ledger: while one unit kept failing, its passes would never look at the others again. */
    public boolean resumes() {
        return this != FOLLOW;
    }

    /** Equal for passes of this kind over the same rows under the same schema, however their scopes were spelled. */
    public String ledgerName(Catalogs catalogs, String schemaFingerprint, Routes masked) {
        StringJoiner rows =
                new StringJoiner("\n").add(catalogs.target().id().orElse("")).add(schemaFingerprint);
        masked.cohorts().forEach(timeline -> rows.add(timeline.toString()));
        new TreeMap<>(masked.overrides()).forEach((account, timeline) -> rows.add(account + "=" + timeline));
        return catalogs.table().name() + "/" + this + "/"
                + UUID.nameUUIDFromBytes(rows.toString().getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return (this == BATCH_BACKFILL ? BACKFILL : this).name().toLowerCase(Locale.ROOT);
    }
}
