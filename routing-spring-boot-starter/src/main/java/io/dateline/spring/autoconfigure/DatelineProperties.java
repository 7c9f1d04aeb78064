package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import io.dateline.Dialect;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Split;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code dateline}. {@link Settings} binds them; the annotation only produces the IDE metadata.
 *
 * @param rollups Tables that hold rollups. Each gives a Rollup bean of its name.
 * @param allTables Whether to route every table of the session's keyspace.
 * @param exceptTables Tables that all-tables leaves out. A name may have a keyspace before it, and end with a star.
 * @param keyspaces Settings for keyspaces other than the session's, by name.
 * @param tables Tables to route, and their settings, by name.
 * @param acceptBootVersion A later version of Spring Boot than the starter knows, such as 4.3, to run on all the same.
 */
@ConfigurationProperties("dateline")
public record DatelineProperties(
        @DefaultValue StoreSettings legacy,
        @DefaultValue StoreSettings target,
        @DefaultValue LimitSettings limits,
        @DefaultValue ControlSettings control,
        @DefaultValue JournalSettings journal,
        @DefaultValue ShadowReadSettings shadow,
        @DefaultValue SyncSettings sync,
        @DefaultValue List<String> rollups,
        boolean allTables,
        @DefaultValue List<String> exceptTables,
        @DefaultValue Map<String, KeyspaceSettings> keyspaces,
        @DefaultValue Map<String, TableSettings> tables,
        @Nullable String acceptBootVersion) {
    /**
     * A keyspace other than the session's.
     *
     * @param target Keyspace of the target that its tables move to. By default the one of the same name.
     * @param allTables Whether to route every table in it.
     */
    public record KeyspaceSettings(@Nullable String target, boolean allTables) {}

    /**
     * How one store is used.
     *
     * @param dialect Kind of server. Detected by default.
     * @param consistency Consistency level for data. By default the template's or session's in legacy, and LOCAL_QUORUM in the target.
     * @param concurrency Most requests in flight at once, across all tables.
     * @param activeTimeout How long to wait for a new table to become usable.
     * @param maxInPartitions Most partitions named in one statement. A lower limit is learnt from the store's refusal.
     * @param maxInProduct Most combinations of IN values in one statement. A lower limit is learnt from the store's refusal.
     * @param secureConnectBundle For the target only: Astra's secure connect bundle, as a path or a classpath: location, in place of contact points.
     */
    public record StoreSettings(
            @Nullable Dialect dialect,
            @Nullable DefaultConsistencyLevel consistency,
            @DefaultValue("256") int concurrency,
            @DefaultValue("3m") Duration activeTimeout,
            @DefaultValue("100") int maxInPartitions,
            @DefaultValue("100") int maxInProduct,
            @Nullable String secureConnectBundle) {}

    /**
     * Caps on one request.
     *
     * @param maxPartitions Most partitions (keys times buckets times slots) in any one period of a query.
     * @param maxSortRows Most rows held to sort on columns outside the clustering order.
     * @param maxGroups Most groups and distinct values held by one aggregation.
     * @param maxDecompressedBytes Largest size of one compressed value once expanded.
     * @param maxTables Most physical tables for one logical table in the target.
     */
    public record LimitSettings(
            @DefaultValue("1000000") int maxPartitions,
            @DefaultValue("1000000") int maxSortRows,
            @DefaultValue("1000000") int maxGroups,
            @DefaultValue("64MB") DataSize maxDecompressedBytes,
            @DefaultValue("200") int maxTables) {}

    /**
     * The timings of live routes. Give all instances the same.
     *
     * @param poll How often an instance reads the routes. A step takes about this long to settle.
     * @param writeDeadline Time after which a write is neither sent nor acknowledged.
     * @param grace Time within which a write that was sent has landed or never will. Must exceed the write deadline plus clock skew.
     * @param mirrorWait How long a write in SHADOW_READ waits for the target before it turns to the journal.
     * @param startupWait How long start-up waits for a fixed route to settle.
     * @param upkeep How often tables are created ahead and retention is applied.
     * @param verificationAge For how long a verification opens the gates to HANDOVER and TARGET.
     */
    public record ControlSettings(
            @DefaultValue("1s") @DurationUnit(ChronoUnit.SECONDS)
            Duration poll,

            @DefaultValue("10s") @DurationUnit(ChronoUnit.SECONDS)
            Duration writeDeadline,

            @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS)
            Duration grace,

            @DefaultValue("250ms") Duration mirrorWait,

            @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS)
            Duration startupWait,

            @DefaultValue("1m") @DurationUnit(ChronoUnit.SECONDS)
            Duration upkeep,

            @DefaultValue("24h") @DurationUnit(ChronoUnit.HOURS)
            Duration verificationAge) {}

    /**
     * The caps of the journal, past which SHADOW_READ falls to DUAL_WRITE.
     *
     * @param maxEntries Most writes that may await replay, for each table.
     * @param maxAge Age past which a write is not replayed. Must be well below gc_grace_seconds.
     */
    public record JournalSettings(
            @DefaultValue("1000000") long maxEntries,

            @DefaultValue("24h") @DurationUnit(ChronoUnit.HOURS)
            Duration maxAge) {}

    /**
     * How reads in SHADOW_READ are replayed on the target.
     *
     * @param samplePercent Share of the reads that is replayed, from 0 to 100.
     * @param concurrency Most replays of one table at once. Further samples are shed.
     * @param recheck How long a difference must stay the same before it is reported.
     * @param timeout How much longer than legacy the target may take over a query.
     */
    public record ShadowReadSettings(
            @DefaultValue("10") double samplePercent,
            @DefaultValue("32") int concurrency,

            @DefaultValue("3s") @DurationUnit(ChronoUnit.SECONDS)
            Duration recheck,

            @DefaultValue("10s") @DurationUnit(ChronoUnit.SECONDS)
            Duration timeout) {}

    /**
     * How hard a sync job works, unless its request says otherwise.
     *
     * @param rowsPerSecond Most rows scanned each second, or 0 for no limit.
     * @param yielding Whether to slow down while the application's latency on either store is raised.
     * @param parallelism Units that read and write at once.
     * @param splits About how many units one store's share of a table is cut into.
     * @param examples Most differences that a report lists.
     * @param followInterval Least time from the start of one pass of follow to the next.
     */
    public record SyncSettings(
            @DefaultValue("0") long rowsPerSecond,
            @DefaultValue("true") boolean yielding,
            @DefaultValue("4") int parallelism,
            @DefaultValue("256") int splits,
            @DefaultValue("100") int examples,

            @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS)
            Duration followInterval) {}

    /**
     * One routed table.
     *
     * @param keyspace Keyspace of the table, if that is not the session's.
     * @param name Name of the table, if that is not the key of these settings.
     * @param time Primary-key column that dates a row.
     * @param account Partition-key column whose value is the account.
     * @param split How much row time each of the target's tables holds.
     * @param buckets How many of the target's partitions share each logical one.
     * @param compressed Text columns that the target holds as zstd blobs.
     * @param zone Zone in which days and months begin. UTC by default.
     * @param route Fixed route of all accounts that have none of their own.
     * @param accounts Fixed routes of single accounts.
     * @param confirm Token that start-up printed for a change of fixed routes that could hide rows.
     * @param timeUnit What a bigint time column counts since the epoch.
     * @param legacy Layout that legacy already has.
     * @param target Layout of the target, where it differs from the annotation.
     * @param createTables Whether Dateline creates the target's tables, or prints their DDL.
     * @param ahead How far ahead tables are created, in days, weeks, months or years. 30 days by default.
     * @param retention Age past which the target's period tables are dropped. Nothing is dropped by default.
     * @param acknowledge Materialized views and unrouted code that may go stale past LEGACY, statements that are
     *     refused there, and tables that were dropped or restored on purpose.
     * @param legacyRetired Whether the legacy table is gone for good.
     * @param rollup Timings and caps of the rollup, for a table that dateline.rollups lists.
     */
    public record TableSettings(
            @Nullable String keyspace,
            @Nullable String name,
            @Nullable String time,
            @Nullable String account,
            @Nullable Split split,
            @Nullable Integer buckets,
            @DefaultValue List<String> compressed,
            @Nullable ZoneId zone,
            @Nullable RouteSettings route,
            @DefaultValue Map<String, RouteSettings> accounts,
            @Nullable String confirm,
            @Nullable TimeUnit timeUnit,
            @DefaultValue LayoutSettings legacy,
            @DefaultValue TargetLayoutSettings target,
            @DefaultValue("true") boolean createTables,
            @Nullable Period ahead,
            @Nullable Period retention,
            @DefaultValue List<String> acknowledge,
            boolean legacyRetired,
            @Nullable RollupSettings rollup) {}

    /**
     * How a rollup buffers its counts.
     *
     * @param flushInterval How long calls are combined before they are stored. 1 second by default.
     * @param maxDimensions Most dimensions of one event. 6 by default.
     * @param maxTotals Most totals that wait to be stored, and most that are remembered. 100,000 by default.
     * @param maxWait How long memory may be full, with nothing stored, before calls are refused. 5 seconds by default.
     * @param closeTimeout How long shutdown keeps trying to store what is left. 15 seconds by default.
     */
    public record RollupSettings(
            @Nullable Duration flushInterval,
            @Nullable Integer maxDimensions,
            @Nullable Integer maxTotals,
            @Nullable Duration maxWait,
            @Nullable Duration closeTimeout) {}

    /**
     * A fixed route.
     *
     * @param phase Phase of the rows from the cutover on.
     * @param cutover Date, local date-time, date-time with an offset, or 'beginning'.
     */
    public record RouteSettings(
            @Nullable Phase phase, @Nullable String cutover) {}

    /**
     * How a store holds a table.
     *
     * @param split How much row time one physical table holds.
     * @param buckets How many physical partitions share each logical one.
     * @param pattern Names of the physical tables, with date letters in braces.
     * @param slot Further division of each partition by row time.
     */
    public record LayoutSettings(
            @Nullable Split split,
            @Nullable Integer buckets,
            @Nullable String pattern,
            Layout.@Nullable Slot slot) {}

    /**
     * How the target holds a table.
     *
     * @param split How much row time one physical table holds.
     * @param buckets How many physical partitions share each logical one.
     * @param pattern Names of the physical tables, with date letters in braces.
     * @param slot Further division of each partition by row time.
     * @param options CQL table options of new tables, where they differ from legacy's.
     */
    public record TargetLayoutSettings(
            @Nullable Split split,
            @Nullable Integer buckets,
            @Nullable String pattern,
            Layout.@Nullable Slot slot,
            @DefaultValue Map<String, String> options) {

        LayoutSettings layout() {
            return new LayoutSettings(split, buckets, pattern, slot);
        }
    }
}
