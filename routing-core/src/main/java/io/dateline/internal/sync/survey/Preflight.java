package io.dateline.internal.sync.survey;

import static java.util.Objects.requireNonNull;

import io.dateline.Layout;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.TargetPreview;
import io.dateline.internal.layout.Periods;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.Lifetimes;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.sync.unit.Obstacle;
import io.dateline.internal.sync.unit.Timing;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Lifetime;
import io.dateline.sync.PreflightReport;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tries every row of a scope against the target that it would get. Without a cutover, that is the whole history. */
public final class Preflight {
    private final Catalogs catalogs;
    private final Table table;
    private final ResolvedScope scope;
    private final LegacyScan scan;
    private final KeyExamples tooLarge;
    private final KeyExamples outsideTables;
    private final Blockages blocked;
    private final Lifetime stated;
    private final Timing timing;
    private final Widest widest = new Widest();
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private final LongAdder bytes = new LongAdder();
    private final LongAdder expired = new LongAdder();
    private final LongAdder beforeCutover = new LongAdder();

    public Preflight(Catalogs catalogs, ResolvedScope scope, LegacyScan scan, Lifetime stated, Timing timing) {
        this.catalogs = catalogs;
        this.table = scan.stores().table();
        this.scope = scope;
        this.scan = scan;
        this.tooLarge = new KeyExamples(scan.context().options().examples());
        this.outsideTables = new KeyExamples(scan.context().options().examples());
        this.blocked = new Blockages(table, scan.context().options().examples());
        this.stated = stated;
        this.timing = timing;
    }

    /** Takes the problems that are known without reading a row. */
    public PreflightReport run(List<String> known, TargetTrial.Outcome trial) {
        TargetPreview preview = catalogs.target().preview(scope.times().from());
        List<String> problems = Lists.concat(known, trial.problems());
        // The scan may take hours, and what the target has refused should not wait for it.
        String activity =
                trial.problems().isEmpty() ? "Reading legacy" : "Reading legacy. " + String.join(" ", trial.problems());
        if (!table.hasCounters()) {
            scan.run(activity, RowSource.Detail.CELLS, () -> new Reader(preview))
                    .forEach(problems::add);
        }

        boolean dated = table.time() != null && times.getCount() > 0;

        problems.addAll(preview.misfits());
        complain(
                problems,
                tooLarge,
                "%d rows are too large for the target. Compress their largest column, or shrink them.");
        if (expired.sum() > 0) {
            problems.add("%d rows are in periods that retention has dropped. Choose a later cutover."
                    .formatted(expired.sum()));
        }
        problems.addAll(blocked.problems());
        return new PreflightReport(
                problems,
                preview.differences(),
                preview.tablesToCreate(),
                times.getCount(),
                bytes.sum(),
                dated ? Instant.ofEpochMilli(times.getMin()) : null,
                dated ? Instant.ofEpochMilli(times.getMax()) : null,
                tooLarge.found(),
                outsideTables.found(),
                blocked.found(),
                beforeCutover.sum(),
                widest.partitions(),
                widest.suggestedBuckets(),
                trial.summary(),
                List.of());
    }

    private static void complain(List<String> problems, KeyExamples findings, String format) {
        if (findings.found().rows() > 0) {
            problems.add(format.formatted(findings.found().rows()));
        }
    }

    /** A partition's rows come together, so only the present one's totals are held. */
    private final class Reader implements LegacyScan.Reader {
        private final Destination target;
        private final Destination existing;
        private final Lifetimes inTarget;
        private @Nullable Lifetimes inLegacy;
        private final PhysicalTable physical;
        private final TargetPreview preview;
        private final Periods periods =
                new Periods(table.spec().target().split(), table.spec().zone());
        private final Map<Long, LongSummaryStatistics> sizesByPeriod = new HashMap<>();
        private final LongSummaryStatistics ownTimes = new LongSummaryStatistics();
        private @Nullable PartitionKey partition;
        private boolean partitionInScope;

        Reader(TargetPreview preview) {
            Side sample = preview.sample();
            this.target = new Destination(table, sample);
            this.existing = new Destination(table, preview.existing());
            this.inTarget = lifetimesIn(sample);
            this.physical = sample.tables().tables().get(0);
            this.preview = preview;
        }

        @Override
        public void accept(List<StoredRow> page) {
            for (StoredRow row : withLifetimes(page)) {
                if (!row.key().partition().equals(partition)) {
                    endPartition();
                    partition = row.key().partition();
                    partitionInScope = scope.hasAccount(table.accounts().of(partition));
                }
                long time = table.timeOf(row.key());
                if (partitionInScope && time < scope.times().from()) {
                    beforeCutover.increment();
                } else if (partitionInScope && time < scope.times().to()) {
                    ownTimes.accept(time);
                    examine(row, time);
                }
            }
        }

        @Override
        public void end() {
            endPartition();
            synchronized (times) {
                times.combine(ownTimes);
            }
        }

        private List<StoredRow> withLifetimes(List<StoredRow> page) {
            List<@Nullable StoredRow> wanted = new ArrayList<>(page);
            wanted.replaceAll(row -> Lifetimes.isOpen(row) && isInScope(requireNonNull(row)) ? row : null);
            if (wanted.stream().allMatch(Objects::isNull)) {
                return page;
            }
            inLegacy = inLegacy == null ? lifetimesIn(scan.stores().side(Role.LEGACY)) : inLegacy;
            List<@Nullable StoredRow> found = inLegacy.resolve(wanted);
            return IntStream.range(0, page.size())
                    .mapToObj(i -> Objects.requireNonNullElse(found.get(i), page.get(i)))
                    .toList();
        }

        private boolean isInScope(StoredRow row) {
            return scope.times().contains(table.timeOf(row.key()))
                    && scope.hasAccount(table.accounts().of(row.key().partition()));
        }

        private Lifetimes lifetimesIn(Side side) {
            return new Lifetimes(table, side, () -> stated, timing.expiryToleranceSeconds());
        }

        private void examine(StoredRow row, long time) {
            Obstacle obstacle = Obstacle.of(table, row, existing, timing, Timestamps.now());
            if (obstacle == null && inTarget.wouldBeUnknown(row)) {
                obstacle = Obstacle.unknownLifetime(Role.TARGET);
            }
            if (obstacle != null) {
                blocked.add(row, obstacle);
                return;
            }
            if (!preview.covered().contains(time)) {
                outsideTables.add(() -> table.describe(row.key()));
            }
            if (time < preview.floor()) {
                expired.increment();
                return;
            }
            List<@Nullable ByteBuffer> cells = new ArrayList<>();
            row.cells().forEach(cell -> cells.add(cell == null ? StoreClient.UNSET : cell.value()));
            String refusal = target.refusals(
                            List.of(new Change.Put(row.key(), TimeRange.at(time), cells, true, 0, Change.Stamp.NONE)))
                    .get(row.key());
            if (refusal != null) {
                tooLarge.add(() -> refusal);
                return;
            }
            long size = storedBytes(row);
            bytes.add(size);
            sizesByPeriod
                    .computeIfAbsent(startOfPartition(time), start -> new LongSummaryStatistics())
                    .accept(size);
        }

        private long storedBytes(StoredRow row) {
            long size = row.key().bytes();
            for (int column = table.keySize(); column < table.size(); column++) {
                Cell cell = row.cells().get(column - table.keySize());
                ByteBuffer stored = cell == null ? null : physical.toStored(column, cell.value(), row.key());
                size += stored == null ? 0 : stored.remaining();
            }
            return size;
        }

        private long startOfPartition(long time) {
            return table.spec().target().slot() == Layout.Slot.NONE
                    ? periods.containing(time).from()
                    : physical.slotOf(time).from();
        }

        /** Where legacy has buckets, what came together is one of them. */
        private void endPartition() {
            int shares = table.spec().legacy().buckets();
            sizesByPeriod.forEach((start, sizes) -> widest.offer(
                    () -> table.describe(requireNonNull(partition)),
                    start == Long.MIN_VALUE ? null : Instant.ofEpochMilli(start),
                    sizes.getCount() * shares,
                    sizes.getSum() * shares));
            sizesByPeriod.clear();
        }
    }
}
