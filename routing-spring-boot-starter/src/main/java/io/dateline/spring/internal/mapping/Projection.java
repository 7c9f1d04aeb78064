package io.dateline.spring.internal.mapping;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Field;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What to select for a result type, and how to make one from each row.
 *
 * @param fields empty for whichever columns the table has when it is read
 * @param mapped whether the results are entities or views of them, for which Spring Data publishes events
 */
public record Projection(Class<?> type, List<Field> fields, Function<Row, @Nullable Object> mapper, boolean mapped) {}
