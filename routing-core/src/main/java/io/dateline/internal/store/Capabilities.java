package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.RequestThrottlingException;
import com.datastax.oss.driver.api.core.connection.BusyConnectionException;
import com.datastax.oss.driver.api.core.servererrors.InvalidConfigurationInQueryException;
import com.datastax.oss.driver.api.core.servererrors.OverloadedException;
import com.datastax.oss.driver.api.core.servererrors.ReadTimeoutException;
import com.datastax.oss.driver.api.core.servererrors.WriteTimeoutException;
import io.dateline.Dialect;
import io.dateline.Store;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a dialect allows, and how Dateline treats it.
 *
 * @param batchRows statements per unlogged batch; Keyspaces charges and throttles them one by one anyway
 * @param rowBytes the largest row, less room for metadata
 * @param bulkRows mutations that share one deadline, few enough for a throttled partition to take in time
 * @param concurrentDdl schema changes sent at once, to one coordinator
 * @param rangeDeletes whether a range or partition delete may cover any number of rows
 * @param oldestWrite how far back a client timestamp may lie; null for any distance
 */
public record Capabilities(
        Dialect dialect,
        int batchRows,
        int rowBytes,
        int partitionKeyBytes,
        int clusteringKeyBytes,
        int columnsPerWrite,
        int bulkRows,
        int concurrentDdl,
        boolean rangeDeletes,
        @Nullable Duration oldestWrite) {

    /** The largest IN product that every dialect takes. A store's {@link ReadLimits} may be lower. */
    public static final int IN_VALUES = Store.MAX_IN;

    private static final int MUTATION_BYTES = (16 << 20) - (64 << 10);
    private static final int KEY_BYTES = 65_535 - 64;
    private static final int ANY = Integer.MAX_VALUE;

    public static Capabilities of(Dialect dialect) {
        return switch (dialect) {
            case CASSANDRA ->
                new Capabilities(dialect, 100, MUTATION_BYTES, KEY_BYTES, KEY_BYTES, ANY, 10_000, 16, true, null);
            case SCYLLADB ->
                new Capabilities(dialect, 30, MUTATION_BYTES, KEY_BYTES, KEY_BYTES, ANY, 2_000, 1, true, null);
            case KEYSPACES ->
                new Capabilities(dialect, 1, 1_000_000 - 8_000, 2048, 850, 166, 500, 16, false, Duration.ofDays(2));
        };
    }

    public boolean isKeyspaces() {
        return dialect == Dialect.KEYSPACES;
    }

    /**
     * Whether statements with one partition key count as one partition in a batch, whichever tables of the keyspace they are on.
     * Cassandra makes one mutation of them, for the same replicas.
     */
    public boolean batchesAcrossTables() {
        return dialect == Dialect.CASSANDRA;
    }

    /** The most bytes of values in a partition key of this many columns. Keyspaces counts up to three more for each. */
    public int partitionKeyBytes(int columns) {
        return partitionKeyBytes - (isKeyspaces() ? 3 * columns : 0);
    }

    /** The most bytes of values in a clustering key of this many columns. Keyspaces counts up to four more for each. */
    public int clusteringKeyBytes(int columns) {
        return clusteringKeyBytes - (isKeyspaces() ? 4 * columns : 0);
    }

    /** The level for what every instance must agree on, whatever the driver's default. */
    public ConsistencyLevel quorum() {
        return isKeyspaces() ? ConsistencyLevel.LOCAL_QUORUM : ConsistencyLevel.QUORUM;
    }

    public ConsistencyLevel serial() {
        return isKeyspaces() ? ConsistencyLevel.LOCAL_SERIAL : ConsistencyLevel.SERIAL;
    }

    /** The level to read at. Keyspaces lacks most, and its LOCAL_QUORUM is as strong as any of them. */
    public @Nullable ConsistencyLevel forRead(@Nullable ConsistencyLevel wanted) {
        boolean weak = ConsistencyLevel.ONE.equals(wanted) || ConsistencyLevel.LOCAL_ONE.equals(wanted);
        return isKeyspaces() && wanted != null && !weak ? ConsistencyLevel.LOCAL_QUORUM : wanted;
    }

    public @Nullable ConsistencyLevel forWrite(@Nullable ConsistencyLevel wanted) {
        return isKeyspaces() ? ConsistencyLevel.LOCAL_QUORUM : wanted;
    }

    /** Whether an error means "slow down". */
    boolean isThrottling(Throwable error) {
        if (error instanceof AllNodesFailedException all) {
            return all.getAllErrors().values().stream().flatMap(List::stream).anyMatch(this::isThrottling);
        }
        return error instanceof OverloadedException
                || error instanceof BusyConnectionException
                || error instanceof RequestThrottlingException
                || (isKeyspaces() && (error instanceof ReadTimeoutException || error instanceof WriteTimeoutException))
                || (error instanceof InvalidConfigurationInQueryException
                        && String.valueOf(error.getMessage()).contains("Per-partition rate limit reached"));
    }
}
