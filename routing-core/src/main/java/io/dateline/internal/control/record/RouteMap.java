package io.dateline.internal.control.record;

import static java.util.Objects.requireNonNull;

import io.dateline.Phase;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The track of every account of one table: its own, where that differs from its cohort's. Immutable. */
public final class RouteMap {
    public static final RouteMap LEGACY = of(Track.LEGACY);

    private final List<Track> cohorts;
    private final Map<String, Track> overrides;
    private final Set<Track> distinct = new LinkedHashSet<>();

    /** The accounts that share a track. Stored as JSON. */
    public record Group(Track track, List<Integer> cohorts, List<String> accounts) {}

    private RouteMap(List<Track> cohorts, Map<String, Track> overrides) {
        overrides.entrySet().removeIf(own -> own.getValue().equals(cohorts.get(Routes.cohortOf(own.getKey()))));
        this.cohorts = List.copyOf(cohorts);
        this.overrides = overrides;
        distinct.addAll(cohorts);
        distinct.addAll(overrides.values());
    }

    public static RouteMap of(Track all) {
        return new RouteMap(Collections.nCopies(Routes.COHORTS, all), new HashMap<>());
    }

    public static RouteMap of(List<Group> groups) {
        List<Track> cohorts = new ArrayList<>(LEGACY.cohorts);
        Map<String, Track> overrides = new HashMap<>();
        for (Group group : groups) {
            group.cohorts().forEach(cohort -> cohorts.set(cohort, group.track()));
            group.accounts().forEach(account -> overrides.put(account, group.track()));
        }
        return new RouteMap(cohorts, overrides);
    }

    public List<Group> groups() {
        Map<Track, Group> groups = new LinkedHashMap<>();
        distinct.forEach(track -> groups.put(track, new Group(track, new ArrayList<>(), new ArrayList<>())));
        for (int cohort = 0; cohort < cohorts.size(); cohort++) {
            requireNonNull(groups.get(cohorts.get(cohort))).cohorts().add(cohort);
        }
        new TreeMap<>(overrides)
                .forEach((account, track) ->
                        requireNonNull(groups.get(track)).accounts().add(account));
        return List.copyOf(groups.values());
    }

    public int overrideCount() {
        return overrides.size();
    }

    public Track of(String account) {
        Track own = overrides.get(account);
        return own != null ? own : cohorts.get(Routes.cohortOf(account));
    }

    /** Each track that some account has, once. */
    public Set<Track> tracks() {
        return distinct;
    }

    public Set<Track> tracks(ResolvedScope rows) {
        Set<Track> tracks = new LinkedHashSet<>(cohorts.subList(0, rows.cohorts()));
        Stream.concat(rows.accounts().stream(), rows.cohorts() == 0 ? Stream.empty() : overrides.keySet().stream())
                .filter(rows::hasAccount)
                .forEach(account -> tracks.add(of(account)));
        return tracks;
    }

    public Stream<Track.Span> spans() {
        return distinct.stream().flatMap(track -> track.spans().stream());
    }

    public List<Stage> stages(Predicate<Stage> which) {
        return spans().map(Track.Span::stage).filter(which).distinct().toList();
    }

    /** The stages of these accounts during these times, LEGACY included. */
    public List<Stage> stages(ResolvedScope rows) {
        return tracks(rows).stream()
                .flatMap(track -> track.during(rows.times()))
                .map(Track.Span::stage)
                .distinct()
                .toList();
    }

    public boolean any(Predicate<Stage> test) {
        return spans().map(Track.Span::stage).anyMatch(test);
    }

    /** The earliest row time that is past LEGACY, or on its way there. */
    public OptionalLong routedFrom() {
        return spans().filter(span -> span.stage().routed())
                .mapToLong(Track.Span::from)
                .min();
    }

    public RouteMap withStages(UnaryOperator<Stage> change) {
        return withStages(ResolvedScope.ROUTED, change);
    }

    public RouteMap withStages(ResolvedScope rows, UnaryOperator<Stage> change) {
        return withTracks(rows, track -> track.with(rows.times(), change));
    }

    /** Changes the tracks of these accounts, calling {@code change} once for each different one. */
    public RouteMap withTracks(ResolvedScope rows, UnaryOperator<Track> change) {
        Map<Track, Track> changed = new HashMap<>();
        List<Track> newCohorts = new ArrayList<>(cohorts);
        newCohorts.subList(0, rows.cohorts()).replaceAll(track -> changed.computeIfAbsent(track, change));
        Map<String, Track> own = new HashMap<>(overrides);
        Stream.concat(rows.accounts().stream(), rows.except().stream())
                .forEach(account -> own.put(account, of(account)));
        own.replaceAll((account, track) -> rows.hasAccount(account) ? changed.computeIfAbsent(track, change) : track);
        return new RouteMap(newCohorts, own);
    }

    /** Sets every goal to the phase that these routes give, with no gates on the way. */
    public RouteMap aimedAt(Routes routes) {
        Map<String, Track> own = new HashMap<>();
        Stream.concat(overrides.keySet().stream(), routes.overrides().keySet().stream())
                .forEach(account -> own.put(account, aimed(of(account), routes.of(account))));
        return new RouteMap(
                IntStream.range(0, cohorts.size())
                        .mapToObj(cohort ->
                                aimed(cohorts.get(cohort), routes.cohorts().get(cohort)))
                        .toList(),
                own);
    }

    /** The routes that one part of each stage gives: its phase, or its goal. */
    public Routes routes(Function<Stage, Phase> phase) {
        Map<Track, Timeline> timelines = new HashMap<>();
        Function<Track, Timeline> timelineOf =
                track -> timelines.computeIfAbsent(track, absent -> track.timeline(phase));
        List<Timeline> ofCohorts = cohorts.stream().map(timelineOf).toList();
        Map<String, Timeline> own = new HashMap<>();
        overrides.forEach((account, track) -> {
            Timeline timeline = timelineOf.apply(track);
            if (!timeline.equals(ofCohorts.get(Routes.cohortOf(account)))) {
                own.put(account, timeline);
            }
        });
        return new Routes(ofCohorts, own);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RouteMap map && cohorts.equals(map.cohorts) && overrides.equals(map.overrides);
    }

    @Override
    public int hashCode() {
        return Objects.hash(cohorts, overrides);
    }

    private static Track aimed(Track track, Timeline timeline) {
        Track aimed = track;
        for (Timeline.Segment segment : timeline.segments()) {
            aimed = aimed.with(segment.times(), stage -> stage.headingFor(segment.phase(), true));
        }
        return aimed;
    }
}
