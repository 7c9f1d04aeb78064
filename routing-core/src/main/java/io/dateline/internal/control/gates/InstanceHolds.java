package io.dateline.internal.control.gates;

import static java.util.stream.Collectors.joining;

import io.dateline.internal.control.membership.Member;
import io.dateline.migration.Hold;
import io.dateline.migration.Hold.Gate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The holds that come from a table's instances: those that are behind, silent, outdated or wrongly set up. */
record InstanceHolds(SharedState shared, List<Member> members) {
    private static final long MOST_SKEW_MILLIS = 2000;
    private static final long LEAST_SKEW_MILLIS = 250;

    /** The latest version that every instance serves by alone. */
    long everywhere() {
        return members.stream()
                .mapToLong(member -> member.progress().version())
                .min()
                .orElse(0);
    }

    /**
     * Names the instances that do not have a version yet.
     *
     * @param goingBack whether to pass over those that can no longer read rows in READ_TARGET. In any phase that a
     *     rollback leaves without a gate, they write to legacy, so reads are all that they could get wrong
     */
    Optional<Hold> behind(long version, boolean goingBack) {
        return hold(
                Gate.SETTLING,
                "Version " + version + " has yet to settle on %s.",
                member -> member.progress().version() < version
                        && !(goingBack && shared.plane().expirations().hasStoppedTargetReads(member)));
    }

    /** A step forward that could not settle would leave rows between two phases, for no gain. */
    Optional<Hold> silent() {
        return hold(Gate.SETTLING, "The next step awaits %s.", Member::silent);
    }

    Optional<Hold> unprepared(long version) {
        return hold(
                Gate.TARGET,
                "The target has yet to be reached by %s.",
                member -> member.progress().prepared() < version);
    }

    /** What keeps rows from any step forward until an operator has changed an instance. */
    Optional<Hold> unfit() {
        // Half of the margin each way keeps any two clocks within it.
        long margin = shared.settings()
                        .grace()
                        .minus(shared.settings().writeDeadline())
                        .toMillis()
                / 2;
        long mostSkew = Math.max(LEAST_SKEW_MILLIS, Math.min(MOST_SKEW_MILLIS, margin));
        return hold(
                        Gate.UPGRADE,
                        "An earlier release of Dateline runs in %s. Rows move forward once every instance has been upgraded. A rollback is possible meanwhile.",
                        Member::isOutdated)
                .or(() -> hold(
                        Gate.LAYOUT,
                        "The table's settings give it no new place or layout in %s. Deploy the new settings to every instance.",
                        member -> member.registration().stays() && !member.silent()))
                .or(() -> hold(
                        Gate.CLOCK,
                        "The clock is more than " + mostSkew
                                + " ms from the store's in %s, so a later write could lose to an earlier one. Put the clocks right.",
                        member -> Math.abs(member.skew()) > mostSkew && !member.silent()));
    }

    private Optional<Hold> hold(Gate gate, String reason, Predicate<Member> which) {
        String names =
                members.stream().filter(which).map(InstanceHolds::describe).collect(joining("; "));
        return names.isEmpty() ? Optional.empty() : Optional.of(new Hold(gate, reason.formatted(names)));
    }

    private static String describe(Member member) {
        String name = "instance " + member.id();
        if (member.silent()) {
            return name
                    + " (silent since %s: %s)"
                            .formatted(
                                    Instant.ofEpochMilli(member.lastHeard()),
                                    member.isOutdated()
                                            ? "evict it if it is dead"
                                            : "it is passed once its lease has run out. That needs every replica; with one down, evict it if it is dead");
        }
        return member.progress().problem() == null
                ? name
                : name + " (" + member.progress().problem() + ")";
    }
}
