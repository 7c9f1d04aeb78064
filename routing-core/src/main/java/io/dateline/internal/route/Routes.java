package io.dateline.internal.route;

import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The timeline of every account of one table: its own, if it has one, or else its cohort's. Immutable. */
public final class Routes {
    public static final int COHORTS = AccountMap.COHORTS;
    public static final Routes LEGACY = of(Timeline.LEGACY, Map.of());

    private final AccountMap<Timeline> timelines;
    private final Set<Phase> phases = EnumSet.noneOf(Phase.class);

    public Routes(AccountMap<Timeline> timelines) {
        this.timelines = timelines;
        timelines.distinct().forEach(timeline -> timeline.segments().forEach(segment -> phases.add(segment.phase())));
    }

    /** Takes the overrides by canonical account. */
    public Routes(List<Timeline> cohorts, Map<String, Timeline> overrides) {
        this(new AccountMap<>(cohorts, overrides));
    }

    public static Routes of(Timeline all, Map<String, Timeline> overrides) {
        return new Routes(AccountMap.of(all, overrides));
    }

    /** The routes that a table's settings fix. */
    public static Routes fixed(Table table, TableConfig.FixedRoutes fixed) {
        try {
            Map<String, Timeline> overrides = new HashMap<>();
            fixed.accounts().forEach((typed, route) -> {
                Instant cutover = route.cutover() == null ? fixed.route().cutover() : route.cutover();
                Timeline timeline = Timeline.of(table, new Route(route.phase(), cutover));
                String account = table.accounts().parse(typed);
                Timeline earlier = overrides.put(account, timeline);
                if (earlier != null && !earlier.equals(timeline)) {
                    throw new ConfigurationException(
                            table.name(),
                            "account %s is listed twice, with different routes. Keep one.".formatted(account));
                }
            });
            return of(Timeline.of(table, fixed.route()), overrides);
        } catch (InvalidRequestException e) {
            throw new ConfigurationException(requireNonNull(e.getMessage()), e);
        }
    }

    /** The cohort of a canonical account. A stored format: routes name cohorts by number. */
    public static int cohortOf(String account) {
        return AccountMap.cohortOf(account);
    }

    public Timeline of(String account) {
        return timelines.get(account);
    }

    public Timeline of(Table table, PartitionKey partitionKey) {
        List<Timeline> distinct = distinct();
        return distinct.size() == 1 ? distinct.get(0) : of(table.accounts().of(partitionKey));
    }

    /** The phase of the row with this primary key. */
    public Phase phaseOf(Table table, RowKey key) {
        return of(table.base(), table.baseKey(key).partition()).phaseAt(table.timeOf(key));
    }

    public AccountMap<Timeline> timelines() {
        return timelines;
    }

    public List<Timeline> cohorts() {
        return timelines.cohorts();
    }

    public Map<String, Timeline> overrides() {
        return timelines.overrides();
    }

    /** Each timeline that some account has, once. */
    public List<Timeline> distinct() {
        return timelines.distinct();
    }

    /** The phases that any rows are in. The caller must not change the set. */
    public Set<Phase> phases() {
        return phases;
    }

    /** Whether every row is in this phase. */
    public boolean isAllIn(Phase phase) {
        return phases.size() == 1 && phases.contains(phase);
    }

    /** The smallest range of time that holds all rows, of any account, that are in such a phase. */
    public Optional<TimeRange> span(Predicate<Phase> phases) {
        return distinct().stream()
                .flatMap(timeline -> timeline.segments().stream())
                .filter(segment -> phases.test(segment.phase()))
                .map(Timeline.Segment::times)
                .reduce(TimeRange::span);
    }

    /** A hash that is the same in every JVM. */
    public int fingerprint() {
        AccountMap<Integer> hashes =
                timelines.map(timeline -> timeline.toString().hashCode());
        int fingerprint = hashes.cohorts().hashCode();
        for (Map.Entry<String, Integer> override : hashes.overrides().entrySet()) {
            fingerprint += override.getKey().hashCode() * (override.getValue() | 1);
        }
        return fingerprint;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Routes routes && timelines.equals(routes.timelines);
    }

    @Override
    public int hashCode() {
        return timelines.hashCode();
    }
}
