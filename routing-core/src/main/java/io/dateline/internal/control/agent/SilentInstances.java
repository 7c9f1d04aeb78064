package io.dateline.internal.control.agent;

import static java.util.Objects.requireNonNull;

import io.dateline.Phase;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.Expirations;
import io.dateline.internal.control.membership.Member;
import io.dateline.internal.control.membership.Peers;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.AuditEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Ends the leases of a table's silent instances, and removes each once it can no longer be serving. Methods block. */
public record SilentInstances(SharedState shared) {

    /** One round. Gives the wait before the next. */
    public Duration turn() {
        Peers peers = shared.membership().peers();
        List<Member> gone = shared.members().list().stream()
                .filter(member -> peers.isEvicted(member.id()) || (member.silent() && !member.isOutdated()))
                .toList();
        if (gone.isEmpty()) {
            return shared.plane().routine();
        }
        Expirations expirations = shared.plane().expirations();
        String self = shared.membership().id();
        Map<Boolean, List<Member>> byEviction =
                gone.stream().collect(Collectors.partitioningBy(member -> peers.isEvicted(member.id())));
        requireNonNull(byEviction.get(true)).forEach(member -> remove(member, self, "an operator has evicted it"));
        List<Member> silent = requireNonNull(byEviction.get(false));
        // All are marked here first, since a rollback must not wait for a target that is down.
        silent.forEach(expirations::mark);
        boolean inTarget = shared.catalogs().legacy() != null
                && shared.records().read().map().any(stage -> stage.wasTarget() || stage.goal() == Phase.TARGET);
        for (Member member : silent) {
            if (inTarget) {
                expirations.markIn(shared.catalogs().target().store(), member);
            }
            if (expirations.hasStopped(member, inTarget)) {
                remove(member, self, "its lease has run out");
            }
        }
        return shared.settings().poll();
    }

    /** Voids the table's verification first, so that no step is taken on it once the instance is not waited for. */
    public void remove(Member member, String by, String reason) {
        String detail = "Instance %s, silent since %s: %s"
                .formatted(member.id(), Instant.ofEpochMilli(member.lastHeard()), reason);
        // Every instance comes to this at about the same time, and the first is enough.
        if (shared.members().listAll().stream().anyMatch(listed -> listed.id().equals(member.id()))) {
            shared.records()
                    .update(current -> current.head().notes().stream()
                                    .anyMatch(note -> note.detail().startsWith("Instance " + member.id()))
                            ? current
                            : current.noting(by, AuditEntry.Action.EVICTION, detail)
                                    .voiding(
                                            ResolvedScope.ROUTED,
                                            by,
                                            "the evicted instance may have left a write in one store"));
            shared.members().remove(member);
            shared.membership().announce(shared.owner());
        }
    }
}
