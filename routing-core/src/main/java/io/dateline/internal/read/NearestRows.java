package io.dateline.internal.read;

import io.dateline.InvalidRequestException;
import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Plan;
import io.dateline.internal.plan.Step;
import io.dateline.internal.query.BoundQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a vector search, from all its tables. Each table gives its own nearest, but some of those are served by the
 * other store, or fail a filter. So a table is asked again for more while it may have a row that belongs in the result.
 */
final class NearestRows implements Source {
    /** Cassandra's limit for one search. */
    private static final int MOST_ROWS = 1000;

    private static final int GROWTH = 4;

    private final Leaves leaves;
    private final BoundQuery query;
    private final int wanted;
    private final List<Candidates> tables = new ArrayList<>();
    private @Nullable Source output;

    /** What one statement has given. */
    private final class Candidates {
        final Step.Leaf leaf;
        final int asked;
        final Source source;
        final List<Cells> rows = new ArrayList<>();

        Candidates(Step.Leaf leaf, int asked) {
            this.leaf = leaf;
            this.asked = asked;
            this.source = leaves.nearest(leaf, asked);
        }

        /** Takes the last row of the result so far, or null if that is not full. */
        boolean mayHaveMore(@Nullable Cells last) {
            return rows.size() == asked
                    && (last == null || query.ordering().compare(Collections.max(rows, query.ordering()), last) < 0);
        }
    }

    NearestRows(Plan plan, Leaves leaves) {
        this.leaves = leaves;
        this.query = plan.query();
        this.wanted = (int) Math.min(query.lastRow(), Integer.MAX_VALUE);
        add(plan.root());
    }

    @Override
    public void start() {
        tables.forEach(each -> each.source.start());
    }

    @Override
    public @Nullable Cells poll() {
        while (output == null) {
            for (Candidates each : tables) {
                for (Cells row = each.source.poll(); row != null; row = each.source.poll()) {
                    each.rows.add(row);
                }
            }
            if (blockedOn() != null) {
                return null;
            }
            List<Cells> best = tables.stream()
                    .flatMap(each -> each.rows.stream().filter(leaves.keep(each.leaf)))
                    .sorted(query.ordering())
                    .limit(wanted)
                    .toList();
            Cells last = best.size() == wanted && wanted > 0 ? best.get(wanted - 1) : null;
            if (tables.stream().noneMatch(each -> each.mayHaveMore(last))) {
                output = BlockingOperator.rows(best);
            } else {
                tables.replaceAll(each -> each.mayHaveMore(last) ? more(each) : each);
            }
        }
        return output.poll();
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return tables.stream()
                .map(each -> each.source.blockedOn())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private void add(Step step) {
        if (step instanceof Step.Leaf leaf) {
            tables.add(new Candidates(leaf, Math.max(1, wanted)));
        } else {
            (step instanceof Step.Union union ? union.steps() : ((Step.Concat) step).steps()).forEach(this::add);
        }
    }

    private Candidates more(Candidates before) {
        if (before.asked >= MOST_ROWS) {
            throw new InvalidRequestException(
                    query.table().name(),
                    ("too few of the %d nearest rows of %s can be used, and a store gives no more. The others fail a condition "
                                    + "that has no index, or are served by the other store. Index the condition's column, or move the rest of the rows to the same store.")
                            .formatted(before.asked, before.leaf.table()));
        }
        return new Candidates(before.leaf, Math.min(MOST_ROWS, before.asked * GROWTH));
    }
}
