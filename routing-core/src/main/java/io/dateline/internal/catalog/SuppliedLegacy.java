package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.DatelineException;
import io.dateline.LegacySource;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.StoreException;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.RedactedException;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.RowShape;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.TokenSpan;
import io.dateline.internal.store.Topology;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A legacy side that is the user's code, seen as one plain table on one node. Its reads block. */
public final class SuppliedLegacy implements Topology {
    private static final TimeRange SQL_TIMES =
            new TimeRange(LegacySource.EARLIEST.toEpochMilli(), LegacySource.LATEST.toEpochMilli());

    private final Table table;
    private final TableConfig.Supplied<?> supplied;
    private final RowShape partitionShape;
    private final PhysicalTables tables;

    private SuppliedLegacy(Table table, TableConfig.Supplied<?> supplied) {
        this.table = table;
        this.supplied = supplied;
        this.partitionShape = table.shape(
                table.schema().partitionKey().stream().map(Schema.Column::type).toList(),
                table.schema().partitionKey().stream().map(Schema.Column::name).toList());
        PhysicalTable.Address address = new PhysicalTable.Address(Role.LEGACY, "supplied", table.name(), TimeRange.ALL);
        this.tables = new PhysicalTables(
                List.of(new PhysicalTable(table, address, table.schema(), 1, Limits.DEFAULT)), Long.MIN_VALUE);
    }

    /** Empty if the table's legacy is CQL, or retired. */
    public static Optional<SuppliedLegacy> of(Table table) {
        return Optional.ofNullable(table.spec().supplied()).map(supplied -> new SuppliedLegacy(table, supplied));
    }

    public PhysicalTables tables() {
        return tables;
    }

    /** The rows of these partitions during a time, and no others. */
    public List<Cells> find(List<PartitionKey> partitions, TimeRange times) {
        Set<PartitionKey> wanted = new HashSet<>(partitions);
        Set<RowKey> seen = new HashSet<>();
        List<Cells> rows = new ArrayList<>();
        for (Cells row : guarded(
                () -> find(supplied, partitions, table.time() == null ? SQL_TIMES : times.intersect(SQL_TIMES)))) {
            RowKey key = row.key(table);
            if (!seen.add(key)) {
                throw failure("it gave row %s twice. Check its joins.".formatted(table.describe(key)), null);
            }
            if (wanted.contains(key.partition()) && times.contains(table.timeOf(key))) {
                rows.add(row);
            }
        }
        return rows;
    }

    public Everything all() {
        return new Everything();
    }

    @Override
    public int nodes() {
        return 1;
    }

    @Override
    public Object replicasOf(PhysicalPartitionKey physicalPartition) {
        return this;
    }

    @Override
    public List<TokenSpan> tokenSpans(int atLeast) {
        return List.of(TokenSpan.ALL);
    }

    @Override
    public int pageSize() {
        return 1000;
    }

    /** One pass over every row. After a failure it only fails again, since it cannot tell where to go on from. */
    public final class Everything implements AutoCloseable {
        private @Nullable Stream<Cells> stream;
        private Iterator<Cells> rows = Collections.emptyIterator();
        private @Nullable RuntimeException ended;

        private Everything() {}

        /** The next rows; fewer than {@code most} means the end. */
        public synchronized List<Cells> next(int most) {
            if (ended != null) {
                throw ended;
            }
            try {
                return guarded(() -> take(most));
            } catch (RuntimeException e) {
                ended = e;
                throw e;
            }
        }

        @Override
        public synchronized void close() {
            ended = new CancellationException("The scan was closed");
            if (stream != null) {
                stream.close();
            }
        }

        private List<Cells> take(int most) {
            if (stream == null) {
                stream = all(supplied);
                rows = stream.iterator();
            }
            List<Cells> taken = new ArrayList<>();
            while (taken.size() < most && rows.hasNext()) {
                taken.add(rows.next());
            }
            return taken;
        }
    }

    private <T> List<Cells> find(TableConfig.Supplied<T> from, List<PartitionKey> partitions, TimeRange times) {
        List<Row> keys = partitions.stream()
                .map(key -> partitionShape.row(key.toArray()))
                .toList();
        return from.source().find(keys, Instant.ofEpochMilli(times.from()), Instant.ofEpochMilli(times.to())).stream()
                .map(row -> encode(from.columns().apply(row)))
                .toList();
    }

    private <T> Stream<Cells> all(TableConfig.Supplied<T> from) {
        return from.source().all().map(row -> encode(from.columns().apply(row)));
    }

    private Cells encode(Map<String, ? extends @Nullable Object> values) {
        @Nullable ByteBuffer[] row = new ByteBuffer[table.size()];
        values.forEach((name, value) -> {
            int column = table.indexOf(name);
            ByteBuffer encoded = value == null ? null : table.encode(column, value);
            row[column] = encoded == null
                            || CqlValues.readsAsNull(table.column(column).type(), encoded)
                    ? null
                    : encoded;
        });
        Cells cells = new Cells(row);
        RowKey key = cells.key(table);
        if (!key.isRow(table)) {
            throw failure(
                    "it gave a row %s with no %s."
                            .formatted(
                                    table.describe(key),
                                    table.column(key.size()).name()),
                    null);
        }
        return cells;
    }

    private <R> R guarded(Supplier<R> userCode) {
        try {
            return userCode.get();
        } catch (StoreException e) {
            throw e;
        } catch (RuntimeException e) {
            throw e instanceof DatelineException
                    ? failure(e.getMessage(), e)
                    : failure(e.getClass().getName(), new RedactedException(e));
        }
    }

    private StoreException failure(@Nullable String problem, @Nullable Throwable cause) {
        return new StoreException("The supplied legacy store failed on %s: %s".formatted(table.name(), problem), cause);
    }
}
