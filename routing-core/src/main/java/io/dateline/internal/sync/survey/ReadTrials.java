package io.dateline.internal.sync.survey;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.internal.core.type.PrimitiveType;
import io.dateline.Condition;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Serialized;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.read.Reader;
import io.dateline.internal.read.Reading;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.Part;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.StoredRow;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries the application's reads and sync's on the one table of a side, by made-up keys. */
final class ReadTrials {

    private final Table table;
    private final Side side;
    private final StoreClient store;
    private final MadeUpRows rows;
    private final Reader reader;
    private final TrialLog log;

    ReadTrials(Side side, MadeUpRows rows, Reader reader, TrialLog log) {
        this.table = side.tables().tables().get(0).logical();
        this.side = side;
        this.store = side.store();
        this.rows = rows;
        this.reader = reader;
        this.log = log;
    }

    /** It is repeated while a replica has yet to hear of a new table, so it goes before any other statement. */
    void tryEveryReplica() {
        PhysicalTable physical = side.tables().tables().get(0);
        String select = "SELECT " + physical.columnCql(0) + " FROM " + physical.cql() + " LIMIT 1";
        log.attempt(
                "a read from every replica",
                () -> Futures.await(store.control(
                        physical.name(),
                        store.controlStatement(select)
                                .setConsistencyLevel(store.readLevel(ConsistencyLevel.ALL))
                                .setIdempotent(true))));
    }

    void tryAll() {
        RowKey key = rows.key(0, 0);
        int clustering = table.partitionSize();
        tryRead("a read by primary key", equalUpTo(key, table.keySize()));
        // Each bucket is a statement's worth of partitions.
        Query partitions = in(
                key,
                clustering - 1,
                MadeUpRows.MANY / Math.min(10, table.spec().target().buckets()));
        tryRead("a read of several partitions with IN", partitions);
        if (table.keySize() > clustering) {
            String column = table.column(clustering).name();
            Condition from = Condition.ge(column, new Serialized.Value(key.get(clustering)));
            Query slice = equalUpTo(key, clustering).and(from);
            tryRead("a read of several rows with IN", in(key, table.keySize() - 1, MadeUpRows.MANY));
            tryRead("a read of a slice, in pages", slice.pageSize(10));
            tryRead("a read of a slice of several partitions", partitions.and(from));
            tryRead(
                    "a read in reverse order",
                    slice.orderBy(table.isDescending(clustering) ? Order.asc(column) : Order.desc(column)));
        }
        IntStream.range(table.keySize(), table.size())
                .filter(column -> table.column(column).type() instanceof PrimitiveType
                        && !table.column(column).type().equals(DataTypes.DURATION))
                .filter(column -> !table.isCompressed(column) && table.index(column, Condition.Operator.IN) == null)
                .findFirst()
                .ifPresent(column -> log.attempt(
                        "a read with a filter",
                        TrialLog.IF_SENT,
                        () -> read(
                                side,
                                equalUpTo(key, clustering)
                                        .and(Condition.eq(
                                                table.column(column).name(),
                                                new Serialized.Value(rows.value(column, 0)))))));
        tryRead("a scan of the table", Query.all().limit(1));
        log.attempt("sync's look-up of rows with their write times and TTLs", () -> lookUp(rows.keys(0)));
        log.attempt("sync's scan of a token range", () -> {
            RowSource source = source();
            List<Part> parts = source.parts(TimeRange.ALL, 3);
            try (RowSource.Scan scan = source.scan(parts.get(parts.size() / 2), RowSource.Detail.CELLS)) {
                scan.next(1);
            }
        });
    }

    /** The rows as verification reads them. */
    List<@Nullable StoredRow> lookUp(List<RowKey> keys) {
        return source().lookUp(keys, RowSource.Detail.CELLS);
    }

    /** Reads a side's one table as the application does, and discards the rows. */
    void read(Side from, Query query) {
        BoundQuery bound = reader.bind(from.tables().tables().get(0).logical(), query, List.of());
        try (Reading reading = reader.openInTarget(bound, from)) {
            Stream.generate(reading::next).takeWhile(Objects::nonNull).forEach(row -> {});
        }
    }

    private void tryRead(String kind, Query query) {
        log.attempt(kind, () -> read(side, query));
    }

    private RowSource source() {
        return new Destination(table, side).rows();
    }

    private Query equalUpTo(RowKey key, int columns) {
        return Query.where(IntStream.range(0, columns)
                .mapToObj(column -> Condition.eq(table.column(column).name(), new Serialized.Value(key.get(column))))
                .toArray(Condition[]::new));
    }

    private Query in(RowKey key, int column, int values) {
        return equalUpTo(key, column)
                .and(Condition.in(
                        table.column(column).name(),
                        IntStream.range(0, values)
                                .mapToObj(number -> new Serialized.Value(rows.value(column, number)))
                                .toList()));
    }
}
