package io.dateline.internal.sync.rows;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.catalog.SuppliedLegacy;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.TokenSpan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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
    public List<@Nullable StoredRow> lookUp(List<List<ByteBuffer>> keys, Detail detail) {
        Map<List<ByteBuffer>, @Nullable StoredRow> found = new HashMap<>();
        keys.forEach(key -> found.put(canonical(key), null));
        Map<List<ByteBuffer>, List<List<ByteBuffer>>> byPartition =
                Lists.groups(keys, key -> key.subList(0, table.partitionSize()));
        for (List<List<ByteBuffer>> partitions :
                Lists.chunks(List.copyOf(byPartition.keySet()), Capabilities.IN_VALUES)) {
            TimeRange times = partitions.stream()
                    .flatMap(partition -> requireNonNull(byPartition.get(partition)).stream())
                    .map(key -> TimeRange.at(table.timeOf(key)))
                    .reduce(TimeRange::span)
                    .orElseThrow();
            legacy.find(partitions, times)
                    .forEach(row -> found.replace(canonical(row.key(table.keySize())), stored(row)));
        }
        List<@Nullable StoredRow> rows = new ArrayList<>(keys.size());
        keys.forEach(key -> rows.add(found.get(canonical(key))));
        return rows;
    }

    private List<ByteBuffer> canonical(List<ByteBuffer> key) {
        return IntStream.range(0, key.size())
                .mapToObj(column -> CqlValues.canonical(table.column(column).type(), key.get(column)))
                .toList();
    }

    private StoredRow stored(Cells row) {
        List<@Nullable Cell> cells = new ArrayList<>();
        for (int column = table.keySize(); column < table.size(); column++) {
            ByteBuffer value = row.get(column);
            cells.add(value == null ? null : new Cell(value, Cell.UNKNOWN, Expiry.NEVER));
        }
        return new StoredRow(
                row.key(table.keySize()), cells, StoredRow.lastOf(cells) == null ? Expiry.NEVER : null, null, null);
    }
}
