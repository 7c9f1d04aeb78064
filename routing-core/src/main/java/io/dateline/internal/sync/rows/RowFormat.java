package io.dateline.internal.sync.rows;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.Version;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.CorruptDataException;
import io.dateline.Dialect;
import io.dateline.Schema;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What to select from one physical table, and how to turn the answer into {@link StoredRow}s. */
final class RowFormat {
    private static final Version ELEMENT_TTLS = requireNonNull(Version.parse("5.0.0"));

    /** What a store can tell of a column besides its value. */
    private enum Stamps {
        /** A collection or UDT that is not frozen has no one write time or TTL. */
        NONE,
        /** Cassandra 5 lists the TTLs of its elements. */
        ELEMENT_TTLS,
        TTL_AND_WRITE_TIME
    }

    /** A logical column, and the position of its value in the answer. Its TTL and write time follow. */
    private record Selected(int column, int position, Stamps stamps) {}

    private final Table table;
    private final PhysicalTable physical;
    private final int layoutColumns;
    private final List<Selected> regular = new ArrayList<>();
    private final List<Selected> statics = new ArrayList<>();
    private final String select;
    private final boolean takesIn;

    RowFormat(PhysicalTable physical, StoreClient store, RowSource.Detail detail) {
        this.table = physical.logical();
        this.physical = physical;
        this.layoutColumns = physical.partitionCql().size() - table.partitionSize();
        List<String> columns = Lists.concat(physical.columnsCql(0, table.keySize()), layoutColumnsCql());
        boolean elementTtls = listsElementTtls(store);
        boolean anyMultiCell = false;
        for (int column = table.keySize(); column < table.size(); column++) {
            boolean isStatic = table.column(column).kind() == Schema.Kind.STATIC;
            if (detail == RowSource.Detail.KEYS && !isStatic) {
                continue;
            }
            boolean multiCell = CqlValues.isMultiCell(physical.storedType(column));
            anyMultiCell |= multiCell;
            Stamps stamps = !multiCell ? Stamps.TTL_AND_WRITE_TIME : elementTtls ? Stamps.ELEMENT_TTLS : Stamps.NONE;
            (isStatic ? statics : regular).add(new Selected(column, columns.size(), stamps));
            String name = physical.columnCql(column);
            columns.add(name);
            if (stamps != Stamps.NONE) {
                columns.add("TTL(" + name + ")");
            }
            if (stamps == Stamps.TTL_AND_WRITE_TIME) {
                columns.add("WRITETIME(" + name + ")");
            }
        }
        this.select = "SELECT " + String.join(", ", columns) + " FROM " + physical.cql();
        this.takesIn = elementTtls || !anyMultiCell;
    }

    static boolean listsElementTtls(StoreClient store) {
        return store.capabilities().dialect() == Dialect.CASSANDRA
                && store.session().getMetadata().getNodes().values().stream()
                        .map(Node::getCassandraVersion)
                        .allMatch(version -> version != null && version.compareTo(ELEMENT_TTLS) >= 0);
    }

    PhysicalTable physical() {
        return physical;
    }

    String select() {
        return select;
    }

    /** Older servers refuse IN on a clustering column beside a collection that is not frozen. */
    boolean takesIn() {
        return takesIn;
    }

    /** Null for the row by which CQL shows a partition that has only static cells. */
    @Nullable
    StoredRow row(Row row, long second) {
        List<ByteBuffer> key = values(row, 0, table.keySize());
        return key.size() < table.keySize() ? null : read(row, key, regular, second);
    }

    /** Null if the partition has no static cell. */
    @Nullable
    StoredRow statics(Row row, long second) {
        StoredRow read = read(row, partition(row), statics, second);
        return read.cells().stream().allMatch(Objects::isNull) ? null : read;
    }

    boolean hasStatics() {
        return !statics.isEmpty();
    }

    List<ByteBuffer> partition(Row row) {
        return values(row, 0, table.partitionSize());
    }

    private StoredRow read(Row row, List<ByteBuffer> key, List<Selected> columns, long second) {
        List<@Nullable Cell> cells = new ArrayList<>(Collections.nCopies(table.size() - table.keySize(), null));
        String damage = null;
        boolean inferring = false;
        for (Selected selected : columns) {
            ByteBuffer stored = row.getBytesUnsafe(selected.position());
            if (stored == null) {
                continue;
            }
            ByteBuffer value = stored;
            try {
                if (physical.converts(selected.column())) {
                    value = physical.decode(selected.column(), stored, Cells.of(padded(key)));
                }
            } catch (CorruptDataException e) {
                damage = e.getMessage();
            }
            if (value != null) {
                cells.set(selected.column() - table.keySize(), cell(row, selected, stored, value, second));
                inferring |= selected.stamps() == Stamps.NONE;
            }
        }
        if (inferring) {
            inferExpiries(cells, second);
        }
        return new StoredRow(key, cells, strayPlace(row, key), damage);
    }

    private Cell cell(Row row, Selected selected, ByteBuffer stored, ByteBuffer value, long second) {
        int at = selected.position();
        return switch (selected.stamps()) {
            case NONE -> new Cell(value, Cell.UNKNOWN, Cell.NEVER, false);
            case ELEMENT_TTLS -> {
                DataType type = physical.storedType(selected.column());
                yield new Cell(value, Cell.UNKNOWN, lastExpiry(type, stored, row.getBytesUnsafe(at + 1), second), true);
            }
            case TTL_AND_WRITE_TIME -> {
                ByteBuffer written = row.getBytesUnsafe(at + 2);
                long writeTime = written == null ? Cell.UNKNOWN : written.getLong(written.position());
                yield new Cell(value, writeTime, expiry(row.getBytesUnsafe(at + 1), second), true);
            }
        };
    }

    /** A frozen copy has one expiry, and keeps every element until the last would have gone. */
    private static long lastExpiry(DataType type, ByteBuffer stored, @Nullable ByteBuffer ttlList, long second) {
        if (ttlList == null) {
            return Cell.NEVER;
        }
        List<@Nullable ByteBuffer> ttls = CqlValues.split(DataTypes.listOf(DataTypes.INT), ttlList);
        List<@Nullable ByteBuffer> fields = CqlValues.isCollection(type) ? null : CqlValues.split(type, stored);
        return IntStream.range(0, ttls.size())
                .filter(i -> fields == null || (i < fields.size() && fields.get(i) != null))
                .mapToLong(i -> expiry(ttls.get(i), second))
                .max()
                .orElse(Cell.NEVER);
    }

    /** A cell that does not tell its TTL lasts as long as the longest that does, or else for the table's default. */
    private void inferExpiries(List<@Nullable Cell> cells, long second) {
        int defaultTtl = table.schema().defaultTtl();
        long expiry = cells.stream()
                .filter(cell -> cell != null && cell.expiryKnown())
                .mapToLong(cell -> requireNonNull(cell).expiry())
                .max()
                .orElse(defaultTtl == 0 ? Cell.NEVER : second + defaultTtl);
        cells.replaceAll(cell ->
                cell == null || cell.expiryKnown() ? cell : new Cell(cell.value(), Cell.UNKNOWN, expiry, false));
    }

    private static long expiry(@Nullable ByteBuffer ttl, long second) {
        int seconds = ttl == null ? 0 : ttl.getInt(ttl.position());
        return seconds <= 0 ? Cell.NEVER : second + seconds;
    }

    private StoredRow.@Nullable Place strayPlace(Row row, List<ByteBuffer> key) {
        boolean inPeriod = physical.period().contains(table.timeOf(key));
        if (inPeriod && layoutColumns == 0) {
            return null;
        }
        List<ByteBuffer> actual = Lists.concat(
                key.subList(0, table.partitionSize()), values(row, table.keySize(), table.keySize() + layoutColumns));
        return inPeriod && actual.equals(physical.partitionOf(key)) ? null : new StoredRow.Place(physical, actual);
    }

    private List<String> layoutColumnsCql() {
        return physical.partitionCql()
                .subList(table.partitionSize(), physical.partitionCql().size());
    }

    private List<@Nullable ByteBuffer> padded(List<ByteBuffer> key) {
        List<@Nullable ByteBuffer> padded = new ArrayList<>(key);
        padded.add(null);
        return padded;
    }

    /** The values at these positions, up to the first null. */
    private static List<ByteBuffer> values(Row row, int from, int to) {
        List<ByteBuffer> values = new ArrayList<>(to - from);
        for (int i = from; i < to; i++) {
            ByteBuffer value = row.getBytesUnsafe(i);
            if (value == null) {
                break;
            }
            values.add(value);
        }
        return values;
    }
}
