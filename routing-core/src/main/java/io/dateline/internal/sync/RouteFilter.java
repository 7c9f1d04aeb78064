package io.dateline.internal.sync;

import static java.util.Objects.requireNonNull;

import io.dateline.Phase;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.sync.unit.UnitRunner;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cuts routes down to what a pass depends on. */
public final class RouteFilter {
    private RouteFilter() {}

    /**
     * The routes of those rows whose primary is one of the sources, with one phase for each source, and all other rows
     * in LEGACY. The result is unchanged by moves of other rows, and by steps that keep a row's source.
     */
    public static Routes of(Routes routes, ResolvedScope rows, Set<Role> sources) {
        return of(routes, rows, phase -> sources.contains(Role.primaryIn(phase)));
    }

    /** As above, for the rows in some phases. */
    static Routes of(Routes routes, ResolvedScope rows, Predicate<Phase> covered) {
        Map<Timeline, Timeline> masked = new HashMap<>();
        routes.distinct().forEach(timeline -> masked.put(timeline, mask(timeline, rows.times(), covered)));
        return select(routes, rows, timeline -> requireNonNull(masked.get(timeline)), Timeline.LEGACY);
    }

    /** The phases that any of the rows are in. */
    static Set<Phase> phases(Routes routes, ResolvedScope rows) {
        return phases(timelines(routes, rows), rows);
    }

    private static Set<Phase> phases(Collection<Timeline> timelines, ResolvedScope rows) {
        return timelines.stream()
                .flatMap(timeline -> timeline.during(rows.times()).stream())
                .map(Timeline.Segment::phase)
                .filter(phase -> phase != Phase.LEGACY || !rows.routedOnly())
                .collect(Collectors.toCollection(() -> EnumSet.noneOf(Phase.class)));
    }

    /** LEGACY if any of the accounts is there throughout or the scope's dates reach it, and TARGET if any row is there. */
    static Set<Phase> inOneStore(Routes routes, ResolvedScope rows) {
        Collection<Timeline> timelines = timelines(routes, rows);
        Set<Phase> phases = phases(timelines, rows);
        phases.retainAll(Set.of(Phase.LEGACY, Phase.TARGET));
        if (timelines.contains(Timeline.LEGACY)) {
            phases.add(Phase.LEGACY);
        }
        return phases;
    }

    /** Each timeline that one of the rows' accounts has, and an empty one for all other accounts. */
    private static Collection<Timeline> timelines(Routes routes, ResolvedScope rows) {
        return select(routes, rows, UnaryOperator.identity(), new Timeline(List.of()))
                .distinct();
    }

    private static Routes select(Routes routes, ResolvedScope rows, UnaryOperator<Timeline> inside, Timeline outside) {
        List<Timeline> cohorts = IntStream.range(0, Routes.COHORTS)
                .mapToObj(cohort ->
                        cohort < rows.cohorts() ? inside.apply(routes.cohorts().get(cohort)) : outside)
                .toList();
        Map<String, Timeline> overrides = new HashMap<>();
        Stream.of(routes.overrides().keySet(), rows.accounts(), rows.except())
                .flatMap(Set::stream)
                .forEach(account -> {
                    Timeline timeline = rows.hasAccount(account) ? inside.apply(routes.of(account)) : outside;
                    if (!timeline.equals(cohorts.get(Routes.cohortOf(account)))) {
                        overrides.put(account, timeline);
                    }
                });
        return new Routes(cohorts, overrides);
    }

    private static Timeline mask(Timeline timeline, TimeRange times, Predicate<Phase> covered) {
        Timeline masked = Timeline.LEGACY;
        for (Timeline.Segment segment : timeline.during(times)) {
            Role primary = Role.primaryIn(segment.phase());
            if (covered.test(segment.phase()) && UnitRunner.isSyncedFrom(primary, segment.phase())) {
                masked = masked.with(
                        segment.times(), any -> primary == Role.LEGACY ? Phase.SHADOW_READ : Phase.READ_TARGET);
            }
        }
        return masked;
    }
}
