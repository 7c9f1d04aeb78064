package io.dateline.spring.internal.mapping;

import com.datastax.oss.driver.api.core.cql.Row;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.mapping.PersistentPropertyAccessor;

/** A key class or an embedded object. */
record Nested(CassandraPersistentProperty property, Composite content, boolean nullIfEmpty) implements Node {

    @Override
    public List<Attribute> attributes() {
        return content.attributes();
    }

    @Override
    public Function<Row, @Nullable Object> reader(Selected selected) {
        Function<Row, Object> reader = content.reader(selected);
        if (!nullIfEmpty) {
            return reader;
        }
        int[] indexes = attributes().stream()
                .mapToInt(selected::indexOf)
                .filter(index -> index >= 0)
                .toArray();
        return row -> {
            for (int index : indexes) {
                if (!row.isNull(index)) {
                    return reader.apply(row);
                }
            }
            return null;
        };
    }

    @Override
    public void write(
            @Nullable Object value, PersistentPropertyAccessor<?> owner, Map<String, @Nullable Object> columns) {
        if (value != null) {
            content.write(value, columns);
            return;
        }
        content.writtenColumns().forEach(column -> columns.put(column, null));
    }
}
