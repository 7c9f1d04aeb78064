package io.dateline.internal.plan;

import io.dateline.Query;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Role;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Delivery;
import io.dateline.internal.query.Ordering;
import io.dateline.internal.route.Routes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What a query reads.
 *
 * @param position the cursor's row, if the query has one
 * @param wanted the most rows that can be needed from the root; {@link Long#MAX_VALUE} for all
 */
public record Plan(
        BoundQuery query,
        Routes routes,
        Map<Role, PhysicalTables> tables,
        @Nullable Cells position,
        long wanted,
        Step root) {
    private static final int LINES = 60;
    private static final long FEW_ROWS = 5000;

    /** The order of every merge in the plan. */
    public Ordering mergeOrder() {
        Ordering order =
                query.delivery() instanceof Delivery.Any ? Ordering.byKey(query.table(), 0, false) : query.ordering();
        List<Ordering.Key> varying = new ArrayList<>(order.keys());
        varying.removeIf(key -> query.selection().isConstant(key.column()));
        return new Ordering(varying);
    }

    /** Whether to ask for rows before they are needed, which under a small limit would mostly be wasted. */
    public boolean readsAhead() {
        return wanted > FEW_ROWS;
    }

    /** Names stores, tables and times, but no key or other value. */
    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        lines.add("Read " + query.table().name() + ", " + shaping());
        describe(root, "  ", lines);
        return String.join("\n", lines);
    }

    private String shaping() {
        Query asked = query.query();
        StringJoiner stages = new StringJoiner(", ");
        stages.add("rows of " + query.selection().times());
        query.selection()
                .residual()
                .forEach(filter -> stages.add(
                        filter.inStore() != null && filter.inStore().index() != null
                                ? "look-up in " + filter.inStore().index()
                                : "filter on "
                                        + query.table().column(filter.column()).name()));
        asked.nearest().ifPresent(nearest -> stages.add(nearest.toString()));
        asked.perPartitionLimit().ifPresent(rows -> stages.add("per partition limit " + rows));
        if (query.grouping() != null) {
            stages.add("aggregate in the client");
        }
        if (query.needsSort() && !asked.orders().isEmpty()) {
            stages.add("sort in the client");
        }
        if (position != null) {
            stages.add("after a cursor");
        }
        if (asked.offset() > 0) {
            stages.add("offset " + asked.offset());
        }
        asked.limit().ifPresent(rows -> stages.add("limit " + rows));
        return stages.toString();
    }

    private void describe(Step step, String indent, List<String> lines) {
        if (step instanceof Step.Take take) {
            lines.add(indent + "first " + take.rows() + " of");
            describe(take.step(), indent + "  ", lines);
        } else if (step instanceof Step.Concat concat) {
            describe(readsAhead() ? "in turn" : "in turn, each only if needed", concat.steps(), indent, lines);
        } else if (step instanceof Step.Merge merge) {
            describe("merge", merge.steps(), indent, lines);
        } else if (step instanceof Step.Union union) {
            describe("in parallel", union.steps(), indent, lines);
        } else {
            lines.add(indent + leaf(step));
        }
    }

    /** Like requests share a line. */
    private void describe(String title, List<Step> steps, String indent, List<String> lines) {
        lines.add(indent + (steps.isEmpty() ? "nothing" : title));
        Map<String, Integer> requests = new LinkedHashMap<>();
        Runnable flush = () -> {
            requests.forEach(
                    (request, count) -> lines.add(indent + "  " + (count == 1 ? "" : count + " x ") + request));
            requests.clear();
        };
        for (int i = 0; i < steps.size(); i++) {
            if (lines.size() + requests.size() >= LINES) {
                flush.run();
                lines.add(indent + "  and " + (steps.size() - i) + " more");
                return;
            }
            String leaf = leaf(steps.get(i));
            if (leaf == null) {
                flush.run();
                describe(steps.get(i), indent + "  ", lines);
            } else {
                requests.merge(leaf, 1, Integer::sum);
            }
        }
        flush.run();
    }

    private @Nullable String leaf(Step step) {
        if (step instanceof Step.Probe probe) {
            return leaf(probe.lookup()) + ", probed";
        }
        if (step instanceof Step.Lookup lookup) {
            return lookup.table()
                    + (lookup.table().buckets() > 1 ? " (" + lookup.table().buckets() + " buckets)" : "")
                    + (query.table().time() == null ? "" : " " + lookup.times())
                    + (lookup.partitions().size() > 1
                            ? ", " + lookup.partitions().size() + " partitions"
                            : "")
                    + ", " + lookup.pages().first() + " rows at first";
        }
        return step instanceof Step.Scan scan ? (query.usesIndex() ? "index of " : "scan of ") + scan.table() : null;
    }
}
