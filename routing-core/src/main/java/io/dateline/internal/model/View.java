package io.dateline.internal.model;

import io.dateline.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A materialized view, without the columns that a layout adds.
 *
 * @param key in order
 * @param others the columns outside its key; null if it selects all that its table has
 * @param where its WHERE clause, as a store gives it
 */
public record View(
        String name, List<KeyColumn> key, @Nullable SortedSet<String> others, String where) implements AccessPath {

    public record KeyColumn(String name, Schema.Kind kind) {}

    /** Its columns, with the types that they have in a table. */
    public Schema schemaOver(Schema table) {
        List<Schema.Column> columns = new ArrayList<>();
        key.forEach(own -> table.column(own.name())
                .ifPresent(column -> columns.add(new Schema.Column(own.name(), column.type(), own.kind()))));
        Set<String> inKey = comparedColumns();
        table.columns().stream()
                .filter(column -> column.kind() == Schema.Kind.REGULAR && !inKey.contains(column.name()))
                .filter(column -> others == null || others.contains(column.name()))
                .forEach(columns::add);
        return new Schema(columns, 0);
    }

    /** The order of the clause's conditions, and the case of its keywords, make no difference. */
    @Override
    public String signature() {
        return "view %s %s %s %s"
                .formatted(
                        name,
                        key.stream()
                                .map(column -> column.name() + " " + column.kind())
                                .toList(),
                        others == null ? "*" : others,
                        Arrays.stream(where.replaceAll("(?i) IS NOT NULL", " IS NOT NULL")
                                        .split("(?i) AND "))
                                .sorted()
                                .toList());
    }

    /** A column outside the key that the clause tests is left to the store, which refuses what it cannot compare. */
    @Override
    public Set<String> comparedColumns() {
        return key.stream().map(KeyColumn::name).collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return "view " + name;
    }
}
