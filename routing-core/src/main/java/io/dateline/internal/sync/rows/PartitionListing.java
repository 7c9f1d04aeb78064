package io.dateline.internal.sync.rows;

import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.store.TokenSpan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the wanted partitions of a token range by their keys alone, where that costs less than reading every row. One
 * scan uses it.
 */
final class PartitionListing {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionListing.class);

    /** What a request costs, in rows of a scan. */
    private static final int REQUEST_ROWS = 300;

    /** What a listed key costs, in rows of a scan. */
    private static final int KEY_ROWS = 2;

    /** Partitions are taken to be wide until some have been read. */
    private static final int ASSUMED_WIDTH = 1000;

    /** The last key of an answer is left to the next, so one key would make no progress. */
    private static final int FEWEST_KEYS = 8;

    private final PhysicalTable physical;
    private final WantedPartitions wanted;
    private final Statistics seen;
    private boolean failed;

    /**
     * The wanted partitions at the start of a range.
     *
     * @param keys how many were listed
     * @param rest null if the listing reached the range's end
     */
    record Listed(
            List<PhysicalPartitionKey> partitions,
            int keys,
            @Nullable TokenSpan rest) {}

    /** What the scans of one pass have seen of one store's partitions. Thread-safe. */
    static final class Statistics {
        private long partitions;
        private long wanted;
        private long partitionsRead;
        private long rowsRead;

        private synchronized void add(int some, int someWanted) {
            partitions += some;
            wanted += someWanted;
        }

        private synchronized void addRead(int some, int rows) {
            partitionsRead += some;
            rowsRead += rows;
        }

        private synchronized boolean favourListing() {
            double share = (double) wanted / Math.max(1, partitions);
            double width = partitionsRead == 0 ? ASSUMED_WIDTH : (double) rowsRead / partitionsRead;
            return width * (1 - share) > KEY_ROWS + REQUEST_ROWS * share;
        }
    }

    PartitionListing(PhysicalTable physical, WantedPartitions wanted, Statistics seen) {
        this.physical = physical;
        this.wanted = wanted;
        this.seen = seen;
    }

    /** Makes at most one request. Gives null if the range is to be scanned instead. */
    @Nullable
    Listed list(BulkReader reader, TokenSpan span, int most) {
        if (failed || !seen.favourListing()) {
            return null;
        }
        String key = String.join(", ", physical.partitionCql());
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        String cql = "SELECT DISTINCT token(%s), %1$s FROM %s%s"
                .formatted(key, physical.cql(), TokenScan.where(span.conditions(physical.partitionCql(), values)));
        try {
            return listed(Futures.await(reader.read(physical, cql, values, Math.max(FEWEST_KEYS, most), null)), span);
        } catch (ExcessiveReadException | StoreException e) {
            // The scan reads the same range, and either finds its way through or reports why it cannot.
            LOG.debug("The partitions of {} cannot be listed", physical, e);
            failed = true;
            return null;
        }
    }

    /** Takes the rows of one answer, and the partition of the row before them. */
    void observe(List<StoredRow> rows, @Nullable PartitionKey before, boolean scanned) {
        int partitions = 0;
        int ofThemWanted = 0;
        for (StoredRow row : rows) {
            if (!row.key().partition().equals(before)) {
                before = row.key().partition();
                partitions++;
                ofThemWanted += scanned && wanted.test().test(before) ? 1 : 0;
            }
        }
        seen.addRead(partitions, rows.size());
        seen.add(scanned ? partitions : 0, ofThemWanted);
    }

    private @Nullable Listed listed(AsyncResultSet answer, TokenSpan span) {
        List<Row> rows = new ArrayList<>();
        answer.currentPage().forEach(rows::add);
        boolean more = answer.getExecutionInfo().getPagingState() != null;
        if (more && !rows.isEmpty()) {
            // The next partition may have the same token as the last, so that token is left to the rest.
            ByteBuffer last = rows.get(rows.size() - 1).getBytesUnsafe(0);
            rows.removeIf(row -> Objects.equals(row.getBytesUnsafe(0), last));
        }
        List<PhysicalPartitionKey> found = rows.stream()
                .map(row -> TokenScan.partitionOf(row, physical))
                .filter(partition -> wanted.test().test(partition.logical()))
                .toList();
        seen.add(rows.size(), found.size());
        if ((more && rows.isEmpty()) || !seen.favourListing()) {
            return null;
        }
        return new Listed(
                found,
                rows.size(),
                more ? new TokenSpan(rows.get(rows.size() - 1).getBytesUnsafe(0), span.upTo()) : null);
    }
}
