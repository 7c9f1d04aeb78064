package io.dateline.internal.sync.rows;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.ReadTimeoutException;
import io.dateline.Dialect;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.TokenSpan;
import io.dateline.internal.write.Timestamps;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads a token range of one table, or some of its partitions. A request that covers too much is made again for fewer rows, and then for fewer
 * tokens, until it succeeds or has come down to the one row or partition that cannot be read.
 */
final class TokenScan implements RowSource.Scan {
    /**
     * How long requests are added to one page. The page's deadline for being written runs from its first request, but a
     * page that ends early is written in more and smaller batches.
     */
    private static final Duration GATHERING = Duration.ofMillis(250);

    private static final int PIECES = 16;

    private final StoreClient store;
    private final @Nullable ConsistencyLevel level;
    private final RowFormat format;
    private final PhysicalTable physical;
    private final Table table;
    private final RowSizes rowSizes;
    private final PageSize requestSize;

    private final @Nullable PartitionListing listing;

    /** What is left to read: the partitions, and then the ranges. The paging state is a position in the first of all. */
    private final Deque<PhysicalPartitionKey> partitions;

    private final Deque<TokenSpan> spans;
    private int listed;

    private @Nullable ByteBuffer pagingState;

    /** The physical partition that the paging state is in. */
    private @Nullable PhysicalPartitionKey position;

    /** The last partition whose static cells have been given. */
    private @Nullable PartitionKey staticsGivenOf;

    /** Takes what may replace a range with its wanted partitions; null if all are wanted. */
    TokenScan(
            StoreClient store,
            @Nullable ConsistencyLevel level,
            RowFormat format,
            RowSizes rowSizes,
            List<PhysicalPartitionKey> partitions,
            List<TokenSpan> spans,
            @Nullable PartitionListing listing) {
        this.store = store;
        this.level = level;
        this.format = format;
        this.physical = format.physical();
        this.table = physical.logical();
        this.rowSizes = rowSizes;
        this.requestSize = rowSizes.forNewScan();
        this.partitions = new ArrayDeque<>(partitions);
        this.spans = new ArrayDeque<>(spans);
        this.listing = listing;
    }

    @Override
    public boolean hasMore() {
        return !partitions.isEmpty() || !spans.isEmpty();
    }

    @Override
    public int listed() {
        return listed;
    }

    @Override
    public List<StoredRow> next(int wanted) {
        BulkReader reader = new BulkReader(store, level);
        Deadline enough = Deadline.in(GATHERING);
        List<StoredRow> page = new ArrayList<>();
        long bytes = 0;
        int rows = 0;
        listed = 0;
        try {
            do {
                int room = wanted - listed - page.size();
                if (!narrow(reader, room)) {
                    rows = Math.min(Math.min(requestSize.rows(), reader.mostRows()), room);
                    bytes += readInto(page, reader, rows);
                }
            } while (hasMore() && listed + page.size() < wanted && bytes < PageSize.BYTES && !enough.hasPassed());
        } catch (ExcessiveReadException e) {
            shrink(rows);
            if (rows == 1 && page.isEmpty()) {
                isolate(reader, e);
            }
        } catch (StoreException e) {
            if (e.getCause() instanceof ReadTimeoutException || e.getCause() instanceof DriverTimeoutException) {
                // Deleted partitions take time to pass over, and count towards no limit.
                shrink(rows);
                Tokens.of(store).filter(tokens -> partitions.isEmpty()).ifPresent(this::divide);
            }
            // The scan has moved past the rows that it gathered, so they are given. The next call repeats the request.
            if (page.isEmpty()) {
                throw e;
            }
        }
        return page;
    }

    /** Replaces the start of the first range with its wanted partitions, and says whether it has. */
    private boolean narrow(BulkReader reader, int mostKeys) {
        PartitionListing.Listed found = listing == null || pagingState != null || !partitions.isEmpty()
                ? null
                : listing.list(reader, spans.element(), mostKeys);
        if (found == null) {
            return false;
        }
        spans.remove();
        if (found.rest() != null) {
            spans.push(found.rest());
        }
        partitions.addAll(found.partitions());
        listed += found.keys();
        return true;
    }

    private void shrink(int failed) {
        requestSize.shrink(failed);
        rowSizes.observeExcess();
    }

    /** Makes one request, and gives its weight. If it fails, the page and the position stay as they were. */
    private long readInto(List<StoredRow> page, BulkReader reader, int wanted) {
        long second = TimeUnit.MICROSECONDS.toSeconds(Timestamps.now());
        AsyncResultSet answer = request(reader, format.select(), wanted);
        int count = answer.remaining();
        Weight weight = new Weight(wanted);
        List<StoredRow> rows = new ArrayList<>(count);
        PartitionKey partition = staticsGivenOf;
        Row last = null;
        for (Row row : answer.currentPage()) {
            weight.addReceived(row);
            if (format.hasStatics() && !format.partition(row).equals(partition)) {
                partition = format.partition(row);
                add(rows, format.statics(row, second), weight);
            }
            add(rows, format.row(row, second), weight);
            last = row;
        }
        page.addAll(rows);
        if (listing != null) {
            listing.observe(
                    rows, pagingState == null || position == null ? null : position.logical(), partitions.isEmpty());
        }
        staticsGivenOf = partition;
        requestSize.observe(count, weight.bytes());
        rowSizes.observe(count, weight.bytes());
        advance(answer, last);
        return weight.bytes();
    }

    private static void add(List<StoredRow> rows, @Nullable StoredRow row, Weight weight) {
        if (row != null) {
            weight.addDecoded(row);
            rows.add(row);
        }
    }

    private AsyncResultSet request(BulkReader reader, String select, int rows) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        PhysicalPartitionKey partition = partitions.peek();
        if (partition != null) {
            partition.addTo(values);
        }
        String cql = select
                + where(
                        partition == null
                                ? spans.element().conditions(physical.partitionCql(), values)
                                : Lists.lazily(physical.partitionCql(), column -> column + " = ?"))
                + (store.capabilities().dialect() == Dialect.SCYLLADB ? " BYPASS CACHE" : "");
        return Futures.await(reader.read(physical, cql, values, rows, pagingState));
    }

    static String where(List<String> conditions) {
        return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
    }

    private void finishFirst() {
        (partitions.isEmpty() ? spans : partitions).remove();
        pagingState = null;
    }

    private void advance(AsyncResultSet answer, @Nullable Row last) {
        pagingState = answer.getExecutionInfo().getPagingState();
        if (pagingState == null) {
            finishFirst();
        } else if (last != null) {
            position = partitionOf(last, physical);
        }
    }

    /** Comes closer to what a request for one row has failed on, and skips it once it is found. */
    private void isolate(BulkReader reader, ExcessiveReadException failure) {
        if (failure.excess() == ExcessiveReadException.Excess.BYTES) {
            skipRow(reader, failure);
            return;
        }
        Optional<Tokens> known = Tokens.of(store);
        PhysicalPartitionKey partition = partitions.peek();
        if (partition != null) {
            known.ifPresent(tokens -> reader.requireReadableBeside(format, tokens, tokens.of(partition)));
            throw skipFirst(describe(partition), failure);
        }
        if (known.isEmpty()) {
            String where = pagingState == null || position == null
                    ? "a range of partitions"
                    : "the range from " + describe(position);
            throw skipFirst(where, failure);
        }
        Tokens tokens = known.get();
        if (!divide(tokens)) {
            BigInteger token = Tokens.decode(spans.element().upTo(), tokens.greatest());
            reader.requireReadableBeside(format, tokens, token);
            Optional<PhysicalPartitionKey> key = pagingState != null
                    ? Optional.ofNullable(position)
                    : PartitionKeys.find(reader, physical, tokens.encode(token));
            throw skipFirst(key.map(this::describe).orElse("the partition with token " + token), failure);
        }
    }

    /** A paging state does not depend on the columns, so the row's key can be read in its place. */
    private void skipRow(BulkReader reader, ExcessiveReadException failure) {
        List<String> columns =
                Lists.concat(physical.partitionCql(), physical.columnsCql(table.partitionSize(), table.keySize()));
        AsyncResultSet answer = request(reader, "SELECT " + String.join(", ", columns) + " FROM " + physical.cql(), 1);
        Row row = answer.one();
        advance(answer, row);
        if (row != null) {
            throw new SkippedRowsException(
                    table.describe(RowKey.of(table, values(row, physical.columnsCql(0, table.keySize())))), failure);
        }
    }

    private SkippedRowsException skipFirst(String key, ExcessiveReadException failure) {
        finishFirst();
        return new SkippedRowsException(key, failure);
    }

    /** Cuts what is left of the first range into pieces, unless that is one token. */
    private boolean divide(Tokens tokens) {
        TokenSpan span = spans.element();
        BigInteger first = pagingState != null
                ? tokens.of(requireNonNull(position))
                : Tokens.decode(span.after(), tokens.least()).add(BigInteger.ONE);
        BigInteger last = Tokens.decode(span.upTo(), tokens.greatest());
        if (first.compareTo(last) >= 0) {
            return false;
        }
        spans.remove();
        BigInteger step =
                last.subtract(first).divide(BigInteger.valueOf(PIECES)).add(BigInteger.ONE);
        ByteBuffer upTo = span.upTo();
        // The first token is a piece of its own, since it may be the partition that the scan is in.
        for (int piece = PIECES - 1; piece >= 0; piece--) {
            BigInteger cut = first.add(step.multiply(BigInteger.valueOf(piece)));
            if (cut.compareTo(last) < 0) {
                spans.push(new TokenSpan(tokens.encode(cut), upTo));
                upTo = tokens.encode(cut);
            }
        }
        spans.push(new TokenSpan(span.after(), upTo));
        return true;
    }

    private String describe(PhysicalPartitionKey partition) {
        return table.describe(partition.logical());
    }

    /** The partition of a row that has all the columns of the table's partition key. */
    static PhysicalPartitionKey partitionOf(Row row, PhysicalTable physical) {
        return PhysicalPartitionKey.of(physical.logical(), values(row, physical.partitionCql()));
    }

    /** The values of these key columns, up to the first that is null. */
    private static List<ByteBuffer> values(Row row, List<String> columnsCql) {
        return columnsCql.stream()
                .map(column -> row.getBytesUnsafe(CqlIdentifier.fromCql(column)))
                .takeWhile(Objects::nonNull)
                .map(value -> requireNonNull(value))
                .toList();
    }
}
