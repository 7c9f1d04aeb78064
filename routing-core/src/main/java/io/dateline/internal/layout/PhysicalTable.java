package io.dateline.internal.layout;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.ListType;
import io.dateline.ConfigurationException;
import io.dateline.CorruptDataException;
import io.dateline.InvalidRequestException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.Split;
import io.dateline.StoreException;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Clustering;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.KeyRange;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.PhysicalPartitionKey.Suffix;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.SchemaMismatch;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.model.View;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table in one store, and the mapping of logical rows onto it. Its partition key is the logical one, then the slot
 * and the bucket where it has them.
 */
public final class PhysicalTable implements Cells.Decoder {
    public static final String SLOT = "dateline_slot";
    public static final String BUCKET = "dateline_bucket";

    private static final long HOUR = Duration.ofHours(1).toMillis();

    /** Where a table is, and what it is for. An overflow table's period is all time, and it has no slots. */
    public record Address(Role role, String keyspace, String name, TimeRange period, boolean overflow) {
        public Address(Role role, String keyspace, String name, TimeRange period) {
            this(role, keyspace, name, period, false);
        }
    }

    private final Table logical;
    private final Address address;
    private final Schema actual;
    private final Limits limits;
    private final Misfits misfits;
    private final @Nullable String[] columnRefusals;
    private final @Nullable String keyRefusal;
    private final @Nullable Buckets buckets;
    private final Layout.Slot slot;
    private final List<Suffix> bucketSuffixes;
    private final boolean convertsAny;
    private final List<DataType> types;
    private final List<ColumnFormat> formats = new ArrayList<>();
    private final List<String> columnsCql;
    private final List<String> partitionCql;
    private final String cql;
    private final Map<PutCql.Ttl, PutCql> puts = new EnumMap<>(PutCql.Ttl.class);
    private final BitSet unfrozenLists = new BitSet();
    private final Map<AccessPath, String> signatures = new ConcurrentHashMap<>();

    /**
     * Maps the logical table onto the columns that the store has.
     *
     * @param buckets ignored if the table has no bucket column
     * @throws ConfigurationException if they do not fit
     */
    public PhysicalTable(Table logical, Address address, Schema actual, int buckets, Limits limits) {
        this(logical, address, actual, buckets, limits, Misfits.NONE);
        checkFit();
    }

    /** Maps what fits. A statement that needs a column or a key that does not is refused as it is made. */
    public PhysicalTable(Table logical, Address address, Schema actual, int buckets, Limits limits, Misfits misfits) {
        this.actual = actual;
        this.limits = limits;
        this.misfits = misfits;
        this.logical = logical;
        this.address = address;
        Layout layout = address.role() == Role.LEGACY
                ? logical.spec().legacy()
                : logical.spec().target();
        boolean bucketed = actual.column(BUCKET).isPresent();
        this.buckets = bucketed ? new Buckets(logical, buckets) : null;
        this.bucketSuffixes = this.buckets == null
                ? List.of(Suffix.NONE)
                : this.buckets.all().stream()
                        .map(number -> new Suffix(List.of(number)))
                        .toList();
        this.slot = address.overflow() ? Layout.Slot.NONE : layout.slot();
        this.cql = Ddl.qualified(address.keyspace(), address.name());

        Schema expected = Ddl.withLayoutColumns(logical.schema(), slot, bucketed);
        this.partitionCql = expected.partitionKey().stream()
                .map(column -> Ddl.quote(column.name()))
                .toList();
        this.columnsCql = logical.schema().columns().stream()
                .map(column -> Ddl.quote(column.name()))
                .toList();
        this.columnRefusals = new String[logical.size()];
        List<DataType> stored = new ArrayList<>();
        for (Schema.Column column : logical.schema().columns()) {
            Optional<Schema.Column> found = actual.column(column.name());
            Optional<ColumnFormat> format = found.flatMap(held -> formatOf(column, held));
            columnRefusals[stored.size()] = misfits.columns()
                    .getOrDefault(column.name(), format.isPresent() ? null : misfit(column, found.orElse(null)));
            DataType type = found.orElse(column).type();
            unfrozenLists.set(stored.size(), type instanceof ListType list && !list.isFrozen());
            stored.add(type);
            formats.add(format.orElse(ColumnFormat.Same.INSTANCE));
        }
        this.keyRefusal = logical.isView() || Ddl.primaryKey(expected).equals(Ddl.primaryKey(actual))
                ? firstRefusal(logical.keySize())
                : misfit("has the key %s, but needs %s".formatted(Ddl.primaryKey(actual), Ddl.primaryKey(expected)));
        this.types = List.copyOf(stored);
        for (PutCql.Ttl ttl : PutCql.Ttl.values()) {
            puts.put(ttl, PutCql.of(logical, cql, partitionCql, columnsCql, this::holds, ttl));
        }
        this.convertsAny = formats.stream().anyMatch(format -> format != ColumnFormat.Same.INSTANCE);
    }

    private Optional<ColumnFormat> formatOf(Schema.Column column, Schema.Column found) {
        return ColumnFormat.between(column.type(), found.type(), limits)
                .filter(format -> found.kind() == column.kind())
                .filter(format -> !column.kind().isKey() || format == ColumnFormat.Same.INSTANCE);
    }

    private String misfit(Schema.Column column, Schema.@Nullable Column found) {
        return misfit(
                found == null
                        ? "has no column " + column.name()
                        : "has %s as %s %s, which cannot hold %s %s (a UDT needs every field)"
                                .formatted(
                                        column.name(),
                                        found.kind(),
                                        found.type().asCql(true, true),
                                        column.kind(),
                                        column.type().asCql(true, true)));
    }

    private String misfit(String problem) {
        return "Table %s: %s table %s.%s %s. %s"
                .formatted(
                        logical.name(), address.role(), address.keyspace(), address.name(), problem, misfits.remedy());
    }

    private @Nullable String firstRefusal(int columns) {
        return Arrays.stream(columnRefusals, 0, columns)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private void refuse(@Nullable String refusal) {
        if (refusal != null) {
            throw new ConfigurationException(refusal, new SchemaMismatch(role()));
        }
    }

    private void checkUsable() {
        String lost = misfits.lost();
        if (lost != null) {
            throw new StoreException(lost, new SchemaMismatch(role()), role().asStores());
        }
        refuse(keyRefusal);
    }

    public static boolean isLayoutColumn(String name) {
        return name.equals(SLOT) || name.equals(BUCKET);
    }

    /** Refuses if the table exists, but some column of it cannot be used. */
    public void checkFit() {
        if (misfits.lost() == null) {
            refuse(keyRefusal);
            refuse(firstRefusal(logical.size()));
        }
    }

    /** Whether a logical column can be used here. {@link #putCql} leaves out those that cannot. */
    public boolean holds(int column) {
        return columnRefusals[column] == null;
    }

    /** Refuses unless the table {@link #holds} a column. */
    public void checkHolds(int column) {
        refuse(columnRefusals[column]);
    }

    /**
     * The same table for another version of the logical one. A column that has been added or dropped between the two is
     * refused, since a column of that name here may have the values of one that was dropped.
     */
    public PhysicalTable mapping(Table other) {
        Map<String, String> unsure = new HashMap<>();
        for (Schema.Column column : other.schema().columns()) {
            String name = column.name();
            if (!logical.schema().columns().contains(column)
                    || !Objects.equals(logical.drops().get(name), other.drops().get(name))) {
                unsure.put(
                        name,
                        "Table %s: the column %s has changed, and %s is not in step with that yet. Try again."
                                .formatted(logical.name(), name, this));
            }
        }
        return new PhysicalTable(other, address, actual, buckets(), limits, misfits.adding(unsure));
    }

    /** Whether one of the logical table's indexes or views can be used here. */
    public boolean has(AccessPath path) {
        return nameOf(path) != null;
    }

    /** Refuses unless the table {@link #has} an index or view. */
    public void checkHas(AccessPath path) {
        refuse(has(path) ? null : lacking(path));
    }

    /** The name that an index or view has in the store; null if it cannot be used. */
    public @Nullable String nameOf(AccessPath path) {
        return misfits.paths().names().get(signatures.computeIfAbsent(path, AccessPath::signature));
    }

    /**
     * This table's share of one of the logical table's views. The slot and the bucket come last in its key, so they
     * change neither its partitions nor its order, and no read needs to know of them.
     */
    public PhysicalTable view(Table view) {
        View definition = requireNonNull(view.asView());
        String name = nameOf(definition);
        return new PhysicalTable(
                view,
                new Address(
                        role(),
                        address.keyspace(),
                        Objects.requireNonNullElse(name, view.name()),
                        period(),
                        isOverflow()),
                definition.schemaOver(actual),
                1,
                limits,
                name != null ? misfits : misfits.adding(Map.of(view.column(0).name(), lacking(definition))));
    }

    private String lacking(AccessPath path) {
        return "Table %s: %s cannot be read through the %s. %s"
                .formatted(
                        logical.name(),
                        this,
                        path,
                        misfits.paths()
                                .refusals()
                                .getOrDefault(
                                        path.signature(),
                                        "It does not have that, and the others do. Create it there too."));
    }

    public Table logical() {
        return logical;
    }

    public Role role() {
        return address.role();
    }

    public String name() {
        return address.name();
    }

    public TimeRange period() {
        return address.period();
    }

    /** Whether this is the table for rows that were written while their period had none. */
    public boolean isOverflow() {
        return address.overflow();
    }

    public int buckets() {
        return bucketSuffixes.size();
    }

    public boolean hasSlots() {
        return slot != Layout.Slot.NONE;
    }

    /** The qualified name, quoted for CQL. Refuses if the table has been dropped, or its key does not fit. */
    public String cql() {
        checkUsable();
        return cql;
    }

    public PutCql putCql(PutCql.Ttl ttl) {
        checkUsable();
        return requireNonNull(puts.get(ttl));
    }

    /** In seconds; 0 for none. */
    public int defaultTtl() {
        return actual.defaultTtl();
    }

    public String columnCql(int column) {
        checkHolds(column);
        return columnsCql.get(column);
    }

    public List<String> columnsCql(int from, int to) {
        return columnsCql.subList(from, to);
    }

    /** The CQL conditions for a range's bounds, whose values are added to {@code values}. */
    public List<String> boundsCql(KeyRange range, List<@Nullable ByteBuffer> values) {
        List<String> conditions = new ArrayList<>(2);
        if (range.lower() != null) {
            conditions.add(
                    columnCql(range.boundColumn(logical)) + (range.lower().inclusive() ? " >= ?" : " > ?"));
            values.add(range.lower().value());
        }
        if (range.upper() != null) {
            conditions.add(
                    columnCql(range.boundColumn(logical)) + (range.upper().inclusive() ? " <= ?" : " < ?"));
            values.add(range.upper().value());
        }
        return conditions;
    }

    /** The physical partition key's columns, quoted for CQL. */
    public List<String> partitionCql() {
        return partitionCql;
    }

    /** The columns that the layout adds to the partition key, quoted for CQL. */
    public List<String> layoutCql() {
        return partitionCql.subList(logical.partitionSize(), partitionCql.size());
    }

    /** Whether it holds every row, under the logical key and in the logical form, so that any CQL means the same here. */
    public boolean isPlain() {
        return !convertsAny
                && !isOverflow()
                && period().equals(TimeRange.ALL)
                && layoutCql().isEmpty();
    }

    /** The type that this table has for a logical column. */
    public DataType storedType(int column) {
        return types.get(column);
    }

    /** Whether the column is a list that is not frozen, which gets its elements twice from a write that is repeated. */
    public boolean appendsOnRepeat(int column) {
        return unfrozenLists.get(column);
    }

    /** The physical partition of the row with this primary key. */
    public PhysicalPartitionKey partitionOf(RowKey key) {
        return new PhysicalPartitionKey(key.partition(), suffixOf(key.clustering(), logical.timeOf(key)));
    }

    /** The physical partitions that can hold a range of one logical partition's rows during a time. */
    public List<PhysicalPartitionKey> partitionsOf(PartitionKey partition, KeyRange range, TimeRange times) {
        return Lists.lazily(suffixesOf(range, times), suffix -> new PhysicalPartitionKey(partition, suffix));
    }

    /** The slots and buckets, ascending, that can hold a range of any partition's rows during a time. */
    public List<Suffix> suffixesOf(KeyRange range, TimeRange times) {
        if (range.isRow(logical)) {
            return List.of(suffixOf(range.prefix(), times.from()));
        }
        if (slot == Layout.Slot.NONE) {
            return bucketSuffixes;
        }
        return slots(times).stream()
                .flatMap(part -> {
                    List<ByteBuffer> start = slotValue(part.from());
                    return bucketSuffixes.stream().map(bucket -> new Suffix(Lists.concat(start, bucket.values())));
                })
                .toList();
    }

    /** A row's slot and bucket, where the table has them. */
    private Suffix suffixOf(Clustering clustering, long time) {
        Suffix bucket = bucketSuffixes.get(buckets == null ? 0 : buckets.of(clustering));
        return slot == Layout.Slot.NONE ? bucket : new Suffix(Lists.concat(slotValue(time), bucket.values()));
    }

    private List<ByteBuffer> slotValue(long time) {
        return List.of(CqlValues.bigint(slotOf(time).from()));
    }

    /** The part of a time that is in this table's period, cut at each slot's boundary. */
    public List<TimeRange> slots(TimeRange times) {
        TimeRange within = times.intersect(period());
        if (slot == Layout.Slot.NONE) {
            return List.of(within);
        }
        return Stream.iterate(slotOf(within.from()), within::overlaps, part -> slotOf(part.to()))
                .map(within::intersect)
                .toList();
    }

    /** Converts a logical value to the form that this table stores; null if that is a null. */
    public @Nullable ByteBuffer toStored(int column, ByteBuffer value, RowKey key) {
        try {
            return formats.get(column).toStored(value);
        } catch (IOException e) {
            throw new InvalidRequestException(cellProblem("cannot store", column, key, e), e);
        }
    }

    /** The decoder for this table's rows; null if it stores every column as it is. */
    public Cells.@Nullable Decoder decoder() {
        return convertsAny ? this : null;
    }

    @Override
    public boolean converts(int column) {
        return column < formats.size() && formats.get(column) != ColumnFormat.Same.INSTANCE;
    }

    @Override
    public @Nullable ByteBuffer decode(int column, ByteBuffer stored, Cells row) {
        try {
            return formats.get(column).toLogical(stored);
        } catch (IOException e) {
            throw new CorruptDataException(cellProblem("cannot read", column, row.key(logical), e), e);
        }
    }

    @Override
    public String toString() {
        return address.role() + " " + address.keyspace() + "." + address.name();
    }

    private String cellProblem(String verb, int column, RowKey key, IOException cause) {
        String reason = cause instanceof CharacterCodingException
                ? "it is neither UTF-8 text nor a zstd frame"
                : cause.getMessage();
        return "Table %s: %s %s of row %s in %s: %s"
                .formatted(logical.name(), verb, logical.column(column).name(), logical.describe(key), this, reason);
    }

    /** The day or hour that holds a time, in a table that has slots. */
    public TimeRange slotOf(long millis) {
        if (slot == Layout.Slot.DAY) {
            return new Periods(Split.DAY, logical.spec().zone()).containing(millis);
        }
        long hour = Math.floorDiv(millis, HOUR);
        return new TimeRange(TimeUnit.HOURS.toMillis(hour), TimeUnit.HOURS.toMillis(hour + 1));
    }
}
