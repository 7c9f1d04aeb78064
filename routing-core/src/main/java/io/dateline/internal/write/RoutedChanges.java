package io.dateline.internal.write;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Changes sorted by the phase of the rows they touch. A delete that spans phases is in each, for that phase's time. */
record RoutedChanges(Map<Phase, List<Change>> byPhase) {

    static RoutedChanges of(Table table, Routes routes, List<Change> changes) {
        Map<Phase, List<Change>> byPhase = new EnumMap<>(Phase.class);
        for (Change change : changes) {
            Timeline timeline = routes.of(table, change.partition());
            if (change instanceof Change.Delete delete) {
                for (Timeline.Segment segment : timeline.during(delete.times())) {
                    in(segment.phase(), byPhase).add(delete.during(segment.times()));
                }
            } else {
                in(timeline.phaseAt(change.times().from()), byPhase).add(change);
            }
        }
        byPhase.keySet().forEach(phase -> checkWritable(table, phase));
        return new RoutedChanges(byPhase);
    }

    private static List<Change> in(Phase phase, Map<Phase, List<Change>> byPhase) {
        return byPhase.computeIfAbsent(phase, absent -> new ArrayList<>());
    }

    static void checkWritable(Table table, Phase phase) {
        if (phase != Phase.TARGET && table.legacyKind().hasOwnWriters()) {
            throw new InvalidRequestException(
                    table.name(),
                    "these rows are in %s, and its supplied legacy is their only writer until TARGET. Write them there, and load them by sync."
                            .formatted(phase));
        }
    }

    boolean isAllIn(Phase phase) {
        return byPhase.size() == 1 && byPhase.containsKey(phase);
    }

    /** The stores that must acknowledge, each with the time that it must have tables for. */
    Map<Role, TimeRange> needs() {
        Map<Role, TimeRange> needs = new EnumMap<>(Role.class);
        byPhase.forEach((phase, changes) -> {
            TimeRange times = Change.span(changes);
            for (Role role : Role.values()) {
                if (role.acknowledgesIn(phase)) {
                    needs.merge(role, times, TimeRange::span);
                }
            }
        });
        return needs;
    }
}
