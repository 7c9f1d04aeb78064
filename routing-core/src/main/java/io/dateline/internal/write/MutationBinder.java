package io.dateline.internal.write;

import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.query.Selection;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/** Resolves mutations against a table. The changes that it gives are not stamped yet. */
final class MutationBinder {

    private final Table table;
    private final Limits limits;
    private final LongToIntFunction defaultTtl;

    /** A run of changes, then possibly a delete whose rows must first be found. */
    record Run(List<Change> changes, @Nullable Query search) {}

    /** Takes the default TTL, in seconds, of a row by its time. */
    MutationBinder(Table table, Limits limits, LongToIntFunction defaultTtl) {
        this.table = table;
        this.limits = limits;
        this.defaultTtl = defaultTtl;
    }

    /** With {@code emptyRangesFirst}, a range's rows are found and deleted before its tombstone is written. */
    List<Run> bind(List<? extends Mutation> mutations, boolean emptyRangesFirst) {
        List<Run> runs = new ArrayList<>();
        List<Change> changes = new ArrayList<>(mutations.size());
        for (Mutation mutation : mutations) {
            if (mutation instanceof Mutation.Insert insert) {
                changes.add(insert(insert));
            } else if (mutation instanceof Mutation.Update update) {
                update(update, changes);
            } else if (mutation instanceof Mutation.Delete delete) {
                List<Change> tombstones = tombstones(delete);
                if (tombstones == null || (emptyRangesFirst && hasRange(tombstones))) {
                    runs.add(new Run(changes, search(delete)));
                    changes = new ArrayList<>();
                }
                changes.addAll(tombstones == null ? List.of() : tombstones);
            }
        }
        runs.add(new Run(changes, null));
        return runs;
    }

    private Change insert(Mutation.Insert insert) {
        List<@Nullable ByteBuffer> row = encode(insert.values());
        List<ByteBuffer> key = new ArrayList<>(table.keySize());
        for (int column = 0; column < table.keySize(); column++) {
            ByteBuffer value = row.get(column);
            if (value == null || StoreClient.isUnset(value)) {
                throw refusal("the key column %s has no value."
                        .formatted(table.column(column).name()));
            }
            key.add(value);
        }
        return put(RowKey.of(table, key), row, true, insert.ttl());
    }

    private void update(Mutation.Update update, List<Change> changes) {
        Selection selection = Selection.of(table, update.where(), limits);
        if (selection.keyValues().size() < table.keySize()
                || !selection.residual().isEmpty()) {
            throw refusal("an update's conditions must fix every primary-key column by equality or IN, and no other.");
        }
        List<@Nullable ByteBuffer> row = encode(update.values());
        if (update.values().isEmpty()
                || !row.subList(0, table.keySize()).stream().allMatch(StoreClient::isUnset)) {
            throw refusal("an update must set at least one column, and none of the primary key.");
        }
        Lists.product(selection.keyValues())
                .forEach(key -> changes.add(put(RowKey.of(table, key), row, false, update.ttl())));
    }

    boolean hasRange(List<Change> changes) {
        return changes.stream()
                .anyMatch(change -> change instanceof Change.Delete delete
                        && !delete.range().isRow(table));
    }

    /** The delete's tombstones; null if CQL cannot state them. */
    private @Nullable List<Change> tombstones(Mutation.Delete delete) {
        Selection selection = Selection.of(table, delete.where(), limits);
        if (selection.isScan() || !selection.residual().isEmpty()) {
            return null;
        }
        List<Change> tombstones = new ArrayList<>();
        for (PartitionKey partition : selection.partitions()) {
            selection
                    .ranges()
                    .forEach(range -> tombstones.add(Change.Delete.of(table, partition, range, Change.Stamp.NONE)));
        }
        return tombstones;
    }

    private Query search(Mutation.Delete delete) {
        return Query.where(delete.where().toArray(new Condition[0]))
                .exactly()
                .select(table.column(0).name());
    }

    private Change put(RowKey key, List<@Nullable ByteBuffer> row, boolean insert, @Nullable Duration ttl) {
        if (table.partitionSize() == 1 && !key.get(0).hasRemaining()) {
            // A bucketed table would take it, where the plain one does not.
            throw refusal("the partition key %s may not be empty."
                    .formatted(table.column(0).name()));
        }
        long time = table.timeOf(key);
        return new Change.Put(
                key,
                TimeRange.at(time),
                row.subList(table.keySize(), row.size()),
                insert,
                ttl == null ? defaultTtl.applyAsInt(time) : seconds(ttl),
                ttl == null,
                Change.Stamp.NONE);
    }

    private List<@Nullable ByteBuffer> encode(Map<String, ? extends @Nullable Object> values) {
        @Nullable ByteBuffer[] row = new ByteBuffer[table.size()];
        Arrays.fill(row, StoreClient.UNSET);
        values.forEach((name, value) -> {
            int column = table.indexOf(name);
            row[column] = value == null ? null : table.encode(column, value);
        });
        return Arrays.asList(row);
    }

    /** Rounds up, since a TTL that was cut to 0 would mean "for ever". */
    private int seconds(Duration ttl) {
        if (ttl.isNegative() || ttl.compareTo(Change.LONGEST_TTL) > 0) {
            throw refusal("a TTL is from zero, for none, to 20 years, not %s.".formatted(ttl));
        }
        return Math.toIntExact(ttl.plusSeconds(1).minusNanos(1).toSeconds());
    }

    private InvalidRequestException refusal(String problem) {
        return new InvalidRequestException(table.name(), problem);
    }
}
