package io.dateline.internal.control.record;

import static java.util.Objects.requireNonNull;

import io.dateline.Phase;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.AccountMap;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The track of every account of one table: its own, where that differs from its cohort's. Immutable. */
public final class RouteMap {
    public static final RouteMap LEGACY = of(Track.LEGACY);

    private final AccountMap<Track> byAccount;

    /** The accounts that share a track. Stored as JSON. */
    public record Group(Track track, List<Integer> cohorts, List<String> accounts) {}

    private RouteMap(AccountMap<Track> byAccount) {
        this.byAccount = byAccount.withoutRedundantOverrides();
    }

    public static RouteMap of(Track all) {
        return new RouteMap(AccountMap.of(all, Map.of()));
    }

    public static RouteMap of(List<Group> groups) {
        List<Track> cohorts = new ArrayList<>(LEGACY.byAccount.cohorts());
        Map<String, Track> overrides = new HashMap<>();
        for (Group group : groups) {
            group.cohorts().forEach(cohort -> cohorts.set(cohort, group.track()));
            group.accounts().forEach(account -> overrides.put(account, group.track()));
        }
        return new RouteMap(new AccountMap<>(cohorts, overrides));
    }

    public List<Group> groups() {
        Map<Track, Group> groups = new LinkedHashMap<>();
        List<Track> cohorts = byAccount.cohorts();
        byAccount
                .distinct()
                .forEach(track -> groups.put(track, new Group(track, new ArrayList<>(), new ArrayList<>())));
        for (int cohort = 0; cohort < cohorts.size(); cohort++) {
            requireNonNull(groups.get(cohorts.get(cohort))).cohorts().add(cohort);
        }
        new TreeMap<>(byAccount.overrides())
                .forEach((account, track) ->
                        requireNonNull(groups.get(track)).accounts().add(account));
        return List.copyOf(groups.values());
    }

    public int overrideCount() {
        return byAccount.overrides().size();
    }

    public Track of(String account) {
        return byAccount.get(account);
    }

    /** Each track that some account has, once. */
    public Set<Track> tracks() {
        return new LinkedHashSet<>(byAccount.distinct());
    }

    public Set<Track> tracks(ResolvedScope rows) {
        Set<Track> tracks = new LinkedHashSet<>(byAccount.cohorts().subList(0, rows.cohorts()));
        Stream.concat(
                        rows.accounts().stream(),
                        rows.cohorts() == 0 ? Stream.empty() : byAccount.overrides().keySet().stream())
                .filter(rows::hasAccount)
                .forEach(account -> tracks.add(of(account)));
        return tracks;
    }

    public Stream<Track.Span> spans() {
        return byAccount.distinct().stream().flatMap(track -> track.spans().stream());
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

    public List<Stage> stages(String account, TimeRange times) {
        return of(account).during(times).map(Track.Span::stage).toList();
    }

    /** The greatest of a version that each stage has; 0 if there is none. */
    public long latest(ToLongFunction<Stage> version) {
        return spans().map(Track.Span::stage).mapToLong(version).max().orElse(0);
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
        List<Track> newCohorts = new ArrayList<>(byAccount.cohorts());
        newCohorts.subList(0, rows.cohorts()).replaceAll(track -> changed.computeIfAbsent(track, change));
        Map<String, Track> own = new HashMap<>(byAccount.overrides());
        Stream.concat(rows.accounts().stream(), rows.except().stream())
                .forEach(account -> own.put(account, of(account)));
        own.replaceAll((account, track) -> rows.hasAccount(account) ? changed.computeIfAbsent(track, change) : track);
        return new RouteMap(new AccountMap<>(newCohorts, own));
    }

    /** Sets every goal to the phase that these routes give, with no gates on the way. */
    public RouteMap aimedAt(Routes routes) {
        return new RouteMap(byAccount.combine(routes.timelines(), RouteMap::aimed));
    }

    /** The routes that one part of each stage gives: its phase, or its goal. */
    public Routes routes(Function<Stage, Phase> phase) {
        return new Routes(byAccount.map(track -> track.timeline(phase)).withoutRedundantOverrides());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RouteMap map && byAccount.equals(map.byAccount);
    }

    @Override
    public int hashCode() {
        return byAccount.hashCode();
    }

    private static Track aimed(Track track, Timeline timeline) {
        Track aimed = track;
        for (Timeline.Segment segment : timeline.segments()) {
            aimed = aimed.with(segment.times(), stage -> stage.headingFor(segment.phase(), true));
        }
        return aimed;
    }
}
