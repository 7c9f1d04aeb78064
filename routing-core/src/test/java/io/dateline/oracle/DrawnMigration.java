package io.dateline.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.Dateline;
import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.migration.Hold;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.sync.Difference;
import io.dateline.sync.Job;
import io.dateline.sync.Lifetime;
import io.dateline.sync.MigrateReport;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.CassandraVersion;
import io.dateline.testkit.FaultProxy;
import io.dateline.testkit.SharedNodes;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.core.ConditionFactory;

/**
 * One seed's migration, from raw history to READ_TARGET and sometimes beyond. The seed fixes the table, its history and
 * the stream of writes, but not how they fall among the steps of the job that runs beside them.
 */
final class DrawnMigration implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(3);
    private static final Duration WAIT = Duration.ofSeconds(45);
    private static final MigrationSettings SETTINGS = MigrationSettings.DEFAULT
            .withPoll(Duration.ofMillis(250))
            .withDeadlineAndGrace(GRACE.minusMillis(300), GRACE);

    /** While jobs run, half of the partitions are left alone, so that no write mends what the copy got wrong. */
    private static final int BUSY_PARTITIONS = DrawnTable.PARTITIONS / 2;

    final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    final List<String> log = new ArrayList<>();

    private final MigrationStores stores;
    private final Dice dice;
    private final DrawnTable table;
    private final TwinTable twin;
    private final LiveWrites writes;
    private final Instant began = Instant.now();
    private Instant shortTtlsEnd = began;
    private RawHistory history;
    private UserDefinedType udt;
    private FaultProxy proxy;
    private CqlSession proxied;
    private Dateline dateline;
    private RoutedTable routed;
    private int writesUntilRestored;
    private int disturbances;

    /** Takes the traits to give the table, or none to draw them. */
    DrawnMigration(MigrationStores stores, long seed, Set<Trait> chosen) {
        this.stores = stores;
        // Neighbouring seeds begin with nearly the same numbers.
        this.dice = new Dice(new SplittableRandom(seed).nextLong());
        for (Trait trait : Trait.values()) {
            boolean drawn = dice.chance(trait.chance);
            if (chosen.isEmpty() ? drawn : chosen.contains(trait)) {
                traits.add(trait);
            }
        }
        this.table = new DrawnTable(dice, "t" + seed, traits, dice.chance(hidesLifetimes() ? 0.6 : 0.05));
        this.twin = new TwinTable(stores.twin, table);
        this.writes = new LiveWrites(dice, table, () -> udt);
    }

    /** Says how the migration ended, if that is right. */
    String run() {
        table.create().forEach(this::onBoth);
        history = new RawHistory(dice, table);
        history.statements.forEach(this::onBoth);
        noteShortTtls();
        open();
        work(5, BUSY_PARTITIONS, true);
        move(Phase.DUAL_WRITE);
        work(8, BUSY_PARTITIONS, true);

        Sync sync = dateline.sync(table.name);
        MigrateReport report = migrate(sync);
        if (!report.complete() && hidesLifetimes() && table.keysLast) {
            assertTrueReason(report, true);
            log.add("-- The operator states that keys and elements do not expire.");
            report = migrateCalmly(sync.stating(Lifetime.NONE));
        }
        await().atMost(WAIT).until(() -> Instant.now().isAfter(shortTtlsEnd));
        if (!report.complete()) {
            assertThat(twin.differencesFrom(routed)).isEmpty();
            return "held: " + assertTrueReason(report, hidesLifetimes() && !table.keysLast);
        }
        assertEqual();
        log.add("-- The rows are in READ_TARGET, and equal.");
        work(25, DrawnTable.PARTITIONS, false);
        assertEqual();
        if (dice.chance(0.3) && !(hidesLifetimes() && !table.keysLast)) {
            SyncReport verified = sync.verify(table.scope()).await();
            if (verified.verdict() != Verdict.CLEAN) {
                return "equal, and held before TARGET: " + assertTrueReason(verified, false);
            }
            move(Phase.TARGET);
            assertEqual();
        }
        return "equal";
    }

    private boolean hidesLifetimes() {
        return stores.version == CassandraVersion.V3_11;
    }

    private void open() {
        CqlSession target = stores.target;
        if (table.has(Trait.TARGET_FAULTS)) {
            proxy = FaultProxy.to(SharedNodes.target());
            proxied = MigrationStores.connect(
                    proxy, target.getKeyspace().orElseThrow().asInternal());
            target = proxied;
        }
        dateline = Dateline.builder()
                .legacy(Store.of(stores.legacy))
                .target(Store.of(target))
                .calendar(Clock.offset(Clock.system(ZoneOffset.UTC), Duration.between(began, DrawnTable.TODAY)))
                .migration(SETTINGS)
                .sync(SyncOptions.DEFAULT.withSplits(dice.of(1, 3)).withYielding(false))
                .build();
        routed = dateline.open(table.spec());
        readUdt();
    }

    private void move(Phase phase) {
        log.add("-- move to " + phase);
        dateline.migration(table.name).move(Move.to(phase, table.scope()), WAIT);
    }

    /** A job that meets an outage or a schema change may stop. It is then started again, with nothing in its way. */
    private MigrateReport migrate(Sync sync) {
        int before = disturbances;
        Job<MigrateReport> job = migrateUnderWrites(sync, true);
        try {
            MigrateReport report = job.await();
            if (report.complete() || disturbances == before) {
                return report;
            }
            log.add("-- migrate stopped: " + report.stoppedBecause());
        } catch (DatelineException e) {
            if (disturbances == before) {
                throw e;
            }
            log.add("-- migrate failed: " + e.getMessage());
        }
        return migrateCalmly(sync);
    }

    private MigrateReport migrateCalmly(Sync sync) {
        return migrateUnderWrites(sync, false).await();
    }

    /** Gives the job once it has ended. */
    private Job<MigrateReport> migrateUnderWrites(Sync sync, boolean disturbed) {
        log.add("-- migrate");
        Job<MigrateReport> job = sync.migrate(table.scope());
        Instant limit = Instant.now().plus(WAIT.multipliedBy(2));
        for (int step = 0; !job.result().isDone(); step++) {
            assertThat(Instant.now()).as("the end of %s", job.status()).isBefore(limit);
            if (disturbed && step < 50) {
                disturb(0.04);
            }
            write(BUSY_PARTITIONS, step < 10);
            LockSupport.parkNanos(Duration.ofMillis(150).toNanos());
        }
        restoreTarget();
        return job;
    }

    private void work(int count, int partitions, boolean shortTtls) {
        for (int i = 0; i < count; i++) {
            disturb(0.08);
            write(partitions, shortTtls);
        }
        restoreTarget();
    }

    private void disturb(double chance) {
        if (table.has(Trait.SCHEMA_CHANGES) && dice.chance(chance)) {
            disturbances++;
            changeSchema();
        }
        if (table.has(Trait.TARGET_FAULTS) && dice.chance(chance)) {
            disturbances++;
            log.add("-- The target is cut off.");
            proxy.cut();
            writesUntilRestored = 1 + dice.below(5);
        }
    }

    private void restoreTarget() {
        if (writesUntilRestored > 0) {
            writesUntilRestored = 0;
            log.add("-- The target is back.");
            proxy.restore();
            soon().ignoreExceptions().until(() -> proxied.execute("SELECT key FROM system.local") != null);
        }
    }

    private void changeSchema() {
        if (table.has(Trait.DEFAULT_TTL) && dice.chance(0.4)) {
            int ttl = table.defaultTtl();
            onBoth("ALTER TABLE %s WITH default_time_to_live = %d".formatted(table.name, ttl));
            // No statement fails for a new default, so an instance learns of it only when it next looks.
            soon().alias("the instance has the new default TTL")
                    .until(() -> routed.schema().defaultTtl() == ttl);
        } else {
            onBoth(table.changeColumns());
            readUdt();
        }
    }

    private void readUdt() {
        if (table.hasUdt()) {
            udt = (UserDefinedType) stores.legacy
                    .execute("SELECT spot FROM " + table.name + " LIMIT 1")
                    .getColumnDefinitions()
                    .get(0)
                    .getType();
        }
    }

    /** As an application does, this repeats a write that was not acknowledged. */
    private void write(int partitions, boolean shortTtls) {
        for (LiveWrites.Write write : writes.next(partitions, shortTtls)) {
            log.add(write.cql() + "; -- through Dateline");
            for (int failed = 0; ; failed++) {
                try {
                    routed.write(write.mutation());
                    break;
                } catch (StoreException e) {
                    log.add("-- That failed, and is repeated: " + e.getMessage());
                    if (failed == 5) {
                        throw e;
                    }
                    restoreTarget();
                    LockSupport.parkNanos(SETTINGS.poll().toNanos());
                }
            }
            stores.twin.execute(write.cql());
        }
        if (shortTtls) {
            noteShortTtls();
        }
        if (writesUntilRestored == 1) {
            restoreTarget();
        } else if (writesUntilRestored > 1) {
            writesUntilRestored--;
        }
    }

    /** A copy may expire later than its original by the grace period and three seconds. */
    private void noteShortTtls() {
        if (table.has(Trait.SHORT_TTLS)) {
            shortTtlsEnd = Instant.now().plus(GRACE).plusSeconds(DrawnTable.LONGEST_SHORT_TTL + 3);
        }
    }

    private void onBoth(String cql) {
        log.add(cql + ";");
        stores.legacy.execute(cql);
        stores.twin.execute(cql);
    }

    /** Marked rows are mended in the background, and the target gets a new column at the next poll, so equality may take a moment. */
    private void assertEqual() {
        soon().ignoreExceptionsInstanceOf(InvalidQueryException.class).untilAsserted(() -> {
            assertThat(twin.differencesFrom(routed)).isEmpty();
            assertThat(twin.laterDifferencesFrom(stores.target, began)).isEmpty();
        });
    }

    /** Checks that every row that holds the gate is as the report says, and gives the kinds. */
    private Set<Difference.Kind> assertTrueReason(MigrateReport report, boolean mayBeUnknown) {
        assertThat(report.gate()).as("%s", report).isEqualTo(Hold.Gate.VERIFICATION);
        return assertTrueReason(report.passes().get(report.passes().size() - 1).report(), mayBeUnknown);
    }

    private Set<Difference.Kind> assertTrueReason(SyncReport report, boolean mayBeUnknown) {
        assertThat(report.verdict()).as("%s", report).isEqualTo(Verdict.DIFFERENT);
        assertThat(report.differences()).as("%s", report).isNotEmpty();
        for (Difference row : report.differences()) {
            if (row.kind() == Difference.Kind.UNKNOWN_LIFETIME && mayBeUnknown) {
                assertHiddenLifetime(row);
            } else {
                assertThat(row.detail()).as("%s in %s", row, report).contains("future");
                assertThat(history.stampedInTheFuture).as("%s", row).contains(row.key());
            }
        }
        return report.counts().found().keySet();
    }

    /** A row that was written beside the job, or whose cells were running out, may have changed since it was seen. */
    private void assertHiddenLifetime(Difference row) {
        boolean busy = Integer.parseInt(row.key().replaceAll("\\(k=(\\d+).*", "$1")) < BUSY_PARTITIONS;
        if (!busy && !table.has(Trait.SHORT_TTLS) && !row.key().contains("at=NULL")) {
            assertThat(twin.keysWithHiddenLifetimes()).as("%s", row).contains(row.key());
        }
    }

    private static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(20))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500));
    }

    @Override
    public void close() {
        if (proxy != null) {
            proxy.restore();
        }
        if (dateline != null) {
            dateline.close();
        }
        if (proxied != null) {
            proxied.close();
        }
        if (proxy != null) {
            proxy.close();
        }
    }
}
