package io.dateline.internal.read;

import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.plan.Plan;
import io.dateline.internal.plan.Step;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Cursor;
import io.dateline.internal.query.Delivery;
import io.dateline.internal.query.Grouping;
import io.dateline.internal.query.Ordering;
import io.dateline.internal.query.Rank;
import io.dateline.internal.route.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Builds the sources that run a plan: fetch, merge, then shape. */
final class Pipeline {

    private final Plan plan;
    private final BoundQuery query;
    private final Table table;
    private final Leaves leaves;
    private final Limits limits;
    private final Ordering mergeOrder;
    private @Nullable RankedSort ranking;

    Pipeline(Plan plan, Leaves leaves, Limits limits) {
        this.limits = limits;

        this.plan = plan;
        this.query = plan.query();
        this.table = query.table();
        this.leaves = leaves;
        this.mergeOrder = plan.mergeOrder();
    }

    Source build(Sparseness.ByShape earlier) {
        Source rows = query.search() == null ? openRoot(earlier) : new NearestRows(plan, leaves);
        Grouping grouping = query.grouping();
        if (grouping != null) {
            rows = new Groups(table, grouping, limits.maxGroups()).over(rows);
        }
        // Groups have been counted against their own cap.
        int cap = grouping == null ? limits.maxSortRows() : Integer.MAX_VALUE;
        if (!query.partitionColumns().isEmpty() && !query.limitsPartitionsInPlan()) {
            long perPartition = query.query().perPartitionLimit().orElseThrow();
            rows = new Sort(
                            table,
                            grouping == null ? mergeOrder : query.ordering(),
                            perPartition,
                            query.partitionColumns(),
                            cap)
                    .over(rows);
        }
        if (query.isRanked()) {
            ranking = new RankedSort(plan, cap);
            rows = ranking.over(rows);
        } else {
            Cells position = plan.position();
            if (position != null && !(query.delivery() instanceof Delivery.ByToken)) {
                rows = FilteredSource.filter(rows, row -> query.ordering().compare(row, position) > 0);
            }
            if (query.needsSort()) {
                rows = new Sort(table, query.ordering(), query.lastRow(), List.of(), cap).over(rows);
            }
        }
        return FilteredSource.window(
                rows, query.query().offset(), query.query().limit().orElse(Long.MAX_VALUE));
    }

    /** The cursor after each of the first rows that the built source gave. */
    IntFunction<String> cursors(List<Cells> given) {
        BoundQuery asked = query;
        Routes routes = plan.routes();
        if (query.search() != null) {
            return index -> {
                throw new InvalidRequestException(table.name(), "a vector search has no cursors. Raise its limit.");
            };
        } else if (ranking == null) {
            return index -> Cursor.of(asked, routes, given.get(index));
        }
        List<Rank> ranks = new ArrayList<>(List.of(ranking.start()));
        given.forEach(row -> ranks.add(ranks.get(ranks.size() - 1).past(asked, row)));
        return index -> Cursor.of(asked, routes, ranks.get(index + 1));
    }

    private Source openRoot(Sparseness.ByShape earlier) {
        boolean ahead = plan.readsAhead();
        if (plan.root() instanceof Step.Concat concat) {
            return new Concat(concat, child -> open(child, ahead), ahead).learningFrom(earlier.of(plan), plan.wanted());
        } else if (plan.root() instanceof Step.Union union && !query.selection().isScan()) {
            return new Union(union, child -> open(child, ahead), earlier.of(plan));
        }
        return open(plan.root(), ahead);
    }

    private Source open(Step step, boolean ahead) {
        if (step instanceof Step.Lookup lookup) {
            return leaves.open(lookup, lookup.pages(), mergeOrder, ahead);
        } else if (step instanceof Step.Scan scan) {
            return leaves.open(scan, ahead);
        } else if (step instanceof Step.Probe probe) {
            // A supplied legacy's lookups are sorted anyway.
            boolean sorted = leaves.isSupplied(probe.lookup().table());
            return sorted ? open(probe.lookup(), ahead) : probe(probe.lookup(), ahead);
        } else if (step instanceof Step.Merge merge) {
            return new Merge(Lists.lazily(merge.steps(), child -> open(child, ahead)), mergeOrder);
        } else if (step instanceof Step.Concat concat) {
            return new Concat(concat, child -> open(child, ahead), ahead);
        } else if (step instanceof Step.Union union) {
            return new Union(union, child -> open(child, ahead), null);
        }
        Step.Take take = (Step.Take) step;
        return FilteredSource.window(open(take.step(), false), 0, take.rows());
    }

    private Source probe(Step.Lookup together, boolean ahead) {
        List<Cells> found = new ArrayList<>();
        BlockingOperator probe = new BlockingOperator() {
            @Override
            public boolean add(Cells row) {
                found.add(row);
                return found.size() <= Sparseness.FEW_ROWS;
            }

            @Override
            public Source finish() {
                if (found.size() <= Sparseness.FEW_ROWS) {
                    found.sort(mergeOrder);
                    return BlockingOperator.rows(found);
                }
                found.clear();
                List<Step> apart = Lists.lazily(
                        together.partitions(),
                        partition -> new Step.Lookup(
                                together.table(),
                                List.of(partition),
                                together.ranges(),
                                together.keep(),
                                together.pages()));
                return open(new Step.Merge(apart), ahead);
            }
        };
        return probe.over(leaves.open(
                together, new Step.PageSize(Sparseness.FEW_ROWS + 1, Sparseness.FEW_ROWS + 1), mergeOrder, false));
    }
}
