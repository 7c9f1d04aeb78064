package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.ColumnMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.IndexMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.ViewMetadata;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.MapType;
import io.dateline.Schema;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.View;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An index or a view of one physical table, as the driver's metadata has it.
 *
 * @param name its name in the store
 * @param id differs for a view that has been made again
 * @param path what it is to the logical table
 */
record StoredPath(String name, String id, AccessPath path, AccessPathDdl.@Nullable ViewLabel label) {

    private static final Pattern PART = Pattern.compile("(keys|values|entries|full)\\((.*)\\)");

    /** The target of one of ScyllaDB's local indexes is JSON. A global one on the same column answers the same reads. */
    private static final Pattern LOCAL = Pattern.compile("\\{.*\"ck\"\\s*:\\s*\\[\\s*\"([^\"]+)\".*");

    private static final Pattern ON_LAYOUT =
            Pattern.compile("(?i) AND (%s|%s) IS NOT NULL|^(%1$s|%2$s) IS NOT NULL AND "
                    .formatted(PhysicalTable.SLOT, PhysicalTable.BUCKET));

    /** Leaves out any that a read could not use without knowing a row's slot or bucket. */
    static List<StoredPath> of(String logicalName, KeyspaceMetadata keyspace, TableMetadata table) {
        AccessPathDdl names = new AccessPathDdl(logicalName, "", table.getName().asInternal(), List.of());
        List<StoredPath> paths = new ArrayList<>();
        table.getIndexes().values().forEach(index -> paths.add(of(names, table, index)));
        viewsOf(keyspace, table).forEach(view -> paths.add(of(names, view)));
        paths.removeIf(stored -> stored.path().comparedColumns().stream().anyMatch(PhysicalTable::isLayoutColumn));
        paths.sort(Comparator.comparing(StoredPath::name));
        return paths;
    }

    /** ScyllaDB keeps each index in a view, which is no view of the application's. */
    static Stream<ViewMetadata> viewsOf(KeyspaceMetadata keyspace, TableMetadata table) {
        return keyspace.getViewsOnTable(table.getName()).values().stream()
                .filter(view -> table.getIndexes().keySet().stream()
                        .noneMatch(index -> view.getName().asInternal().equals(index.asInternal() + "_index")));
    }

    /** Each different index and view that some physical tables have, by name. */
    static List<AccessPath> union(Stream<StoredPath> stored) {
        Map<String, AccessPath> bySignature = new HashMap<>();
        stored.map(StoredPath::path)
                .sorted(Comparator.comparing(AccessPath::name))
                .forEach(path -> bySignature.putIfAbsent(path.signature(), path));
        return bySignature.values().stream()
                .sorted(Comparator.comparing(AccessPath::name).thenComparing(AccessPath::signature))
                .toList();
    }

    /** Stores may spell one WHERE clause in different ways, so a view's label counts too. */
    boolean is(AccessPath logical) {
        return path.signature().equals(logical.signature())
                || (logical instanceof View view
                        && AccessPathDdl.ViewLabel.of(view).equals(label));
    }

    boolean isAmong(List<AccessPath> logical) {
        return logical.stream().anyMatch(this::is);
    }

    private static StoredPath of(AccessPathDdl names, TableMetadata table, IndexMetadata index) {
        SortedMap<String, String> options = new TreeMap<>(index.getOptions());
        String target = Objects.toString(options.remove("target"), "");
        String className = Objects.toString(options.remove("class_name"), "");
        Matcher local = LOCAL.matcher(target);
        Matcher parted = PART.matcher(target);
        Index.Part part =
                parted.matches() ? Index.Part.valueOf(parted.group(1).toUpperCase(Locale.ROOT)) : Index.Part.SIMPLE;
        String column = local.matches() ? local.group(1) : exact(parted.matches() ? parted.group(2) : target);
        DataType type = table.getColumn(CqlIdentifier.fromInternal(column))
                .map(ColumnMetadata::getType)
                .orElse(DataTypes.BLOB);
        // Stores differ in whether they name the part that a collection's index has by default.
        if (CqlValues.isCollection(type)
                && CqlValues.isMultiCell(type)
                && (part == Index.Part.SIMPLE || !(type instanceof MapType))) {
            part = Index.Part.VALUES;
        }
        String name = index.getName().asInternal();
        return new StoredPath(
                name,
                "",
                new Index(
                        names.logicalName(name),
                        column,
                        part,
                        className.matches("(?i)sai|(.*\\.)?" + Index.SAI) ? Index.SAI : className,
                        options),
                null);
    }

    /** The target of a custom index need not be a column's name. */
    private static String exact(String cql) {
        return cql.startsWith("\"") && cql.endsWith("\"")
                ? CqlIdentifier.fromCql(cql).asInternal()
                : cql;
    }

    private static StoredPath of(AccessPathDdl names, ViewMetadata view) {
        String name = view.getName().asInternal();
        List<View.KeyColumn> key = new ArrayList<>();
        SortedSet<String> others = new TreeSet<>();
        for (Schema.Column column : Schemas.of(view).columns()) {
            if (column.kind().isKey()) {
                key.add(new View.KeyColumn(column.name(), column.kind()));
            } else {
                others.add(column.name());
            }
        }
        while (key.get(key.size() - 1).kind().isClustering()
                && PhysicalTable.isLayoutColumn(key.get(key.size() - 1).name())) {
            key.remove(key.size() - 1);
        }
        Optional<AccessPathDdl.ViewLabel> label = AccessPathDdl.ViewLabel.of(Schemas.comment(view));
        return new StoredPath(
                name,
                view.getId().map(UUID::toString).orElse(""),
                new View(
                        label.map(AccessPathDdl.ViewLabel::view).orElse(names.logicalName(name)),
                        key,
                        view.includesAllColumns() ? null : others,
                        ON_LAYOUT.matcher(view.getWhereClause().orElse("")).replaceAll("")),
                label.orElse(null));
    }
}
