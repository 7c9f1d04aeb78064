package io.dateline.internal.read;

import static java.util.Objects.requireNonNull;

import io.dateline.Limits;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.Release;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.plan.Plan;
import io.dateline.internal.plan.Step;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Filter;
import io.dateline.internal.query.Ordering;
import io.dateline.internal.query.StoreFilter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Opens the lookups and scans of one plan, and divides its conditions between each store and the client. */
final class Leaves {
    private final Plan plan;
    private final BoundQuery query;
    private final Table table;
    private final Select.Factory selects;
    private final SuppliedRows.@Nullable Access supplied;
    private final Requests requests;
    private final Limits limits;
    private final BitSet columns;
    private final List<StoreFilter> storeFilters = new ArrayList<>(0);
    private final List<Filter> tests = new ArrayList<>(0);

    /** No index gives rows against their clustering order, so where one is needed they are sorted here. */
    private final boolean reversesInClient;

    Leaves(
            Plan plan,
            Select.Factory selects,
            SuppliedRows.@Nullable Access supplied,
            Requests requests,
            Limits limits) {
        this.limits = limits;
        this.plan = plan;
        this.query = plan.query();
        this.table = query.table();
        this.selects = selects;
        this.supplied = supplied;
        this.requests = requests;
        this.columns = query.neededColumns();

        for (Filter filter : query.selection().residual()) {
            StoreFilter inStore = filter.inStore();
            if (inStore != null) {
                storeFilters.add(inStore);
            }
            if (inStore == null || !inStore.isInexact() || query.query().isExact()) {
                tests.add(filter);
            }
        }
        this.reversesInClient =
                query.delivery().reversed() && storeFilters.stream().anyMatch(StoreFilter::isInexact);
        if (query.meetsUnservedRows() || reversesInClient) {
            columns.set(0, table.keySize());
        }
    }

    boolean isSupplied(PhysicalTable from) {
        return supplied != null && from.role() == Role.LEGACY;
    }

    Source open(Step.Lookup lookup, Step.PageSize pages, Ordering order, boolean ahead) {
        if (supplied != null && isSupplied(lookup.table())) {
            return FilteredSource.filter(supplied.lookup(lookup, order, requests), row -> keeps(lookup.table(), row));
        }
        Source rows = dividing(lookup, pages, ahead);
        return reversesInClient
                ? new Sort(table, order, Long.MAX_VALUE, List.of(), limits.maxSortRows()).over(rows)
                : rows;
    }

    Source open(Step.Scan scan, boolean ahead) {
        return supplied != null && isSupplied(scan.table())
                ? FilteredSource.filter(supplied.scan(requests), keep(scan))
                : pages(scan, scan.pages(), ahead, keep(scan));
    }

    /** The nearest rows that a leaf's table has, including those that {@link #keep} would drop. */
    Source nearest(Step.Leaf leaf, int rows) {
        leaf.table().checkHas(requireNonNull(query.search()).index());
        return new Pages(
                requests, select(leaf, required(leaf), rows), null, new Step.PageSize(rows, rows), false, row -> true);
    }

    /** Which of a leaf's rows belong in the result. */
    Predicate<Cells> keep(Step.Leaf leaf) {
        Predicate<Cells> keep = row -> keeps(leaf.table(), row);
        TimeAxis time = timeToTest(leaf);
        if (leaf instanceof Step.Lookup lookup && time != null) {
            return keep.and(row -> lookup.keep().contains(time.millisOf(requireNonNull(row.get(time.column())))));
        } else if (leaf instanceof Step.Scan scan
                && scan.start() != null
                && scan.start().afterRow() != null) {
            PhysicalPartitionKey partition = scan.start().partition();
            Cells last = Cells.of(scan.start().afterRow());
            return keep.and(row -> !scan.table().partitionOf(row.key(table)).equals(partition)
                    || query.ordering().compare(row, last) > 0);
        }
        return keep;
    }

    private Source dividing(Step.Lookup lookup, Step.PageSize pages, boolean ahead) {
        Source whole = pages(lookup, pages, ahead, keep(lookup));
        if (!lookup.hasIn()) {
            return whole;
        }
        return new SplitOnRefusal(
                whole,
                () -> Optional.of(lookup.within(requests.limitsOf(lookup.table())))
                        .filter(parts -> parts.size() > 1)
                        .map(parts -> new Concat(
                                new Step.Concat(List.copyOf(parts)),
                                part -> dividing((Step.Lookup) part, pages, ahead),
                                ahead)));
    }

    private Source pages(Step.Leaf leaf, Step.PageSize pages, boolean ahead, Predicate<Cells> keep) {
        List<StoreFilter> required = required(leaf);
        Select least = select(leaf, required, 0);
        List<StoreFilter> all = storeFilters.size() == required.size()
                ? required
                : storeFilters.stream()
                        .filter(filter -> isRequired(leaf, filter) || mayApply(leaf, filter))
                        .toList();
        Select most = all.size() == required.size() ? null : select(leaf, all, 0);
        return most == null || most.isAvoided()
                ? new Pages(requests, least, null, pages, ahead, keep)
                : new Pages(requests, most, least, pages, ahead, keep);
    }

    /** Refuses a table that lacks an index which the query cannot do without. */
    private List<StoreFilter> required(Step.Leaf leaf) {
        if (storeFilters.isEmpty()) {
            return List.of();
        }
        List<StoreFilter> required =
                storeFilters.stream().filter(filter -> isRequired(leaf, filter)).toList();
        required.forEach(filter -> leaf.table().checkHas(requireNonNull(filter.index())));
        return required;
    }

    /**
     * Without its index, such a condition would give other rows, or take a scan of the whole table. One of legacy's period
     * tables that lacks the index is scanned all the same, as it would be without Dateline.
     */
    private boolean isRequired(Step.Leaf leaf, StoreFilter filter) {
        Index index = filter.index();
        return index != null
                && (!index.isExact()
                        || query.search() != null
                        || (query.selection().isScan()
                                && (leaf.table().role() == Role.TARGET
                                        || leaf.table().has(index))));
    }

    private boolean mayApply(Step.Leaf leaf, StoreFilter filter) {
        PhysicalTable from = leaf.table();
        if (from.converts(filter.column())
                || (leaf instanceof Step.Lookup lookup
                        && filter.column() < restrictedColumns(lookup.ranges().get(0)))) {
            return false;
        } else if (filter.index() != null) {
            return from.has(filter.index())
                    && (reversesInClient || !query.delivery().reversed());
        }
        // Before that release, a replica that had missed a write could pass a row by its old value (CASSANDRA-8273).
        Release release = requests.releaseOf(from);
        return switch (release.dialect()) {
            case CASSANDRA -> release.isCassandra("3.11.7");
            case SCYLLADB -> true;
            // It takes no range beside an IN.
            case KEYSPACES -> !(leaf instanceof Step.Lookup lookup && lookup.hasIn());
        };
    }

    private int restrictedColumns(KeyRange range) {
        return range.boundColumn(table) + (range.isBounded() ? 1 : 0);
    }

    private Select select(Step.Leaf leaf, List<StoreFilter> filters, int nearest) {
        TimeAxis time = timeToTest(leaf);
        BitSet needed = columns;
        if (time != null) {
            needed = (BitSet) columns.clone();
            needed.set(time.column());
        }
        Select.Request request = new Select.Request(needed, query.computed(), filters, query.search(), nearest);
        return leaf instanceof Step.Lookup lookup
                ? selects.of(lookup, request, query.delivery().reversed() && !reversesInClient)
                : selects.of((Step.Scan) leaf, request);
    }

    private @Nullable TimeAxis timeToTest(Step.Leaf leaf) {
        return leaf instanceof Step.Lookup lookup && !lookup.keep().equals(TimeRange.ALL) ? table.time() : null;
    }

    private boolean keeps(PhysicalTable from, Cells row) {
        return (!query.meetsUnservedRows() || serves(from, row.key(table))) && Filter.all(tests, row);
    }

    private boolean serves(PhysicalTable from, RowKey key) {
        return Role.primaryIn(plan.routes().phaseOf(table, key)) == from.role()
                && (!from.isOverflow()
                        || from.equals(
                                requireNonNull(plan.tables().get(from.role())).homeOf(key, table.timeOf(key))));
    }
}
