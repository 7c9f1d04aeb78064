package io.dateline.internal.sync.rows;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One query for as many rows of one physical partition as an IN may name, and its answer. */
final class Lookup {
    private final Table table;
    private final RowFormat format;
    private final Group group;
    private final List<RowKey> keys;
    private final List<Integer> indexes;
    private final List<Row> answer = new ArrayList<>();

    /** Keys that differ only in the columns that one IN can cover. */
    private record Group(StoredRow.Place place, Clustering prefix, boolean statics) {}

    private Lookup(Table table, RowFormat format, Group group, List<RowKey> keys, List<Integer> indexes) {
        this.table = table;
        this.format = format;
        this.group = group;
        this.keys = keys;
        this.indexes = indexes;
    }

    /** The queries for the keys that have a place. */
    static List<Lookup> plan(
            Table table,
            StoreClient store,
            List<RowKey> keys,
            List<StoredRow.@Nullable Place> places,
            Function<PhysicalTable, RowFormat> formats) {
        int first = table.partitionSize();
        // Keyspaces does not compare tuples, so there IN covers the last column alone.
        int firstOfIn = store.capabilities().isKeyspaces() ? Math.max(first, table.keySize() - 1) : first;
        Map<PhysicalTable, Integer> most = new HashMap<>();
        ToIntFunction<PhysicalTable> mostKeys = physical -> most.computeIfAbsent(
                physical,
                absent -> store.topology()
                        .keysPerStatement(formats.apply(physical).hasMultiCell()));
        Map<Group, List<Integer>> groups = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            StoredRow.Place place = places.get(i);
            if (place != null) {
                RowKey key = keys.get(i);
                boolean statics = !key.isRow(table);
                // A server takes a value of no bytes in an IN list for null, and refuses it.
                boolean hasEmpty = key.values().stream().skip(firstOfIn).anyMatch(value -> !value.hasRemaining());
                int end = statics || hasEmpty || mostKeys.applyAsInt(place.table()) == 1 ? key.size() : firstOfIn;
                groups.computeIfAbsent(
                                new Group(place, key.clustering().prefix(end - first), statics),
                                group -> new ArrayList<>())
                        .add(i);
            }
        }
        List<Lookup> lookups = new ArrayList<>();
        groups.forEach((group, indexes) -> {
            RowFormat format = formats.apply(group.place().table());
            Lists.chunks(indexes, mostKeys.applyAsInt(group.place().table()))
                    .forEach(chunk -> lookups.add(new Lookup(table, format, group, keys, chunk)));
        });
        return lookups;
    }

    int size() {
        return indexes.size();
    }

    /** Its pages arrive on a driver thread, so decoding is left to {@link #deliver}. */
    CompletableFuture<Void> read(BulkReader reader, Weight weight, @Nullable ByteBuffer pagingState) {
        return reader.read(physical(), cql(), values(), Capabilities.IN_VALUES + 1, pagingState)
                .thenCompose(page -> {
                    for (Row row : page.currentPage()) {
                        weight.addReceived(row);
                        answer.add(row);
                    }
                    ByteBuffer more = page.getExecutionInfo().getPagingState();
                    return more == null ? Futures.done() : read(reader, weight, more);
                });
    }

    void requireReadableBeside(BulkReader reader, Tokens tokens) {
        reader.requireReadableBeside(format, tokens, tokens.of(group.place().partition()));
    }

    private PhysicalTable physical() {
        return format.physical();
    }

    private String cql() {
        List<String> equal =
                Lists.concat(physical().partitionCql(), physical().columnsCql(table.partitionSize(), firstOfIn()));
        String cql = format.select() + " WHERE " + String.join(" = ? AND ", equal) + " = ?";
        if (group.statics()) {
            return cql + " LIMIT 1";
        }
        List<String> in = physical().columnsCql(firstOfIn(), table.keySize());
        return switch (in.size()) {
            case 0 -> cql;
            case 1 -> cql + " AND " + in.get(0) + " IN ?";
            default -> cql + " AND (" + String.join(", ", in) + ") IN ?";
        };
    }

    private List<ByteBuffer> values() {
        List<ByteBuffer> values =
                Lists.concat(group.place().partition().values(), group.prefix().values());
        if (!group.statics() && firstOfIn() < table.keySize()) {
            List<@Nullable ByteBuffer> choices = new ArrayList<>(indexes.size());
            for (int index : indexes) {
                List<ByteBuffer> rest = keys.get(index).values().subList(firstOfIn(), table.keySize());
                choices.add(rest.size() == 1 ? rest.get(0) : CqlValues.pack(rest));
            }
            values.add(CqlValues.join(DataTypes.listOf(DataTypes.BLOB), choices));
        }
        return values;
    }

    /** Puts each row that was found at the index of its key. */
    void deliver(List<@Nullable StoredRow> rows, long second, Weight weight) {
        Map<Clustering, StoredRow> found = new HashMap<>();
        for (Row row : answer) {
            StoredRow stored = group.statics() ? format.statics(row, second) : format.row(row, second);
            weight.addDecoded(stored);
            if (stored != null) {
                found.put(canonical(stored.key()), stored);
            }
        }
        indexes.forEach(index -> rows.set(index, found.get(canonical(keys.get(index)))));
    }

    /** The stores may spell one clustering key in two ways, as 1.0 and 1.00. */
    private Clustering canonical(RowKey key) {
        return key.clustering().canonical(table);
    }

    private int firstOfIn() {
        return table.partitionSize() + group.prefix().size();
    }
}
