package io.dateline.spring.internal.mapping;

import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One entity's value for each of a fixed list of columns. A bulk save holds one for every row, and hash maps would be
 * much of its time.
 */
final class ColumnValues extends AbstractMap<String, @Nullable Object> {
    private final Set<String> names;
    private final List<String> columns;
    private final @Nullable Object[] values;
    private int next;

    /** Takes the same columns twice, in the same order. */
    ColumnValues(Set<String> names, List<String> columns) {
        this.names = names;
        this.columns = columns;
        this.values = new Object[columns.size()];
    }

    /** Takes only the listed columns, and is quickest in their order. */
    @Override
    public @Nullable Object put(String column, @Nullable Object value) {
        int position = next < values.length && columns.get(next).equals(column) ? next++ : columns.indexOf(column);
        Object previous = values[position];
        values[position] = value;
        return previous;
    }

    @Override
    public @Nullable Object get(@Nullable Object column) {
        int position = column == null ? -1 : columns.indexOf(column);
        return position < 0 ? null : values[position];
    }

    @Override
    public int size() {
        return values.length;
    }

    @Override
    public void forEach(BiConsumer<? super String, ? super @Nullable Object> action) {
        for (int i = 0; i < values.length; i++) {
            action.accept(columns.get(i), values[i]);
        }
    }

    @Override
    public Set<String> keySet() {
        return names;
    }

    @Override
    public Collection<@Nullable Object> values() {
        return Arrays.asList(values);
    }

    @Override
    public Set<Entry<String, @Nullable Object>> entrySet() {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        forEach(entries::put);
        return Collections.unmodifiableMap(entries).entrySet();
    }
}
