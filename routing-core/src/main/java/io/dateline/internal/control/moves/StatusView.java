package io.dateline.internal.control.moves;

import io.dateline.internal.control.membership.Member;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.Track;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.MigrationStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The record and its instances, as an operator is shown them. */
final class StatusView {
    private static final int ACCOUNTS_SHOWN = 100;

    private StatusView() {}

    static List<MigrationStatus.Instance> instances(List<Member> members, String self) {
        return members.stream()
                .map(member -> new MigrationStatus.Instance(
                        member.id(),
                        member.progress().version(),
                        Instant.ofEpochMilli(member.lastHeard()),
                        member.silent(),
                        member.id().equals(self),
                        member.progress().problem(),
                        Duration.ofMillis(member.skew())))
                .toList();
    }

    /** Groups accounts by what an operator sees of their tracks. */
    static List<MigrationStatus.Group> groups(RouteMap map) {
        return map.withTracks(ResolvedScope.ROUTED, Track::visible).groups().stream()
                .map(group -> new MigrationStatus.Group(
                        List.copyOf(group.cohorts()),
                        group.accounts().size(),
                        group.accounts().stream().limit(ACCOUNTS_SHOWN).toList(),
                        group.track().stretches()))
                .toList();
    }
}
