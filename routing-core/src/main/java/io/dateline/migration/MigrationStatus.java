package io.dateline.migration;

import io.dateline.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's migration, as recorded.
 *
 * @param version of the routes; 0 if there is no record yet
 * @param settled whether every instance serves by this version alone
 * @param fixed whether the settings fix the routes
 * @param moving whether a move has steps left
 * @param hold what the move waits for or, with none under way, what keeps rows in SHADOW_READ from going on, or
 *     that a sampled read has found the stores to differ
 * @param copyJobs the names of those running, in any process
 * @param mirror summed over the registered instances, each since it started
 * @param shadow likewise
 * @param generation which of the table's migrations the routes belong to, from 1
 */
public record MigrationStatus(
        String table,
        long version,
        boolean settled,
        boolean fixed,
        boolean moving,
        @Nullable Hold hold,
        List<Group> routes,
        List<Instance> instances,
        List<String> copyJobs,
        JournalDepth journal,
        MirrorCounts mirror,
        ShadowReport shadow,
        int generation,
        NextStep next) {

    /**
     * The accounts that share a route.
     *
     * @param cohorts their numbers, from 0 to 99
     * @param accountCount how many accounts have this route in place of their cohort's
     * @param accounts the first hundred of those
     */
    public record Group(List<Integer> cohorts, int accountCount, List<String> accounts, List<Stretch> timeline) {}

    /**
     * A range of row time in one phase.
     *
     * @param from null for the beginning
     * @param to null for no end
     * @param movingTo null if the rows are where they are meant to be
     * @param verified whether a clean verification stands, and is recent enough to open a gate
     */
    public record Stretch(
            @Nullable Instant from,
            @Nullable Instant to,
            Phase phase,
            @Nullable Phase movingTo,
            boolean verified) {}

    /**
     * A registered instance.
     *
     * @param version the routes that it serves by, having finished all writes under earlier ones
     * @param silent whether it has missed enough heartbeats for its lease to be ended
     * @param clockSkew by how much its clock is known to be ahead of the store's; negative if behind
     * @param targetProblem why it cannot use the target; null if it can, or has no need to
     */
    public record Instance(
            String id,
            long version,
            Instant lastSeen,
            boolean silent,
            boolean self,
            @Nullable String targetProblem,
            Duration clockSkew) {}
}
