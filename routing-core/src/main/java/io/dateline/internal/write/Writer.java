package io.dateline.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Schema;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.plan.Router;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Selection;
import io.dateline.internal.read.Reader;
import io.dateline.internal.read.Reading;
import io.dateline.internal.route.ReadRoutes;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import io.dateline.internal.store.Capabilities;
import io.dateline.internal.store.RequestOptions;
import io.dateline.internal.store.StoreClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The write path of one version of a table. A large write goes as a series of chunks, each under its own routes, timestamps and
 * deadline, so that a route change never waits long for one.
 */
public final class Writer {
    private static final int SMALL_WRITE = 500;

    private static final long CHUNK_BYTES = 16 << 20;

    private final LeasedWriter leased;
    private final Catalogs catalogs;
    private final Table table;
    private final Workers workers;
    private final ReadRoutes readRoutes;
    private final Reader reader;
    private final Limits limits;

    public Writer(LeasedWriter leased, ReadRoutes readRoutes, Reader reader, Limits limits) {
        this.leased = leased;
        this.catalogs = leased.catalogs();
        this.table = leased.table();
        this.workers = leased.workers();
        this.readRoutes = readRoutes;
        this.reader = reader;
        this.limits = limits;
    }

    /**
     * Begins on the caller's thread, so timestamps follow the order of calls. May complete on a driver thread.
     *
     * @param place null if the caller waits, and so can begin no other write meanwhile
     */
    public CompletableFuture<Void> write(
            List<? extends Mutation> mutations, @Nullable ConsistencyLevel level, WriteOrder.@Nullable Place place) {
        CompletableFuture<Void> truncated =
                mutations.size() == 1 && mutations.get(0).equals(Mutation.delete()) ? truncate() : null;
        if (truncated != null) {
            return truncated;
        }
        MutationBinder binder = new MutationBinder(table, limits, catalogs.defaultTtls(table));
        List<MutationBinder.Run> runs = binder.bind(mutations, false);
        List<Change> all = runs.size() == 1
                ? runs.get(0).changes()
                : runs.stream().flatMap(run -> run.changes().stream()).toList();
        boolean hasRange = binder.hasRange(all);
        if (runs.size() == 1
                && !hasRange
                && chunks(all, rowsThatAnyStoreTakes()).size() <= 1) {
            return applyWhole(all, level, place);
        }
        Routes current = leased.routes().current();
        if (table.legacyKind().hasOwnWriters()) {
            runs.stream()
                    .flatMap(run -> Stream.ofNullable(run.search()))
                    .forEach(search -> checkWritable(search, current));
        }
        return workers.then(
                catalogs.covering(table, RoutedChanges.of(table, current, all).needs()), sides -> {
                    List<Capabilities> stores = sides.values().stream()
                            .map(side -> side.store().capabilities())
                            .toList();
                    int rows = stores.stream()
                            .mapToInt(Capabilities::bulkRows)
                            .min()
                            .orElse(SMALL_WRITE);
                    // A store that deletes a range row by row could not finish a large one within a single deadline.
                    boolean emptyRangesFirst = hasRange && !stores.stream().allMatch(Capabilities::rangeDeletes);
                    List<List<Change>> chunks = chunks(all, rows);
                    if (chunks.size() == 1 && runs.size() == 1 && !emptyRangesFirst) {
                        return applyWhole(all, level, place);
                    }
                    // Staged only to be refused now, before any chunk is sent. Keeping them would double memory.
                    chunks.forEach(chunk -> stage(RoutedChanges.of(table, current, chunk), sides));
                    return inTurn(emptyRangesFirst ? binder.bind(mutations, true) : runs, rows, level);
                });
    }

    /** Until the first move, every row is deleted as it was without Dateline. Gives null afterwards. */
    private @Nullable CompletableFuture<Void> truncate() {
        PhysicalTable own = catalogs.ownTable();
        StoreClient store = catalogs.home();
        return own == null
                ? null
                : LeasedWriter.inLegacy(
                        List.of(leased),
                        () -> store.execute(
                                        own.name(),
                                        () -> completedFuture(SimpleStatement.newInstance("TRUNCATE " + own.cql())),
                                        Deadline.in(leased.timeLimit()))
                                .thenRun(() -> {}));
    }

    private CompletableFuture<Void> applyWhole(
            List<Change> changes, @Nullable ConsistencyLevel level, WriteOrder.@Nullable Place place) {
        return place == null ? apply(changes, level) : apply(changes, level, place.stamp(changes.size()));
    }

    /** A write this small need not be routed just to learn its stores. */
    private int rowsThatAnyStoreTakes() {
        return catalogs.target()
                .loaded()
                .map(target -> Math.min(
                        target.store().capabilities().bulkRows(),
                        catalogs.home().capabilities().bulkRows()))
                .orElse(SMALL_WRITE);
    }

    /** Refuses a delete now if it might find a row that cannot be written, so that it does not stop half way. */
    private void checkWritable(Query search, Routes current) {
        Selection selection = reader.bind(search).selection();
        Stream<Timeline> timelines = selection.isScan()
                ? current.distinct().stream()
                : selection.partitions().stream().map(partition -> current.of(table, partition));
        timelines
                .flatMap(timeline -> timeline.during(selection.times()).stream())
                .forEach(segment -> RoutedChanges.checkWritable(table, segment.phase()));
    }

    private CompletableFuture<Void> inTurn(
            List<MutationBinder.Run> runs, int chunkRows, @Nullable ConsistencyLevel level) {
        CompletableFuture<Void> done = Futures.done();
        for (MutationBinder.Run run : runs) {
            for (List<Change> chunk : chunks(run.changes(), chunkRows)) {
                done = workers.then(done, previous -> apply(chunk, level));
            }
            Query search = run.search();
            if (search != null) {
                done = workers.then(done, previous -> searchAndDelete(search, level));
            }
        }
        return done;
    }

    private CompletableFuture<Void> apply(List<Change> changes, @Nullable ConsistencyLevel level) {
        return apply(changes, level, WriteOrder.Attempt.now(changes.size()));
    }

    private CompletableFuture<Void> apply(
            List<Change> changes, @Nullable ConsistencyLevel level, WriteOrder.Attempt attempt) {
        Deadline deadline =
                new Deadline(attempt.begunNanos() + leased.timeLimit().toNanos());
        RequestOptions options = RequestOptions.of(level, null);
        // Consecutive timestamps let the later of two changes to one row win in every store.
        List<Change> stamped = new ArrayList<>(changes.size());
        long issuedAt = Timestamps.now();
        changes.forEach(
                change -> stamped.add(change.stamped(new Change.Stamp(attempt.first() + stamped.size(), issuedAt))));
        return leased.run(stamped, deadline, held -> {
            Side legacy = held.sides().get(Role.LEGACY);
            if (legacy != null && held.changes().isAllIn(Phase.LEGACY) && UnstampedWrite.isNeededIn(legacy)) {
                return new UnstampedWrite(table, legacy, changes).send(options, deadline);
            }
            return Futures.all(stage(held.changes(), held.sides()).stream()
                            .map(staged ->
                                    staged.send(leased.mirror(), write -> write.send(options, deadline), deadline))
                            .toList())
                    .thenCompose(sent -> Timestamps.passed(attempt.first() + changes.size() - 1));
        });
    }

    private List<PhaseWrite> stage(RoutedChanges routed, Map<Role, Side> sides) {
        List<PhaseWrite> staged = new ArrayList<>();
        routed.byPhase().forEach((phase, changes) -> staged.add(new PhaseWrite(table, phase, changes, sides)));
        return staged;
    }

    private CompletableFuture<Void> searchAndDelete(Query search, @Nullable ConsistencyLevel level) {
        // A weaker read would miss rows that the delete is meant to reach. ANY is a level for writes only.
        BoundQuery query =
                reader.bind(level == null || level.equals(ConsistencyLevel.ANY) ? search : search.consistency(level));
        // Static cells go only with their partition, and only a condition on nothing else takes all of one.
        boolean wholePartitions = table.schema().columns().stream()
                        .anyMatch(column -> column.kind() == Schema.Kind.STATIC)
                && query.selection().residual().stream().allMatch(filter -> filter.column() < table.partitionSize());

        CompletableFuture<Routes> confirmed = readRoutes.confirmed(current -> new Router(query, current).phases());
        return workers.then(confirmed, current -> reader.open(query, current)).thenCompose(reading -> {
            CompletableFuture<Boolean> finished = new CompletableFuture<>();
            deleteFound(reading, wholePartitions, level, finished);
            return finished.whenComplete((done, error) -> reading.close()).thenRun(() -> {});
        });
    }

    private void deleteFound(
            Reading reading,
            boolean wholePartitions,
            @Nullable ConsistencyLevel level,
            CompletableFuture<Boolean> finished) {
        reading.nextAsync(SMALL_WRITE)
                .thenCompose(rows -> apply(
                                rows.stream()
                                        .<Change>map(row -> Change.Delete.row(
                                                table,
                                                wholePartitions
                                                        ? row.key(table)
                                                                .partition()
                                                                .asRowKey()
                                                        : row.key(table),
                                                Change.Stamp.NONE))
                                        .distinct()
                                        .toList(),
                                level)
                        .thenApply(done -> rows.size() == SMALL_WRITE))
                .whenComplete((more, error) -> {
                    if (error != null) {
                        finished.completeExceptionally(error);
                    } else if (more) {
                        deleteFound(reading, wholePartitions, level, finished);
                    } else {
                        finished.complete(true);
                    }
                });
    }

    private static List<List<Change>> chunks(List<Change> changes, int rows) {
        List<List<Change>> chunks = new ArrayList<>();
        int from = 0;
        long bytes = 0;
        for (int i = 0; i < changes.size(); i++) {
            bytes += changes.get(i).bytes();
            if (i + 1 - from == rows || bytes >= CHUNK_BYTES || i + 1 == changes.size()) {
                chunks.add(changes.subList(from, i + 1));
                from = i + 1;
                bytes = 0;
            }
        }
        return chunks;
    }
}
