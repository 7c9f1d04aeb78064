package io.dateline.internal.read;

import io.dateline.InvalidRequestException;
import io.dateline.internal.model.Cells;
import io.dateline.internal.plan.Plan;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Cursor;
import io.dateline.internal.query.Rank;
import io.dateline.internal.query.Rank.RowSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a result whose cursors hold a {@link Rank}, and gives the rows after the query's own cursor. That place is found
 * again if the same rows come before it, or the same rows after it. Either proves that no row is skipped or repeated.
 */
final class RankedSort implements BlockingOperator {
    /** How many rows may have been added before a cursor, and its place still be found. */
    private static final int ADDED_ROWS = 1000;

    private final BoundQuery query;
    private final @Nullable Cells position;
    private final @Nullable Rank wanted;
    private final long keep;
    private final Sort sort;
    private RowSet all = RowSet.EMPTY;
    private RowSet skipped = RowSet.EMPTY;

    RankedSort(Plan plan, int cap) {
        query = plan.query();
        position = plan.position();
        wanted = Cursor.rank(query, plan.routes());
        long needed = Math.min(query.lastRow(), Integer.MAX_VALUE)
                + (wanted == null ? 0 : wanted.before().size());
        keep = wanted == null ? needed : Math.max(needed, Math.min(needed + ADDED_ROWS, cap));
        sort = new Sort(query.table(), query.ordering(), keep, List.of(), cap);
    }

    @Override
    public boolean add(Cells row) {
        RowSet one = RowSet.of(query, row);
        all = all.plus(one);
        // Only a cursor of format 1 has sort values.
        if (position != null && query.ordering().compare(row, position) <= 0) {
            skipped = skipped.plus(one);
            return true;
        }
        return sort.add(row);
    }

    @Override
    public Source finish() {
        List<Cells> rows = sort.sorted();
        int start = wanted == null ? 0 : find(wanted, rows);
        int first = start + (int) Math.min(query.query().offset(), rows.size() - start);
        skipped = skipped.plus(setOf(rows.subList(0, first)));
        return BlockingOperator.rows(rows.subList(start, rows.size()));
    }

    /** The place before the first row of the result, once that row has been given. */
    Rank start() {
        return new Rank(skipped, all.minus(skipped));
    }

    private int find(Rank rank, List<Cells> rows) {
        long fromStart = rank.before().size();
        if (fromStart <= rows.size() && setOf(rows.subList(0, (int) fromStart)).equals(rank.before())) {
            return (int) fromStart;
        }
        long fromEnd = all.size() - rank.after().size();
        boolean holdsPage = all.size() <= keep || fromEnd <= keep - query.lastRow();
        if (rank.after().size() > 0
                && fromEnd >= 0
                && holdsPage
                && all.minus(setOf(rows.subList(0, (int) fromEnd))).equals(rank.after())) {
            return (int) fromEnd;
        }
        throw new InvalidRequestException(
                query.table().name(),
                "the cursor is of a sort on values outside the key, and too many of its rows have changed to tell where "
                        + "the next page begins. Start again from the first page. To page through rows that keep "
                        + "changing, sort by key columns.");
    }

    private RowSet setOf(List<Cells> rows) {
        return rows.stream().map(row -> RowSet.of(query, row)).reduce(RowSet.EMPTY, RowSet::plus);
    }
}
