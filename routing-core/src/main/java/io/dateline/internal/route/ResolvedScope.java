package io.dateline.internal.route;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.migration.Scope;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A {@link Scope} checked against its table.
 *
 * @param cohorts it holds the cohorts numbered below this
 * @param accounts canonical
 * @param except canonical
 * @param routedOnly whether rows in LEGACY are left out, because the scope stated no cutover
 */
public record ResolvedScope(
        Scope scope, int cohorts, Set<String> accounts, Set<String> except, TimeRange times, boolean routedOnly) {

    /** Every row that is past LEGACY. */
    public static final ResolvedScope ROUTED =
            new ResolvedScope(Scope.all(), Routes.COHORTS, Set.of(), Set.of(), TimeRange.ALL, true);

    /** Resolves a scope, or refuses one that names a malformed account or a time that the table lacks. */
    public static ResolvedScope of(Table table, Scope scope) {
        TimeRange times = new TimeRange(
                scope.from() == null ? Long.MIN_VALUE : scope.from().toEpochMilli(),
                scope.to() == null ? Long.MAX_VALUE : scope.to().toEpochMilli());
        if (table.time() == null && !times.equals(TimeRange.ALL)) {
            throw new InvalidRequestException(
                    table.name(), "it has no time, so a date cannot divide it. Remove the dates, or name a time.");
        }
        return new ResolvedScope(
                scope,
                scope.percent(),
                canonical(table, scope.accounts()),
                canonical(table, scope.except()),
                times,
                scope.from() == null && table.time() != null);
    }

    /** The same accounts, at other times. */
    public ResolvedScope during(TimeRange other) {
        return new ResolvedScope(scope, cohorts, accounts, except, other, routedOnly);
    }

    /** Whether a canonical account is among these. */
    public boolean hasAccount(String account) {
        return !except.contains(account)
                && (cohorts == Routes.COHORTS || accounts.contains(account) || Routes.cohortOf(account) < cohorts);
    }

    /** Whether a row of one of these accounts is among these, given its time and phase. */
    public boolean has(long time, Phase phase) {
        return times.contains(time) && !(routedOnly && phase == Phase.LEGACY);
    }

    /** The cohorts in which these accounts lie. */
    public Set<Integer> touchedCohorts() {
        return Stream.concat(
                        IntStream.range(0, cohorts).boxed(), accounts.stream().map(Routes::cohortOf))
                .collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return scope.toString();
    }

    private static Set<String> canonical(Table table, List<String> typed) {
        return typed.stream().map(table.accounts()::parse).collect(Collectors.toCollection(HashSet::new));
    }
}
