package io.dateline.internal.sync.rows;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.InvalidRequestException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Batching;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.RangeKeys;
import io.dateline.internal.write.StagedWrite;
import io.dateline.internal.write.Timestamps;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The store that rows are copied to, or compared with. Every method but {@link #send} blocks. */
public final class Destination {
    private static final Duration READ_TIME_LIMIT = Duration.ofSeconds(30);

    private final Table table;
    private final Side side;
    private final StoreClient store;
    private final CqlRows rows;

    public Destination(Table table, Side side) {
        this(table, side, new RowSizes());
    }

    public Destination(Table table, Side side, RowSizes rowSizes) {
        this.table = table;
        this.side = side;
        this.store = side.store();
        this.rows = new CqlRows(table, side, ConsistencyLevel.ALL, rowSizes);
    }

    public RowSource rows() {
        return rows;
    }

    public Role role() {
        return store.role();
    }

    public Capabilities capabilities() {
        return store.capabilities();
    }

    /** Whether the table for a key keeps the column's elements as cells of their own, or will once it is created. */
    public boolean keepsElements(RowKey key, int column) {
        PhysicalTable home = side.tables().homeOf(key, table.timeOf(key));
        return CqlValues.isMultiCell(home == null ? table.column(column).type() : home.storedType(column));
    }

    /** Gives the primary keys of the rows that a range of a partition has during a time, a page at a time. */
    public void forEachKey(PartitionKey partition, KeyRange range, TimeRange times, Consumer<List<RowKey>> pages) {
        for (PhysicalTable physical : side.tables().overlapping(partition, times)) {
            for (PhysicalPartitionKey place : physical.partitionsOf(partition, range, times)) {
                ByteBuffer more = null;
                do {
                    RangeKeys page = Futures.await(
                            RangeKeys.read(store, physical, place, range, more, Deadline.in(READ_TIME_LIMIT)));
                    pages.accept(page.clusterings().stream()
                            .map(partition::row)
                            .filter(key -> times.contains(table.timeOf(key)))
                            .toList());
                    more = page.more();
                } while (more != null);
            }
        }
    }

    /**
     * Applies the changes of every row that the store can take. Nothing is sent after the deadline.
     *
     * @return the reason for each key that was refused
     */
    public Map<RowKey, String> write(List<Change> changes, Deadline deadline) {
        return Futures.await(send(changes, deadline));
    }

    /** As {@link #write}, without waiting for the store. */
    public CompletableFuture<Map<RowKey, String>> send(List<Change> changes, Deadline deadline) {
        Map<RowKey, String> refused = new LinkedHashMap<>();
        StagedWrite staged;
        try {
            staged = new StagedWrite(table, side, changes, Batching.BULK);
        } catch (InvalidRequestException someRow) {
            refused.putAll(refusals(changes));
            staged = new StagedWrite(
                    table,
                    side,
                    changes.stream()
                            .filter(change -> !refused.containsKey(change.key()))
                            .toList(),
                    Batching.BULK);
        }
        return staged.send(RequestOptions.of(capabilities().quorum(), null), deadline)
                .thenApply(sent -> refused);
    }

    /** The reason for each key whose changes the store could not take. Writes nothing. */
    public Map<RowKey, String> refusals(List<Change> changes) {
        Map<RowKey, String> reasons = new LinkedHashMap<>();
        for (Change change : changes) {
            try {
                var unused = new StagedWrite(table, side, List.of(change), Batching.BULK);
            } catch (InvalidRequestException e) {
                reasons.put(change.key(), requireNonNull(e.getMessage()));
            }
        }
        return reasons;
    }

    /**
     * Deletes rows from where they do not belong. No write of theirs is ever sent there, so the present time is safe.
     *
     * @return whether each is gone when read back
     */
    public List<Boolean> removeStrays(List<StoredRow> strays, Deadline deadline) {
        Futures.await(Futures.forEach(strays, 32, stray -> remove(stray, deadline)));
        List<StoredRow.@Nullable Place> places = new ArrayList<>();
        strays.forEach(stray -> places.add(stray.stray()));
        return rows.lookUp(strays.stream().map(StoredRow::key).toList(), places, RowSource.Detail.KEYS).stream()
                .map(Objects::isNull)
                .toList();
    }

    private CompletableFuture<?> remove(StoredRow stray, Deadline deadline) {
        StoredRow.Place place = requireNonNull(stray.stray());
        PhysicalTable physical = place.table();
        int size = stray.key().size();
        List<String> columns = Lists.concat(physical.partitionCql(), physical.columnsCql(table.partitionSize(), size));
        String cql = "DELETE FROM " + physical.cql() + " USING TIMESTAMP ? WHERE " + String.join(" = ? AND ", columns)
                + " = ?";
        List<ByteBuffer> values = new ArrayList<>(List.of(CqlValues.bigint(Timestamps.reserve(1))));
        place.partition().addTo(values);
        stray.key().clustering().addTo(values);
        return store.execute(
                physical.name(),
                () -> store.bind(cql, values)
                        .thenApply(builder -> builder.setIdempotence(true)
                                .setConsistencyLevel(capabilities().quorum())
                                .build()),
                deadline);
    }
}
