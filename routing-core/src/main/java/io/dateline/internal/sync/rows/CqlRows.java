package io.dateline.internal.sync.rows;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.TokenSpan;
import io.dateline.internal.write.Timestamps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The rows of one logical table in one CQL store. Not thread-safe: each unit has its own. */
public final class CqlRows implements RowSource {
    private static final int LOOKUPS_AT_ONCE = 32;

    private final Table table;
    private final Side side;
    private final StoreClient store;
    private final @Nullable ConsistencyLevel level;
    private final RowSizes rowSizes;
    private final @Nullable WantedPartitions wanted;
    private final Map<List<Object>, RowFormat> formats = new HashMap<>();

    /** Reads at this level, or the nearest that the store has. */
    public CqlRows(Table table, Side side, ConsistencyLevel level, RowSizes rowSizes) {
        this(table, side, side.store().readLevel(level), rowSizes, null);
    }

    private CqlRows(
            Table table,
            Side side,
            @Nullable ConsistencyLevel level,
            RowSizes rowSizes,
            @Nullable WantedPartitions wanted) {
        this.table = table;
        this.side = side;
        this.store = side.store();
        this.level = level;
        this.rowSizes = rowSizes;
        this.wanted = wanted;
    }

    @Override
    public RowSource narrowedTo(WantedPartitions partitions) {
        return new CqlRows(table, side, level, rowSizes, partitions);
    }

    @Override
    public List<Part> parts(TimeRange times, int splits) {
        List<PhysicalTable> tables = side.tables().overlapping(times);
        List<TokenSpan> spans = store.topology().tokenSpans(splits / Math.max(1, tables.size()));
        int each = Math.max(1, splits / Math.max(1, tables.size()));
        List<Part> parts = new ArrayList<>();
        for (PhysicalTable physical : tables) {
            if (!namedIn(physical).isEmpty()) {
                parts.add(Part.of(physical.name(), TokenSpan.ALL));
                continue;
            }
            // With virtual nodes the ring alone may have far more ranges than are wanted.
            for (List<TokenSpan> run : Lists.chunks(spans, Math.max(1, spans.size() / each))) {
                parts.add(Part.of(
                        physical.name(),
                        new TokenSpan(
                                run.get(0).after(), run.get(run.size() - 1).upTo())));
            }
        }
        return parts;
    }

    @Override
    public TimeRange periodOf(Part part) {
        return tableOf(part).period();
    }

    @Override
    public Scan scan(Part part, Detail detail) {
        PhysicalTable physical = tableOf(part);
        RowFormat format = format(physical, detail);
        List<PhysicalPartitionKey> named = namedIn(physical);
        if (!named.isEmpty() && part.span().equals(TokenSpan.ALL)) {
            return new TokenScan(store, level, format, rowSizes, named, List.of(), null);
        }
        // Keyspaces has no DISTINCT.
        PartitionListing listing = wanted == null || store.capabilities().isKeyspaces()
                ? null
                : new PartitionListing(physical, wanted, rowSizes.partitionsIn(store.role()));
        return new TokenScan(store, level, format, rowSizes, List.of(), List.of(part.span()), listing);
    }

    private PhysicalTable tableOf(Part part) {
        return side.tables().tables().stream()
                .filter(candidate -> candidate.name().equals(part.table()))
                .findFirst()
                .orElseThrow(() -> new StoreException(
                        "The %s store no longer has table %s".formatted(store.role(), part.table()), null));
    }

    private List<PhysicalPartitionKey> namedIn(PhysicalTable physical) {
        return wanted == null ? List.of() : wanted.namedIn(physical);
    }

    @Override
    public List<@Nullable StoredRow> lookUp(List<RowKey> keys, Detail detail) {
        List<StoredRow.@Nullable Place> homes = new ArrayList<>(keys.size());
        for (RowKey key : keys) {
            PhysicalTable home = side.tables().homeOf(key, table.timeOf(key));
            homes.add(home == null ? null : new StoredRow.Place(home, home.partitionOf(key)));
        }
        return lookUp(keys, homes, detail);
    }

    /** Looks for each key in a given place, whether or not it belongs there. */
    List<@Nullable StoredRow> lookUp(List<RowKey> keys, List<StoredRow.@Nullable Place> places, Detail detail) {
        return store.withinLimits(limits -> read(keys, places, detail));
    }

    private List<@Nullable StoredRow> read(List<RowKey> keys, List<StoredRow.@Nullable Place> places, Detail detail) {
        List<Lookup> lookups = Lookup.plan(table, store, keys, places, physical -> format(physical, detail));
        List<@Nullable StoredRow> rows = new ArrayList<>(Collections.nCopies(keys.size(), null));
        if (lookups.isEmpty()) {
            return rows;
        }
        BulkReader reader = new BulkReader(store, level);
        Weight weight = new Weight(keys.size());
        int largest = lookups.stream().mapToInt(Lookup::size).max().orElseThrow();
        int atOnce = Math.max(1, Math.min(LOOKUPS_AT_ONCE, reader.mostRows() / largest));
        long second = TimeUnit.MICROSECONDS.toSeconds(Timestamps.now());
        try {
            Futures.await(Futures.forEach(lookups, atOnce, lookup -> lookup.read(reader, weight, null)));
        } catch (ExcessiveReadException e) {
            if (keys.size() == 1 && e.excess() == ExcessiveReadException.Excess.TOMBSTONES) {
                Tokens.of(store).ifPresent(tokens -> lookups.get(0).requireReadableBeside(reader, tokens));
            }
            throw e;
        }
        lookups.forEach(lookup -> lookup.deliver(rows, second, weight));
        return rows;
    }

    private RowFormat format(PhysicalTable physical, Detail detail) {
        return formats.computeIfAbsent(
                List.of(physical, detail), absent -> new RowFormat(physical, side.tables(), store, detail));
    }
}
