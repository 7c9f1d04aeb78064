package io.dateline.internal.sync.rows;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.catalog.SuppliedLegacy;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.TokenSpan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A supplied legacy as a source: one part, whose cells have no write time and never expire. */
public record SuppliedSource(Table table, SuppliedLegacy legacy) implements RowSource {

    @Override
    public List<Part> parts(TimeRange times, int wanted) {
        return List.of(Part.of(table.name(), TokenSpan.ALL));
    }

    @Override
    public Scan scan(Part part, Detail detail) {
        SuppliedLegacy.Everything everything = legacy.all();
        return new Scan() {
            private boolean more = true;

            @Override
            public boolean hasMore() {
                return more;
            }

            @Override
            public List<StoredRow> next(int rows) {
                List<StoredRow> page = new ArrayList<>();
                long bytes = 0;
                while (more && page.size() < rows && bytes < PageSize.BYTES) {
                    List<Cells> next = everything.next(1);
                    more = !next.isEmpty();
                    if (more) {
                        StoredRow row = stored(next.get(0));
                        page.add(row);
                        bytes += row.bytes();
                    }
                }
                return page;
            }

            @Override
            public void close() {
                everything.close();
            }
        };
    }

    @Override
    public List<@Nullable StoredRow> lookUp(List<RowKey> keys, Detail detail) {
        Map<RowKey, @Nullable StoredRow> found = new HashMap<>();
        keys.forEach(key -> found.put(key.canonical(table), null));
        Map<PartitionKey, List<RowKey>> byPartition = Lists.groups(keys, RowKey::partition);
        for (List<PartitionKey> partitions : Lists.chunks(List.copyOf(byPartition.keySet()), Capabilities.IN_VALUES)) {
            TimeRange times = partitions.stream()
                    .flatMap(partition -> requireNonNull(byPartition.get(partition)).stream())
                    .map(key -> TimeRange.at(table.timeOf(key)))
                    .reduce(TimeRange::span)
                    .orElseThrow();
            legacy.find(partitions, times)
                    .forEach(row -> found.replace(row.key(table).canonical(table), stored(row)));
        }
        List<@Nullable StoredRow> rows = new ArrayList<>(keys.size());
        keys.forEach(key -> rows.add(found.get(key.canonical(table))));
        return rows;
    }

    private StoredRow stored(Cells row) {
        List<@Nullable Cell> cells = new ArrayList<>();
        for (int column = table.keySize(); column < table.size(); column++) {
            ByteBuffer value = row.get(column);
            cells.add(value == null ? null : new Cell(value, Cell.UNKNOWN, Expiry.NEVER));
        }
        return new StoredRow(row.key(table), cells, StoredRow.lastOf(cells) == null ? Expiry.NEVER : null, null, null);
    }
}
