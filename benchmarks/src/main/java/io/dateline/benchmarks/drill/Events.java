package io.dateline.benchmarks.drill;

import static io.dateline.Condition.eq;
import static io.dateline.Condition.ge;
import static io.dateline.Condition.lt;
import static io.dateline.benchmarks.drill.History.NULL;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Read;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The drill's table as the application uses it. Every call goes into the history. */
record Events(RoutedTable table, HistoryFile history) {
    static final String NAME = "event";
    static final String COLUMNS =
            "(account int, at timestamp, speed bigint, fuel bigint, note text, PRIMARY KEY (account, at))";
    static final TableSpec SPEC = TableSpec.builder(NAME)
            .time("at")
            .account("account")
            .target(Layout.of(Split.MONTH).withBuckets(3))
            .compressed("note")
            .build();

    /** The rows of an account, which span three months. */
    static final int SLOTS = 192;

    private static final Instant FIRST = Instant.parse("2026-01-01T00:00:00Z");
    private static final Duration SLOT = Duration.ofHours(11);
    private static final List<String> CELLS = List.of("speed", "fuel", "note");
    private static final int NOTE = CELLS.indexOf("note");
    private static final long DAMAGED = Long.MIN_VALUE;

    static Instant timeOf(int slot) {
        return FIRST.plus(SLOT.multipliedBy(slot));
    }

    /** Gives whether the write was acknowledged. */
    boolean write(List<Edit> edits) {
        List<Mutation> mutations = edits.stream().map(Events::mutation).toList();
        long call = history.begin(edits);
        try {
            table.write(mutations);
        } catch (StoreException e) {
            history.end(call, false);
            return false;
        }
        history.end(call, true);
        return true;
    }

    void read(int account, int from, int to, boolean atRest) {
        long start = History.now();
        List<Row> rows = table.list(Query.where(where(account, from, to)));
        history.add(new Read(start, History.now(), atRest, account, from, to, seen(rows)));
    }

    /** An answer that reaches its limit says nothing of the rows before its last. */
    void readNewest(int account, int to, int limit) {
        long start = History.now();
        List<Row> rows = table.list(
                Query.where(where(account, 0, to)).orderBy(Order.desc("at")).limit(limit));
        long end = History.now();
        List<History.Row> seen = seen(rows);
        Collections.reverse(seen);
        history.add(new Read(
                start,
                end,
                false,
                account,
                seen.size() < limit ? 0 : seen.get(0).slot(),
                to,
                seen));
    }

    private static Mutation mutation(Edit edit) {
        Map<String, @Nullable Object> values = new HashMap<>();
        for (int column = 0; column < CELLS.size(); column++) {
            if (edit.sets(column)) {
                values.put(CELLS.get(column), column == NOTE ? note(edit.value()) : Long.valueOf(edit.value()));
            } else if (edit.clears(column)) {
                values.put(CELLS.get(column), null);
            }
        }
        return switch (edit.kind()) {
            case INSERT -> {
                values.put("account", edit.account());
                values.put("at", timeOf(edit.from()));
                yield Mutation.insert(values);
            }
            case UPDATE -> Mutation.update(values, where(edit.account(), edit.from(), edit.to()));
            case DELETE ->
                edit.to() - edit.from() == SLOTS
                        ? Mutation.delete(eq("account", edit.account()))
                        : Mutation.delete(where(edit.account(), edit.from(), edit.to()));
        };
    }

    private static Condition[] where(int account, int from, int to) {
        Condition partition = eq("account", account);
        return to - from == 1
                ? new Condition[] {partition, eq("at", timeOf(from))}
                : new Condition[] {partition, ge("at", timeOf(from)), lt("at", timeOf(to))};
    }

    private static List<History.Row> seen(List<Row> rows) {
        List<History.Row> seen = new ArrayList<>(rows.size());
        for (Row row : rows) {
            int slot = (int) Duration.between(FIRST, requireNonNull(row.getInstant("at")))
                    .dividedBy(SLOT);
            seen.add(new History.Row(
                    slot, List.of(row.getLong("speed"), row.getLong("fuel"), valueOf(row.getString("note")))));
        }
        return seen;
    }

    /** Some are long enough to be compressed. */
    private static String note(long value) {
        return "[" + value + ",0".repeat(value % 16 == 0 ? 300 : 1) + "]";
    }

    private static long valueOf(@Nullable String note) {
        if (note == null) {
            return NULL;
        }
        long value = Long.parseLong(note, 1, note.indexOf(','), 10);
        return note.equals(note(value)) ? value : DAMAGED;
    }
}
