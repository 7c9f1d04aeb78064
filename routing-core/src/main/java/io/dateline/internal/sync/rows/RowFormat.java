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
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Elements;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey.Suffix;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.Versions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What to select from one physical table, and how to turn the answer into {@link StoredRow}s. */
final class RowFormat {
    private static final Version ELEMENT_TTLS = requireNonNull(Version.parse("5.0.0"));

    /** What a store can tell of a column besides its value. */
    private enum Stamps {
        /** A collection or UDT that is not frozen has no one write time or TTL, and older releases hide a frozen collection's. */
        NONE,
        /** Cassandra 5 lists the TTLs and write times of its elements. */
        OF_ELEMENTS,
        OF_CELL
    }

    /** A logical column, and the position of its value in the answer. Its TTL and write time follow. */
    private record Selected(int column, int position, Stamps stamps) {}

    private final Table table;
    private final PhysicalTable physical;
    private final PhysicalTables all;
    private final int layoutColumns;
    private final List<Selected> regular = new ArrayList<>();
    private final List<Selected> statics = new ArrayList<>();
    private final String select;
    private final boolean hasMultiCell;

    RowFormat(PhysicalTable physical, PhysicalTables all, StoreClient store, RowSource.Detail detail) {
        this.all = all;
        this.table = physical.logical();
        this.physical = physical;
        this.layoutColumns = physical.layoutCql().size();
        List<String> columns = Lists.concat(physical.columnsCql(0, table.keySize()), physical.layoutCql());
        Predicate<DataType> hidden = hidesStamps(store);
        boolean anyMultiCell = false;
        for (int column = table.keySize(); column < table.size(); column++) {
            boolean isStatic = table.column(column).kind() == Schema.Kind.STATIC;
            if (detail == RowSource.Detail.KEYS && !isStatic) {
                continue;
            }
            boolean multiCell = CqlValues.isMultiCell(physical.storedType(column));
            anyMultiCell |= multiCell;
            Stamps stamps = hidden.test(physical.storedType(column))
                    ? Stamps.NONE
                    : multiCell ? Stamps.OF_ELEMENTS : Stamps.OF_CELL;
            (isStatic ? statics : regular).add(new Selected(column, columns.size(), stamps));
            String name = physical.columnCql(column);
            columns.add(name);
            if (stamps != Stamps.NONE) {
                columns.add("TTL(" + name + ")");

                columns.add("WRITETIME(" + name + ")");
            }
        }
        this.select = "SELECT " + String.join(", ", columns) + " FROM " + physical.cql();
        this.hasMultiCell = anyMultiCell;
    }

    /** Tests for the types of which a store tells no TTL or write time. */
    static Predicate<DataType> hidesStamps(StoreClient store) {
        boolean ofElements = listsElementTtls(store);
        boolean ofFrozen = store.capabilities().dialect() != Dialect.CASSANDRA
                || Versions.of(store.session()).stampFrozenCollections();
        return type -> CqlValues.isMultiCell(type) ? !ofElements : CqlValues.isCollection(type) && !ofFrozen;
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

    /** Whether it selects a collection or UDT that is not frozen. */
    boolean hasMultiCell() {
        return hasMultiCell;
    }

    /** Null for the row by which CQL shows a partition that has only static cells. */
    @Nullable
    StoredRow row(Row row, long second) {
        RowKey key = RowKey.of(table, CqlValues.leading(row, 0, table.keySize()));
        if (key.isRow(table)) {
            return read(row, key, regular, second);
        }
        return key.clustering().isEmpty() ? null : withoutWholeKey(key);
    }

    /** COMPACT STORAGE lets a row leave out the end of its clustering key, which no other table can hold. */
    private StoredRow withoutWholeKey(RowKey key) {
        String damage = ("Row %s of %s has no %s, which only COMPACT STORAGE allows. Write it again with a whole key, "
                        + "and remove this one with an UPDATE that sets its value to null. A DELETE by this key would "
                        + "remove every row whose key begins with it.")
                .formatted(
                        table.describe(key), physical, table.column(key.size()).name());
        List<ByteBuffer> padded =
                Lists.concat(key.values(), Collections.nCopies(table.keySize() - key.size(), ByteBuffer.allocate(0)));
        return new StoredRow(RowKey.of(table, padded), noCells(), Expiry.NEVER, null, damage);
    }

    private List<@Nullable Cell> noCells() {
        return new ArrayList<>(Collections.nCopies(table.size() - table.keySize(), null));
    }

    /** Null if the partition has no static cell. */
    @Nullable
    StoredRow statics(Row row, long second) {
        StoredRow read = read(row, partition(row).asRowKey(), statics, second);
        return read.cells().stream().allMatch(Objects::isNull) ? null : read;
    }

    boolean hasStatics() {
        return !statics.isEmpty();
    }

    PartitionKey partition(Row row) {
        return new PartitionKey(CqlValues.leading(row, 0, table.partitionSize()));
    }

    private StoredRow read(Row row, RowKey key, List<Selected> columns, long second) {
        List<@Nullable Cell> cells = noCells();
        String damage = null;
        for (Selected selected : columns) {
            ByteBuffer stored = row.getBytesUnsafe(selected.position());
            if (stored == null) {
                continue;
            }
            int position = selected.column() - table.keySize();
            try {
                cells.set(position, cell(row, key, selected, stored, second));
            } catch (CorruptDataException e) {
                damage = e.getMessage();
                cells.set(position, stamped(stored, row, selected.position(), second));
            }
        }
        // Beside a cell that never expires, it does not matter how long the key would last alone.
        boolean keyMatters = key.isRow(table) && !Expiry.NEVER.equals(StoredRow.lastOf(cells));
        return new StoredRow(key, cells, keyMatters ? Expiry.UNKNOWN : null, strayPlace(row, key), damage);
    }

    private @Nullable Cell cell(Row row, RowKey key, Selected selected, ByteBuffer stored, long second) {
        ByteBuffer value = logical(selected.column(), stored, key);
        if (value == null) {
            return null;
        }
        return switch (selected.stamps()) {
            case NONE -> new Cell(value, Cell.UNKNOWN, Expiry.UNKNOWN);
            case OF_ELEMENTS -> Cell.ofElements(value, elements(row, key, selected, stored, second));
            case OF_CELL -> stamped(value, row, selected.position(), second);
        };
    }

    private List<Cell> elements(Row row, RowKey key, Selected selected, ByteBuffer stored, long second) {
        List<@Nullable ByteBuffer> held = Elements.byPosition(physical.storedType(selected.column()), stored);
        List<@Nullable ByteBuffer> ttls = listAt(row, selected.position() + 1, held.size());
        List<@Nullable ByteBuffer> writeTimes = listAt(row, selected.position() + 2, held.size());
        List<Cell> elements = new ArrayList<>(held.size());
        for (int i = 0; i < held.size(); i++) {
            ByteBuffer element = held.get(i);
            ByteBuffer value = element == null ? null : logical(selected.column(), element, key);
            if (value != null) {
                elements.add(new Cell(value, writeTime(writeTimes.get(i)), expiry(ttls.get(i), second)));
            }
        }
        return elements;
    }

    private @Nullable ByteBuffer logical(int column, ByteBuffer stored, RowKey key) {
        return physical.converts(column) ? physical.decode(column, stored, Cells.of(key)) : stored;
    }

    /** A list of TTLs or write times, filled up with nulls. */
    private static List<@Nullable ByteBuffer> listAt(Row row, int position, int size) {
        ByteBuffer list = row.getBytesUnsafe(position);
        List<@Nullable ByteBuffer> items = new ArrayList<>(size);
        if (list != null) {
            items.addAll(CqlValues.split(DataTypes.listOf(DataTypes.BLOB), list));
        }
        items.addAll(Collections.nCopies(Math.max(0, size - items.size()), null));
        return items;
    }

    private static Cell stamped(ByteBuffer value, Row row, int position, long second) {
        return new Cell(
                value, writeTime(row.getBytesUnsafe(position + 2)), expiry(row.getBytesUnsafe(position + 1), second));
    }

    private static long writeTime(@Nullable ByteBuffer micros) {
        return micros == null ? Cell.UNKNOWN : micros.getLong(micros.position());
    }

    private static Expiry expiry(@Nullable ByteBuffer ttl, long second) {
        int seconds = ttl == null ? 0 : ttl.getInt(ttl.position());
        return seconds <= 0 ? Expiry.NEVER : Expiry.at(second + seconds);
    }

    private StoredRow.@Nullable Place strayPlace(Row row, RowKey key) {
        long time = table.timeOf(key);
        PhysicalTable home = all.overflow() == null ? null : all.homeOf(key, time);
        boolean inItsTable =
                home == null ? physical.period().contains(time) : home.name().equals(physical.name());
        if (inItsTable && layoutColumns == 0) {
            return null;
        }
        PhysicalPartitionKey actual = new PhysicalPartitionKey(
                key.partition(), new Suffix(CqlValues.leading(row, table.keySize(), table.keySize() + layoutColumns)));
        return inItsTable && actual.equals(physical.partitionOf(key)) ? null : new StoredRow.Place(physical, actual);
    }
}
