package io.dateline.internal.model;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.TableSpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A logical table at one moment, checked against its settings. Columns are numbered as in its {@link Schema}, so the key
 * columns come first.
 */
public final class Table {
    private final TableConfig spec;
    private final Schema schema;
    private final Map<String, Long> drops;
    private final long latestDrop;
    private final List<AccessPath> accessPaths;
    private final Map<String, Table> views = new HashMap<>();
    private final @Nullable Origin origin;
    private final CodecRegistry codecs;
    private final List<String> names;
    private final Map<String, Integer> numbers = new HashMap<>();
    private final List<Comparator<ByteBuffer>> orders;
    private final List<ValueEncoder> encoders;
    private final int partitionSize;
    private final int keySize;
    private final RowShape shape;
    private final @Nullable TimeAxis time;
    private final Accounts accounts;
    private final Set<Integer> compressed;
    private final List<Integer> unfrozenLists;
    private final Cache<List<List<?>>, RowShape> projections =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();

    /** What makes a table a view: its definition, its base table, and its own number for each of that table's key columns. */
    private record Origin(View view, Table base, List<Integer> baseKey) {}

    /** A table that has never lost a column, and has no index or view. */
    public Table(TableSpec spec, Schema schema, CodecRegistry codecs) {
        this(spec, schema, Map.of(), List.of(), codecs);
    }

    /** Takes the table's {@link #drops} and its {@link #accessPaths}. */
    public Table(
            TableSpec spec,
            Schema schema,
            Map<String, Long> drops,
            List<AccessPath> accessPaths,
            CodecRegistry codecs) {
        this(spec, schema, drops, accessPaths, codecs, null);
        for (AccessPath path : accessPaths) {
            if (path instanceof View view
                    && !this.spec.acknowledges(view.name())
                    && this.names.containsAll(view.comparedColumns())) {
                views.put(view.name(), tableOf(view));
            }
        }
    }

    private Table(
            TableSpec spec,
            Schema schema,
            Map<String, Long> drops,
            List<AccessPath> accessPaths,
            CodecRegistry codecs,
            @Nullable Origin origin) {
        this.accessPaths = List.copyOf(accessPaths);
        this.origin = origin;
        this.drops = Map.copyOf(drops);
        this.latestDrop = drops.values().stream().reduce(Long.MIN_VALUE, Math::max);
        this.spec = TableConfig.of(spec);
        this.schema = schema;
        this.codecs = codecs;
        this.names = schema.columns().stream().map(Schema.Column::name).toList();
        names.forEach(name -> numbers.put(name, numbers.size()));
        List<DataType> types =
                schema.columns().stream().map(Schema.Column::type).toList();
        this.orders = types.stream().map(CqlOrder::of).toList();
        this.encoders = schema.columns().stream()
                .map(column -> new ValueEncoder(spec.name(), column.name(), column.type(), codecs))
                .toList();
        this.partitionSize = schema.partitionKey().size();
        this.keySize = partitionSize + schema.clusteringKey().size();
        this.unfrozenLists = IntStream.range(keySize, types.size())
                .filter(column -> CqlValues.isMultiCellList(types.get(column)))
                .boxed()
                .toList();
        this.shape = new RowShape(spec.name(), names, types, codecs);

        TableRules rules = new TableRules(this.spec, schema, codecs);
        this.time = rules.time();
        this.accounts = rules.accounts();
        this.compressed = rules.compressed(drops.keySet());
        rules.checkLayouts(time);
    }

    private Table tableOf(View view) {
        Schema own = view.schemaOver(schema);
        List<String> ownNames = own.columns().stream().map(Schema.Column::name).toList();
        Set<String> ownCompressed = ownNames.stream()
                .skip(view.key().size())
                .filter(name -> isCompressed(indexOf(name)))
                .collect(Collectors.toSet());
        List<Integer> baseKey =
                names.subList(0, keySize).stream().map(ownNames::indexOf).toList();
        return new Table(
                spec.ofView(view.name(), ownCompressed),
                own,
                drops,
                List.of(),
                codecs,
                new Origin(view, this, baseKey));
    }

    public TableConfig spec() {
        return spec;
    }

    public LegacyKind legacyKind() {
        return LegacyKind.of(spec);
    }

    public String name() {
        return spec.name();
    }

    public Schema schema() {
        return schema;
    }

    /**
     * When legacy last dropped each column that it ever did, by name, in microseconds since the epoch. A cell whose
     * timestamp is no later than that is gone, even if the column has been added again.
     */
    public Map<String, Long> drops() {
        return drops;
    }

    /** The greatest of the {@link #drops}, or {@link Long#MIN_VALUE}. */
    public long latestDrop() {
        return latestDrop;
    }

    /** Its indexes and views. */
    public List<AccessPath> accessPaths() {
        return accessPaths;
    }

    /** The index that answers a condition on a column; null if none does. IN stands for equality. */
    public @Nullable Index index(int column, Condition.Operator operator) {
        Index found = null;
        for (AccessPath path : accessPaths) {
            // Of several, a store may use the one that finds the most.
            if (path instanceof Index index
                    && index.column().equals(names.get(column))
                    && index.answers(operator, column(column).type())
                    && (found == null || found.isExact())) {
                found = index;
            }
        }
        return found;
    }

    /** One of its views, as a table that can be read; null if it has none of that exact name, or that one is acknowledged to stay behind. */
    public @Nullable Table view(String name) {
        return views.get(name);
    }

    /** The view that this table is; null for a table of its own. */
    public @Nullable View asView() {
        return origin == null ? null : origin.view();
    }

    public boolean isView() {
        return origin != null;
    }

    /** The table whose routes and layout place this one's rows. It is this one, unless this is a view. */
    public Table base() {
        return origin == null ? this : origin.base();
    }

    /** The key that a row has in the {@link #base}. */
    public RowKey baseKey(RowKey key) {
        return origin == null ? key : RowKey.of(origin.base(), Lists.lazily(origin.baseKey(), key::get));
    }

    public CodecRegistry codecs() {
        return codecs;
    }

    /** The shape of a result with every column. */
    public RowShape shape() {
        return shape;
    }

    /** The shape of a result with columns of these types and names. */
    public RowShape shape(List<DataType> types, List<String> names) {
        return projections.get(List.of(types, names), absent -> new RowShape(name(), names, types, codecs));
    }

    public int size() {
        return names.size();
    }

    public int partitionSize() {
        return partitionSize;
    }

    public int keySize() {
        return keySize;
    }

    public Schema.Column column(int column) {
        return schema.columns().get(column);
    }

    /** The number of a column that a request names. */
    public int indexOf(String name) {
        Integer exact = numbers.get(name);
        int column = exact != null ? exact : RowShape.find(names, name);
        if (column < 0) {
            throw new InvalidRequestException(
                    "Table %s: it has no column '%s'. It has %s.".formatted(name(), name, names),
                    new SchemaMismatch(Role.LEGACY));
        }
        return column;
    }

    /** The ascending order of a column's values. */
    public Comparator<ByteBuffer> order(int column) {
        return orders.get(column);
    }

    public boolean isDescending(int column) {
        return column(column).kind() == Schema.Kind.CLUSTERING_DESC;
    }

    public ByteBuffer encode(int column, Object value) {
        return encoders.get(column).encode(value);
    }

    /** Whether new target tables compress this column. */
    public boolean isCompressed(int column) {
        return compressed.contains(column);
    }

    public boolean hasCounters() {
        return size() > keySize && column(keySize).type().equals(DataTypes.COUNTER);
    }

    /** The columns that are lists and are not frozen. Most tables have none. */
    public List<Integer> unfrozenLists() {
        return unfrozenLists;
    }

    public @Nullable TimeAxis time() {
        return time;
    }

    /** The time of a key that reaches the time column. Every row of a table with no time is at 0. */
    public long timeOf(RowKey key) {
        return time == null ? 0 : time.millisOf(key.get(time.column()));
    }

    /** The time of all a partition's rows, where the partition key {@linkplain #fixesTime settles} it. */
    public long timeOf(PartitionKey partition) {
        return timeOf(partition.asRowKey());
    }

    /** Whether a key prefix of this length settles the time. */
    public boolean fixesTime(int prefixLength) {
        return time == null || time.column() < prefixLength;
    }

    public Accounts accounts() {
        return accounts;
    }

    /** The canonical forms of the values of consecutive columns. */
    List<ByteBuffer> canonical(int firstColumn, List<ByteBuffer> values) {
        List<ByteBuffer> canonical = new ArrayList<>(values.size());
        for (int i = 0; i < values.size(); i++) {
            canonical.add(CqlValues.canonical(column(firstColumn + i).type(), values.get(i)));
        }
        return canonical;
    }

    /** A partition's key, for messages. */
    public String describe(PartitionKey partition) {
        return describe(partition.asRowKey());
    }

    /** A key or key prefix, for messages. */
    public String describe(RowKey key) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> names.get(i) + "=" + CqlValues.format(column(i).type(), key.get(i)))
                .collect(joining(", ", "(", ")"));
    }
}
