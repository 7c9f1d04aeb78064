package io.dateline.internal.sync.rows;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Change;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Lifetime;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the expiries that a plain read of one store does not show: those of keys, and before Cassandra 5 of elements. It
 * {@linkplain LaterRead reads} them where it can, and otherwise takes what the operator has stated. It never guesses.
 * Not thread-safe, and its methods block.
 */
public final class Lifetimes {
    private static final Logger LOG = LoggerFactory.getLogger(Lifetimes.class);
    private static final int READS_AT_ONCE = 32;

    /** What has expired by a read's time counts as a tombstone, and by default a node warns of more than this. */
    private static final int TOMBSTONES_PER_READ = 1000;

    /** The last second that every version can store an expiry for, in January 2038. */
    private static final long END_OF_SIGNED_TIME = Integer.MAX_VALUE - 1;

    private final Table table;
    private final Side side;
    private final StoreClient store;
    private final Supplier<Lifetime> statement;
    private final long toleranceSeconds;
    private final boolean listsElementTtls;
    private final Predicate<DataType> hidesStamps;
    private final Map<PhysicalTable, Boolean> readable = new HashMap<>();
    private @Nullable Long clockLead;
    private @Nullable Lifetime stated;
    private boolean refused;

    /** The rows that one read can answer for. {@code alone} is the clustering key of a row that needs its own. */
    private record Group(
            StoredRow.Place place, boolean statics, Clustering alone, List<Integer> columns, long second) {}

    /** Takes the operator's statement, which is asked for only if needed, and the error that is allowed in an expiry. */
    public Lifetimes(Table table, Side side, Supplier<Lifetime> statement, long toleranceSeconds) {
        this.table = table;
        this.side = side;
        this.store = side.store();
        this.statement = statement;
        this.listsElementTtls = RowFormat.listsElementTtls(store);
        this.hidesStamps = RowFormat.hidesStamps(store);
        this.toleranceSeconds = toleranceSeconds;
    }

    /** Whether a copy of this row, once in this store, could not be compared with it for want of an expiry. */
    public boolean wouldBeUnknown(StoredRow row) {
        if (canRead(row)) {
            return false;
        }
        List<@Nullable Cell> shown = new ArrayList<>(row.cells());
        for (int position = 0; position < shown.size(); position++) {
            Cell cell = shown.get(position);
            if (cell != null && hidesStamps.test(tableOf(row).storedType(table.keySize() + position))) {
                shown.set(position, cell.expiring(Expiry.UNKNOWN));
            }
        }
        boolean keyMatters = row.key().isRow(table) && !Expiry.NEVER.equals(StoredRow.lastOf(shown));
        return asStated(row.with(shown, keyMatters ? Expiry.UNKNOWN : null)).has(Expiry.Basis.UNKNOWN);
    }

    /** Whether {@link #resolve} has anything to do for a row. */
    public static boolean isOpen(@Nullable StoredRow row) {
        return row != null && row.has(Expiry.Basis.UNKNOWN) && row.stray() == null && row.damage() == null;
    }

    /** The same rows, just read with their cells, with every expiry that can be had. */
    public List<@Nullable StoredRow> resolve(List<@Nullable StoredRow> rows) {
        List<@Nullable StoredRow> resolved = new ArrayList<>(rows);
        Map<Integer, ExpirySearch> searches = new HashMap<>();
        ExpirySearch.Bounds bounds = null;
        for (int i = 0; i < rows.size(); i++) {
            StoredRow row = rows.get(i);
            if (row != null && isOpen(row) && canRead(row)) {
                bounds = bounds == null ? bounds() : bounds;
                searches.put(i, new ExpirySearch(table, row, bounds));
            } else if (row != null && isOpen(row)) {
                resolved.set(i, asStated(row));
            }
        }
        try {
            search(List.copyOf(searches.values()));
        } catch (StoreException e) {
            if (!(e.getCause() instanceof InvalidQueryException)) {
                throw e;
            }
            LOG.warn("Table {}: lifetimes cannot be read, so they must be stated. {}", table.name(), e.getMessage());
            refused = true;
            return resolve(rows);
        }
        searches.forEach((i, search) -> resolved.set(i, search.result()));
        return resolved;
    }

    private boolean canRead(StoredRow row) {
        return !refused && readable.computeIfAbsent(tableOf(row), physical -> LaterRead.isPossible(store, physical));
    }

    private void search(List<ExpirySearch> searches) {
        if (store.topology().nodes() > 1) {
            long now = now();
            sight(searches, search -> now).forEach((search, sighting) -> search.confirm(sighting));
        }
        for (List<ExpirySearch> open = searches; !open.isEmpty(); ) {
            Map<ExpirySearch, Long> asked = new HashMap<>();
            open.forEach(search -> search.next().ifPresent(second -> asked.put(search, second)));
            open = List.copyOf(asked.keySet());
            ToLongFunction<ExpirySearch> time = search -> requireNonNull(asked.get(search));
            sight(open, time).forEach((search, sighting) -> search.accept(time.applyAsLong(search), sighting));
        }
    }

    private Map<ExpirySearch, ExpirySearch.Sighting> sight(
            List<ExpirySearch> searches, ToLongFunction<ExpirySearch> time) {
        return store.withinLimits(limits -> sight(searches, time, limits.product()));
    }

    private Map<ExpirySearch, ExpirySearch.Sighting> sight(
            List<ExpirySearch> searches, ToLongFunction<ExpirySearch> time, int mostKeys) {
        List<List<ExpirySearch>> reads = new ArrayList<>();
        Function<ExpirySearch, Group> groupOf = search -> {
            StoredRow row = search.row();
            PhysicalTable physical = tableOf(row);
            return new Group(
                    new StoredRow.Place(physical, physical.partitionOf(row.key())),
                    !row.key().isRow(table),
                    clustering(row).values().stream().allMatch(ByteBuffer::hasRemaining)
                            ? Clustering.NONE
                            : clustering(row),
                    search.columns(),
                    time.applyAsLong(search));
        };
        Lists.groups(searches, groupOf).values().forEach(group -> addReads(group, mostKeys, reads));
        Map<List<ExpirySearch>, List<List<@Nullable ByteBuffer>>> answers = new ConcurrentHashMap<>();
        long lead = reads.isEmpty() ? 0 : clockLead();
        Futures.await(Futures.forEach(reads, READS_AT_ONCE, read -> {
            Group group = groupOf.apply(read.get(0));
            List<Clustering> clusterings = group.statics()
                    ? List.of()
                    : read.stream().map(search -> clustering(search.row())).toList();
            return LaterRead.ask(
                            store,
                            new LaterRead.Question(group.place(), clusterings, group.columns(), group.second() + lead))
                    .thenAccept(answer -> answers.put(read, answer));
        }));
        Map<ExpirySearch, ExpirySearch.Sighting> sightings = new HashMap<>();
        answers.forEach((read, answer) -> {
            // Replicas may spell one clustering key in two ways, as 1.0 and 1.00.
            int keySize = clustering(read.get(0).row()).size();
            Map<Clustering, List<@Nullable ByteBuffer>> byKey = new HashMap<>();
            answer.forEach(values -> byKey.put(
                    clusteringOf(values.subList(0, keySize)).canonical(table), values.subList(keySize, values.size())));
            read.forEach(search -> sightings.put(
                    search, sighting(search, byKey.get(clustering(search.row()).canonical(table)))));
        });
        return sightings;
    }

    private static void addReads(List<ExpirySearch> group, int mostKeys, List<List<ExpirySearch>> reads) {
        int heaviest = group.size() == 1
                ? 1
                : group.stream().mapToInt(ExpirySearch::tombstones).max().orElseThrow();
        reads.addAll(Lists.chunks(group, Math.max(1, Math.min(mostKeys, TOMBSTONES_PER_READ / heaviest))));
    }

    private ExpirySearch.Sighting sighting(ExpirySearch search, @Nullable List<@Nullable ByteBuffer> values) {
        PhysicalTable physical = tableOf(search.row());
        List<List<ByteBuffer>> elements = new ArrayList<>();
        for (int column : search.columns()) {
            ByteBuffer stored = values == null ? null : values.get(elements.size());
            ByteBuffer value = stored == null
                    ? null
                    : physical.decode(column, stored, Cells.of(search.row().key()));
            elements.add(
                    value == null
                            ? List.of()
                            : ExpirySearch.elementsOf(table.column(column).type(), value));
        }
        // A partition's rows show it whether or not it has static cells left.
        boolean present =
                !search.row().key().isRow(table) ? elements.stream().anyMatch(left -> !left.isEmpty()) : values != null;
        return new ExpirySearch.Sighting(present, elements);
    }

    private StoredRow asStated(StoredRow row) {
        List<@Nullable Cell> cells = new ArrayList<>(row.cells());
        cells.replaceAll(cell -> cell != null && cell.expiry().isKnown() ? cell : null);
        Expiry lastRead = StoredRow.lastOf(cells);
        stated = stated == null ? statement.get() : stated;
        Duration otherwise = stated.otherwise();
        long second;
        if (stated.withCells() && lastRead != null) {
            second = lastRead.second();
        } else if (otherwise != null) {
            second = otherwise.isZero() ? Long.MAX_VALUE : now() + otherwise.toSeconds();
        } else {
            return row;
        }
        Expiry expiry = new Expiry(second, Expiry.Basis.STATED);
        cells = new ArrayList<>(row.cells());
        cells.replaceAll(cell -> cell == null || cell.expiry().isKnown() ? cell : cell.expiring(expiry));
        long rowEnd = lastRead == null ? second : Math.max(second, lastRead.second());
        return row.with(cells, row.keyExpiry() == null ? null : new Expiry(rowEnd, Expiry.Basis.STATED));
    }

    /**
     * Cassandra 5 can store later expiries, but only once its storage mode allows. Until then it may misread a later time
     * as one at which nothing has expired, so the earlier horizon is always tried first.
     */
    private ExpirySearch.Bounds bounds() {
        long now = now();
        long signed = END_OF_SIGNED_TIME - clockLead();
        long longest = now + Change.LONGEST_TTL.plusDays(1).toSeconds();
        return new ExpirySearch.Bounds(
                now, listsElementTtls ? List.of(signed, longest) : List.of(signed), toleranceSeconds / 2);
    }

    /** How many seconds the store's clock is ahead of this one. Expiries are kept by this one. */
    private long clockLead() {
        if (clockLead == null) {
            long before = Timestamps.now() / 1000;
            long millis = Futures.await(store.clockMillis());
            long after = Timestamps.now() / 1000;
            clockLead = Math.round((millis - Math.min(Math.max(millis, before), after)) / 1000.0);
        }
        return clockLead;
    }

    private PhysicalTable tableOf(StoredRow row) {
        return side.tableFor(row.key(), table.timeOf(row.key()), table.name());
    }

    private static Clustering clustering(StoredRow row) {
        return row.key().clustering();
    }

    /** A partition that has only static cells left answers with nulls, which give no values. */
    private static Clustering clusteringOf(List<@Nullable ByteBuffer> answered) {
        return new Clustering(answered.stream()
                .takeWhile(Objects::nonNull)
                .map(value -> requireNonNull(value))
                .toList());
    }

    private static long now() {
        return TimeUnit.MICROSECONDS.toSeconds(Timestamps.now());
    }
}
