package io.dateline.spring.internal.mapping;

import com.datastax.oss.driver.api.core.cql.Row;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.mapping.CassandraPersistentProperty;
import org.springframework.data.mapping.PersistentPropertyAccessor;

/** A property of an entity: one column, or a key class or embedded object that spreads over several. */
sealed interface Node permits Attribute, Nested {

    CassandraPersistentProperty property();

    List<Attribute> attributes();

    /** Reads the property from rows of these fields; null if they do not hold it. */
    @Nullable
    Function<Row, @Nullable Object> reader(Selected selected);

    /** Adds the columns that hold the property's value. */
    void write(@Nullable Object value, PersistentPropertyAccessor<?> owner, Map<String, @Nullable Object> columns);
}
