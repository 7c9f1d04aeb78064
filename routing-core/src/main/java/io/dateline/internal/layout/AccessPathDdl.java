package io.dateline.internal.layout;

import static java.util.stream.Collectors.joining;

import io.dateline.Dialect;
import io.dateline.Schema;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.View;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Writes the CQL that gives one target table a logical table's indexes and views.
 *
 * @param physical the target table's name
 * @param layoutColumns the slot and the bucket, where that table has them
 */
public record AccessPathDdl(String table, String keyspace, String physical, List<String> layoutColumns) {

    private static final int LONGEST_NAME = 48;
    private static final Pattern VIEW_LABEL = Pattern.compile("dateline view=(\\w+) definition=(\\w+)(?:; |$)");

    /** What a view that Dateline defined says of itself, at the start of its comment. A stored format. */
    public record ViewLabel(String view, String digest) {
        public static ViewLabel of(View view) {
            return new ViewLabel(
                    view.name(), HexFormat.of().toHexDigits(view.signature().hashCode()));
        }

        public static Optional<ViewLabel> of(String comment) {
            Matcher label = VIEW_LABEL.matcher(comment);
            return label.lookingAt() ? Optional.of(new ViewLabel(label.group(1), label.group(2))) : Optional.empty();
        }

        static String strip(String comment) {
            Matcher label = VIEW_LABEL.matcher(comment);
            return label.lookingAt() ? comment.substring(label.end()) : comment;
        }

        @Override
        public String toString() {
            return "dateline view=" + view + " definition=" + digest;
        }
    }

    /** Takes the target table's own columns. */
    public static AccessPathDdl of(String table, String keyspace, String physical, Schema actual) {
        return new AccessPathDdl(
                table,
                keyspace,
                physical,
                actual.partitionKey().stream()
                        .map(Schema.Column::name)
                        .filter(PhysicalTable::isLayoutColumn)
                        .toList());
    }

    /** Why a store cannot have an index or view of a table, as a clause, if that is known without trying. */
    public static Optional<String> obstacle(Table table, AccessPath path, Release store) {
        if (store.dialect() == Dialect.KEYSPACES) {
            return Optional.of(store + " has no indexes or views");
        } else if (path instanceof Index index && index.isSai() && !store.isCassandra("5.0")) {
            return Optional.of(store + " has no storage-attached indexes");
        } else if (path instanceof Index index && index.isSasi() && !store.isCassandra("3.4")) {
            return Optional.of(store + " has no SASI indexes");
        }
        return path.comparedColumns().stream()
                .filter(column ->
                        table.schema().column(column).isPresent() && table.isCompressed(table.indexOf(column)))
                .findFirst()
                .map("the column %s is compressed there"::formatted);
    }

    /** Its own name in a table that has its own, and otherwise with the same ending as the table's. */
    public String nameOf(AccessPath path) {
        String name = path.name() + suffix();
        String hash = "_" + HexFormat.of().toHexDigits(name.hashCode());
        return name.length() <= LONGEST_NAME || suffix().isEmpty()
                ? name
                : name.substring(0, LONGEST_NAME - hash.length()) + hash;
    }

    /** Undoes {@link #nameOf}, as far as a name shows it. An index that the store has named begins with its table's name. */
    public String logicalName(String name) {
        if (name.endsWith(suffix())) {
            return name.substring(0, name.length() - suffix().length());
        }
        return name.startsWith(physical + "_") ? table + name.substring(physical.length()) : name;
    }

    public String createIndex(Index index) {
        String column = index.column().isEmpty() ? "" : Ddl.quote(index.column());
        return "CREATE %sINDEX IF NOT EXISTS %s ON %s (%s)%s%s"
                .formatted(
                        index.className().isEmpty() ? "" : "CUSTOM ",
                        Ddl.quote(nameOf(index)),
                        Ddl.qualified(keyspace, physical),
                        index.part() == Index.Part.SIMPLE ? column : index.part() + "(" + column + ")",
                        index.className().isEmpty() ? "" : " USING " + new OptionValue.Text(index.className()).cql(),
                        index.options().isEmpty()
                                ? ""
                                : " WITH OPTIONS = " + new OptionValue.Entries(index.options()).cql());
    }

    /** A view's key must hold its table's, so the layout's columns follow its last. */
    public String createView(View view, TableOptions options) {
        List<View.KeyColumn> key = Lists.concat(
                view.key(),
                Lists.lazily(layoutColumns, column -> new View.KeyColumn(column, Schema.Kind.CLUSTERING_ASC)));
        List<View.KeyColumn> clustering =
                key.stream().filter(column -> column.kind().isClustering()).toList();
        Set<String> others = view.others();
        return "CREATE MATERIALIZED VIEW IF NOT EXISTS %s AS SELECT %s FROM %s WHERE %s%s PRIMARY KEY ((%s)%s) WITH %s%s"
                .formatted(
                        Ddl.qualified(keyspace, nameOf(view)),
                        others == null
                                ? "*"
                                : Stream.concat(key.stream().map(View.KeyColumn::name), others.stream())
                                        .map(Ddl::quote)
                                        .collect(joining(", ")),
                        Ddl.qualified(keyspace, physical),
                        view.where(),
                        layoutColumns.stream()
                                .map(column -> " AND " + column + " IS NOT NULL")
                                .collect(joining()),
                        key.subList(0, key.size() - clustering.size()).stream()
                                .map(column -> Ddl.quote(column.name()))
                                .collect(joining(", ")),
                        clustering.stream()
                                .map(column -> ", " + Ddl.quote(column.name()))
                                .collect(joining()),
                        clustering.isEmpty()
                                ? ""
                                : clustering.stream()
                                        .map(column -> Ddl.quote(column.name())
                                                + (column.kind() == Schema.Kind.CLUSTERING_DESC ? " DESC" : " ASC"))
                                        .collect(joining(", ", "CLUSTERING ORDER BY (", ") AND ")),
                        options.cql(ViewLabel.of(view).toString()));
    }

    public static String dropIndex(String keyspace, String name) {
        return "DROP INDEX IF EXISTS " + Ddl.qualified(keyspace, name);
    }

    public static String dropView(String keyspace, String name) {
        return "DROP MATERIALIZED VIEW IF EXISTS " + Ddl.qualified(keyspace, name);
    }

    private String suffix() {
        return physical.startsWith(table) ? physical.substring(table.length()) : "_" + physical;
    }
}
