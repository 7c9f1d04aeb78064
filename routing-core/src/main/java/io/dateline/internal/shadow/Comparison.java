package io.dateline.internal.shadow;

import static java.util.Objects.requireNonNull;

import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.Query;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Delivery;
import io.dateline.internal.query.Selection;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.migration.Scope;
import io.dateline.migration.ShadowReport.Outcome;
import io.dateline.migration.ShadowSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Compares one sampled read. The two answers are never read at one instant, and a write reaches the target after
 * legacy, so a difference means nothing at first sight. It counts only if the same row differs in the same way, neither
 * store's version of it changing, through a series of further readings.
 */
final class Comparison {
    /** Enough that a row which flips between two values is most unlikely to be caught the same way each time. */
    private static final int SIGHTINGS = 10;

    private final Sample sample;
    private final ShadowRunner replayer;
    private final BoundQuery query;

    /** Which rows a part of an unordered scan has is up to each store, so the caller's are looked up by key. */
    private final boolean byKey;

    Comparison(Sample sample, ShadowRunner replayer) {
        BoundQuery asked = sample.query();
        OptionalLong taken = sample.stoppedAt();
        this.sample = sample;
        this.replayer = replayer;
        this.byKey = Shape.isUnordered(asked) && (taken.isPresent() || asked.delivery() instanceof Delivery.ByToken);
        this.query = taken.isEmpty() || byKey ? asked : replayer.bind(limit(asked.query(), taken.getAsLong()));
    }

    /** Asks the store that the caller did not, and records both stores' times. */
    boolean agreesAtOnce(ShadowStatistics findings) {
        Shape shape = new Shape(query);
        List<BoundQuery> reads = byKey ? lookups() : List.of(query);
        Answer legacy = sample.answerFrom(Role.LEGACY).orElseGet(() -> legacy(reads, shape, Focus.ALL));
        Answer target = sample.answerFrom(Role.TARGET).orElseGet(() -> target(reads, shape, Focus.ALL, legacy));
        if (!byKey) {
            findings.timed(legacy.nanos(), target.nanos());
        }
        return legacy.hasRowsOf(target) && legacy.sequence() == target.sequence();
    }

    /**
     * Reads both stores again and again, until the difference goes away, changes, or has lasted.
     *
     * @param onMismatch takes rows among which is one that differs, and its description
     */
    Outcome recheck(
            ShadowSettings settings,
            BooleanSupplier comparable,
            ShadowStatistics findings,
            BiConsumer<ResolvedScope, String> onMismatch) {
        BoundQuery wide = byKey ? query : replayer.bind(widened());
        Shape shape = new Shape(wide, FloatingSums.measured(wide));
        List<BoundQuery> reads = byKey ? lookups() : List.of(wide);
        Deadline longEnough = Deadline.in(settings.recheck().plus(settings.timeout()));
        Focus focus = Focus.ALL;
        Map<Object, Difference> lasting = new LinkedHashMap<>();
        for (int sightings = 0; sightings < 2 || (sightings < SIGHTINGS && !longEnough.hasPassed()); ) {
            Futures.pause(settings.recheck().dividedBy(SIGHTINGS - 1));
            Answer legacy = legacy(reads, shape, focus);
            Answer target = target(reads, shape, focus, legacy);
            boolean held = legacy.holdsItsFocus() && target.holdsItsFocus();
            Map<Object, Difference> unlike = held ? Difference.between(shape, legacy, target) : Map.of();
            boolean sameRows = legacy.hasRowsOf(target) || (held && unlike.isEmpty() && focus.equals(Focus.ALL));
            if (sameRows && legacy.sequence() == target.sequence()) {
                return Outcome.MATCHED;
            }
            if (!sameRows && !held) {
                Focus narrower = legacy.partUnlike(target).orElse(focus);
                if (narrower.equals(focus)) {
                    return Outcome.UNCONFIRMED;
                }
                focus = narrower;
                continue;
            }
            Map<Object, Difference> seen = sameRows ? Difference.inOrder(legacy, target) : unlike;
            if (sightings++ == 0) {
                lasting.putAll(seen);
            }
            lasting.entrySet().removeIf(first -> !first.getValue().lastsUntil(seen.get(first.getKey()), shape));
            if (lasting.isEmpty() || !comparable.getAsBoolean()) {
                return Outcome.UNCONFIRMED;
            }
        }
        findings.mismatched(partitions(), lasting.values());
        Difference first = lasting.values().iterator().next();
        onMismatch.accept(rowsOf(first), first.kind() + " " + (first.key().isEmpty() ? partitions() : first.key()));
        return Outcome.MISMATCHED;
    }

    /** The row's account at its time or, for a group or an order, all that the query selects. */
    private ResolvedScope rowsOf(Difference difference) {
        Table table = query.table();
        Cells row = difference.legacy() != null ? difference.legacy() : difference.target();
        if (row != null && query.grouping() == null) {
            RowKey key = row.key(table);
            return rowsOf(List.of(key.partition()), TimeRange.at(table.timeOf(key)));
        }
        Selection selection = query.selection();
        return selection.isScan()
                ? ResolvedScope.ROUTED.during(selection.times())
                : rowsOf(selection.partitions(), selection.times());
    }

    private ResolvedScope rowsOf(List<PartitionKey> partitions, TimeRange times) {
        Set<String> accounts =
                partitions.stream().map(query.table().accounts()::of).collect(Collectors.toSet());
        return new ResolvedScope(Scope.all(), 0, accounts, Set.of(), times, true);
    }

    private Answer legacy(List<BoundQuery> reads, Shape shape, Focus focus) {
        return replayer.legacy(reads, sample.routes(), new Answer(shape, focus), shape);
    }

    private Answer target(List<BoundQuery> reads, Shape shape, Focus focus, Answer legacy) {
        return replayer.target(reads, sample.routes(), new Answer(shape, focus), shape, legacy.nanos());
    }

    /** The query with the rows that its offset skips, since one missing there shifts all that follow. */
    private Query widened() {
        Query wide = query.query().offset(0).select(FloatingSums.measuresFor(query));
        return wide.limit().isPresent() ? limit(wide, query.lastRow()) : wide;
    }

    private List<BoundQuery> lookups() {
        Table table = query.table();
        Query fields = Query.all().select(query.query().fields().toArray(Field[]::new));
        Query like = query.query().consistency().map(fields::consistency).orElse(fields);
        return Lists.lazily(sample.held(), row -> {
            RowKey key = row.key(table);
            return replayer.bind(like.and(IntStream.range(0, key.size())
                    .mapToObj(i -> Condition.eq(
                            table.column(i).name(),
                            requireNonNull(CqlValues.decode(table.column(i).type(), key.get(i)))))
                    .toArray(Condition[]::new)));
        });
    }

    private String partitions() {
        List<PartitionKey> all = query.selection().partitions();
        return query.selection().isScan()
                ? "all"
                : query.table().describe(all.get(0)) + (all.size() > 1 ? " and " + (all.size() - 1) + " more" : "");
    }

    private static Query limit(Query query, long rows) {
        return query.limit((int) Math.min(rows, Integer.MAX_VALUE));
    }
}
