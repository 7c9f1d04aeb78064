package io.dateline.internal.route;

import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.TableSpec;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The timeline of every account of one table: its own, if it has one, or else its cohort's. Immutable. */
public final class Routes {
    public static final int COHORTS = 100;
    public static final Routes LEGACY = of(Timeline.LEGACY, Map.of());

    private final List<Timeline> cohorts;
    private final Map<String, Timeline> overrides;
    private final List<Timeline> distinct;

    /** Takes the overrides by canonical account. */
    public Routes(List<Timeline> cohorts, Map<String, Timeline> overrides) {
        if (cohorts.size() != COHORTS) {
            throw new IllegalArgumentException("Expected " + COHORTS + " cohorts, got " + cohorts.size());
        }
        this.cohorts = List.copyOf(cohorts);
        this.overrides = Collections.unmodifiableMap(new HashMap<>(overrides));
        this.distinct = Stream.concat(cohorts.stream(), overrides.values().stream())
                .distinct()
                .toList();
    }

    public static Routes of(Timeline all, Map<String, Timeline> overrides) {
        return new Routes(Collections.nCopies(COHORTS, all), overrides);
    }

    /** The routes that a table's settings fix. */
    public static Routes fixed(Table table, TableSpec.FixedRoutes fixed) {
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
        return CqlValues.hash(ByteBuffer.wrap(account.getBytes(UTF_8)), COHORTS);
    }

    public Timeline of(String account) {
        Timeline own = overrides.get(account);
        return own != null ? own : cohorts.get(cohortOf(account));
    }

    public Timeline of(Table table, PartitionKey partitionKey) {
        return distinct.size() == 1 ? distinct.get(0) : of(table.accounts().of(partitionKey));
    }

    /** The phase of the row with this primary key. */
    public Phase phaseOf(Table table, RowKey key) {
        return of(table, key.partition()).phaseAt(table.timeOf(key));
    }

    public List<Timeline> cohorts() {
        return cohorts;
    }

    public Map<String, Timeline> overrides() {
        return overrides;
    }

    /** Each timeline that some account has, once. */
    public List<Timeline> distinct() {
        return distinct;
    }

    /** The smallest range of time that holds all rows, of any account, that are in such a phase. */
    public Optional<TimeRange> span(Predicate<Phase> phases) {
        return distinct.stream()
                .flatMap(timeline -> timeline.segments().stream())
                .filter(segment -> phases.test(segment.phase()))
                .map(Timeline.Segment::times)
                .reduce(TimeRange::span);
    }

    /** A hash that is the same in every JVM. */
    public int fingerprint() {
        Map<Timeline, Integer> hashes = new HashMap<>();
        distinct.forEach(timeline -> hashes.put(timeline, timeline.toString().hashCode()));
        int fingerprint = cohorts.stream().map(hashes::get).toList().hashCode();
        for (Map.Entry<String, Timeline> override : overrides.entrySet()) {
            fingerprint += override.getKey().hashCode() * (requireNonNull(hashes.get(override.getValue())) | 1);
        }
        return fingerprint;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Routes routes && cohorts.equals(routes.cohorts) && overrides.equals(routes.overrides);
    }

    @Override
    public int hashCode() {
        return Objects.hash(cohorts, overrides);
    }
}
