package io.dateline.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dateline.Phase;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Delivery;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.TokenSpan;
import io.dateline.internal.store.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plans a whole-table read: in parallel by token range or, if it is read in pieces, table after table in token order. */
record Scans(
        BoundQuery query,
        Routes routes,
        Map<Role, PhysicalTables> stores,
        Map<Role, Topology> topologies,
        long wanted) {
    private static final int SPANS = 8;

    /** Takes the tables in their order of reading: by store, then by period, with the overflow table last. */
    Step plan(List<PhysicalTable> tables, @Nullable Cells position) {
        // Until its first move, a plain table is read as it was without Dateline: by one statement, in token order.
        boolean asBefore = routes.isAllIn(Phase.LEGACY) && tables.size() == 1;
        if (query.delivery() instanceof Delivery.Any && !asBefore) {
            return new Step.Union(Lists.lazily(
                    tables,
                    physical -> new Step.Union(Lists.lazily(
                            // An index is searched anew for each span.
                            query.usesIndex()
                                    ? List.of(TokenSpan.ALL)
                                    : topology(physical).tokenSpans(SPANS / tables.size()),
                            span -> scan(physical, span, null)))));
        }
        Table table = query.table();
        List<Step> steps = new ArrayList<>();
        RowKey key = position == null || query.delivery() instanceof Delivery.Any ? null : position.key(table);
        for (PhysicalTable physical : tables) {
            int order = key == null ? 1 : compareWithHomeOf(key, physical);
            if (key != null && order == 0) {
                PhysicalPartitionKey partition = physical.partitionOf(key);
                // A key column cannot have both a look-up's condition and one for its index.
                boolean looksUpRest = query.selection().firstIndexedColumn() >= table.keySize();
                if (looksUpRest) {
                    for (KeyRange rest : KeyRange.ALL.after(table, key.clustering(), false, false)) {
                        steps.add(new Step.Lookup(
                                physical, List.of(partition), List.of(rest), TimeRange.ALL, pages(physical)));
                    }
                }
                steps.add(scan(physical, TokenSpan.ALL, new Step.Start(partition, looksUpRest ? null : key)));
            } else if (order > 0) {
                steps.add(scan(physical, TokenSpan.ALL, null));
            }
        }
        return new Step.Concat(steps);
    }

    private int compareWithHomeOf(RowKey key, PhysicalTable physical) {
        int byStore = physical.role().compareTo(Role.primaryIn(routes.phaseOf(query.table(), key)));
        long time = query.table().timeOf(key);
        if (byStore != 0) {
            return byStore;
        }
        PhysicalTable home = requireNonNull(stores.get(physical.role())).homeOf(key, time);
        boolean inOverflow = home != null && home.isOverflow();
        if (inOverflow || physical.isOverflow()) {
            return Boolean.compare(physical.isOverflow(), inOverflow);
        }
        return physical.period().contains(time)
                ? 0
                : Long.compare(physical.period().from(), time);
    }

    private Step scan(PhysicalTable physical, TokenSpan span, Step.@Nullable Start start) {
        return new Step.Scan(physical, span, start, pages(physical));
    }

    private Step.PageSize pages(PhysicalTable physical) {
        return new PageSizes(wanted, topology(physical).pageSize()).unordered();
    }

    private Topology topology(PhysicalTable physical) {
        return requireNonNull(topologies.get(physical.role()));
    }
}
