package io.dateline.internal.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.internal.model.CqlValues;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value for every account of a table: the account's own, if it has an override, and otherwise its cohort's. Accounts
 * are named by their canonical text. Immutable.
 */
public final class AccountMap<V> {
    static final int COHORTS = 100;

    private final List<V> cohorts;
    private final Map<String, V> overrides;
    private final List<V> distinct;

    public AccountMap(List<V> cohorts, Map<String, V> overrides) {
        if (cohorts.size() != COHORTS) {
            throw new IllegalArgumentException("Expected " + COHORTS + " cohorts, got " + cohorts.size());
        }
        this.cohorts = List.copyOf(cohorts);
        this.overrides = Collections.unmodifiableMap(new HashMap<>(overrides));
        this.distinct = Stream.concat(cohorts.stream(), overrides.values().stream())
                .distinct()
                .toList();
    }

    /** Gives every cohort the same value. */
    public static <V> AccountMap<V> of(V all, Map<String, V> overrides) {
        return new AccountMap<>(Collections.nCopies(COHORTS, all), overrides);
    }

    static int cohortOf(String account) {
        return CqlValues.hash(ByteBuffer.wrap(account.getBytes(UTF_8)), COHORTS);
    }

    public V get(String account) {
        V own = overrides.get(account);
        return own != null ? own : cohorts.get(cohortOf(account));
    }

    public List<V> cohorts() {
        return cohorts;
    }

    public Map<String, V> overrides() {
        return overrides;
    }

    /** Each value that some cohort or override has, once. Those of the cohorts come first. */
    public List<V> distinct() {
        return distinct;
    }

    /** The same values, without the overrides that equal the value of their cohort. */
    public AccountMap<V> withoutRedundantOverrides() {
        Map<String, V> needed = new HashMap<>(overrides);
        boolean removed = needed.entrySet().removeIf(own -> own.getValue().equals(cohorts.get(cohortOf(own.getKey()))));
        return removed ? new AccountMap<>(cohorts, needed) : this;
    }

    /** Converts every value, calling {@code convert} once for each different one. */
    public <R> AccountMap<R> map(Function<V, R> convert) {
        Map<V, R> converted = new HashMap<>();
        Function<V, R> once = value -> converted.computeIfAbsent(value, convert);
        Map<String, R> own = new HashMap<>();
        overrides.forEach((account, value) -> own.put(account, once.apply(value)));
        return new AccountMap<>(cohorts.stream().map(once).toList(), own);
    }

    /** Combines each account's value with the one that it has in another map. */
    public <W> AccountMap<V> combine(AccountMap<W> other, BiFunction<V, W, V> combiner) {
        Map<String, V> own = new HashMap<>();
        Stream.concat(overrides.keySet().stream(), other.overrides.keySet().stream())
                .forEach(account -> own.put(account, combiner.apply(get(account), other.get(account))));
        return new AccountMap<>(
                IntStream.range(0, COHORTS)
                        .mapToObj(cohort -> combiner.apply(cohorts.get(cohort), other.cohorts.get(cohort)))
                        .toList(),
                own);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AccountMap<?> map && cohorts.equals(map.cohorts) && overrides.equals(map.overrides);
    }

    @Override
    public int hashCode() {
        return Objects.hash(cohorts, overrides);
    }
}
