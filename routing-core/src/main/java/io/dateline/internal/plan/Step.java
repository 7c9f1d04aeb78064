package io.dateline.internal.plan;

import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.ReadLimits;
import io.dateline.internal.store.TokenSpan;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node of a plan. Lists of children may be lazy views, so a plan costs only as much as is read of it. */
public sealed interface Step {

    /** Rows per page: the first page, and the most that later ones grow to. */
    record PageSize(int first, int largest) {}

    /** A read of one physical table. */
    sealed interface Leaf extends Step {
        PhysicalTable table();
    }

    /**
     * One statement. Either its partitions differ in one column, or its ranges in their last, which becomes an IN.
     *
     * @param partitions in ascending order
     * @param ranges in reading order
     * @param keep the rows outside this time belong to another store; ALL where the ranges see to that
     */
    record Lookup(
            PhysicalTable table,
            List<PhysicalPartitionKey> partitions,
            List<KeyRange> ranges,
            TimeRange keep,
            PageSize pages)
            implements Leaf {

        public boolean hasIn() {
            return partitions.size() > 1 || ranges.size() > 1;
        }

        /** Statements that keep to a store's limits, and give its rows one after another. */
        public List<Lookup> within(ReadLimits limits) {
            return Lists.chunks(partitions, limits.partitions()).stream()
                    .flatMap(some -> Lists.chunks(ranges, limits.product()).stream()
                            .map(someRanges -> new Lookup(table, some, someRanges, keep, pages)))
                    .toList();
        }

        /** A time that holds every row that it can give. */
        public TimeRange times() {
            Table logical = table.logical();
            return partitions.stream()
                    .limit(logical.fixesTime(logical.partitionSize()) ? partitions.size() : 1)
                    .flatMap(partition -> ranges.stream().map(range -> range.times(logical, partition.logical())))
                    .reduce(TimeRange::span)
                    .orElseThrow()
                    .intersect(keep);
        }
    }

    /**
     * Partitions that are probably almost empty, but whose rows are needed in an order that IN cannot give. They are
     * read with one statement and sorted, and one by one if that finds too many rows.
     */
    record Probe(Lookup lookup) implements Step {}

    /**
     * A span of one table's partitions, less the rows that are routed to the other store.
     *
     * @param start if not null, the span begins there
     */
    record Scan(
            PhysicalTable table, TokenSpan span, @Nullable Start start, PageSize pages) implements Leaf {}

    /**
     * Where a scan goes on.
     *
     * @param afterRow a row of the partition, if the rest of that is to be read too
     */
    record Start(PhysicalPartitionKey partition, @Nullable RowKey afterRow) {}

    /**
     * Each step's rows follow those of the step before.
     *
     * @param sparse for each step, one that gives the same rows, with fewer requests if they are few
     */
    record Concat(List<Step> steps, List<Step> sparse) implements Step {
        public Concat(List<Step> steps) {
            this(steps, steps);
        }
    }

    /** The steps' rows interleave, and each step's are in order. */
    record Merge(List<Step> steps) implements Step {}

    /**
     * The steps' rows as they arrive.
     *
     * @param sparse as in a {@link Concat}
     */
    record Union(List<Step> steps, List<Step> sparse) implements Step {
        public Union(List<Step> steps) {
            this(steps, steps);
        }
    }

    /** The first rows of a step. */
    record Take(long rows, Step step) implements Step {}
}
