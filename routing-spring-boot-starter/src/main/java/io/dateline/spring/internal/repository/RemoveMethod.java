package io.dateline.spring.internal.repository;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.spring.internal.mapping.Projection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Pageable;
import org.springframework.util.ClassUtils;

/** A derived delete that must find its rows first: to return them or their number, or to stop at a limit. */
final class RemoveMethod extends DeclaredMethod {
    private final Function<Object[], Query> query;
    private final @Nullable Projection entities;
    private final List<String> key;
    private final List<Field> fields;

    RemoveMethod(EntityTable table, Signature signature, Function<Object[], Query> query) {
        super(table, signature);
        this.query = query;
        Class<?> element = ClassUtils.resolvePrimitiveIfNecessary(signature.element());
        if (getQueryMethod().isCollectionQuery()
                && element.isAssignableFrom(table.mapping().type())) {
            entities = table.projection(element, List.of());
        } else if (WriteMethod.suits(signature) || element == Long.class || element == Integer.class) {
            entities = null;
        } else {
            throw new InvalidRequestException("A delete returns void, boolean, a count or a list of the entities.");
        }
        key = table.keyColumns();
        fields = entities != null
                ? entities.fields()
                : key.stream().map(Field::column).toList();
    }

    @Override
    @Nullable
    Object run(Object[] arguments, CallOptions options) {
        ConsistencyLevel consistency = options.consistency();
        Query read = query.apply(arguments)
                .exactly()
                .select(fields.toArray(Field[]::new))
                .orderBy(table.orders(signature.sort(arguments)));
        Limit limit = signature.limit(arguments);
        read = limit.isLimited() ? read.limit(limit.max()) : read;
        Pageable pageable = signature.pageable(arguments);
        read = pageable.isPaged() ? Paging.of(pageable).apply(read, read.limit().orElse(Long.MAX_VALUE)) : read;
        read = options.applyTo(read);
        RoutedTable rows = table.rows();
        if (signature.isAsync()) {
            return later(
                    rows.listAsync(read)
                            .thenCompose(found -> table.writer()
                                    .writeAsync(deletes(found), consistency)
                                    .thenApply(done -> found)),
                    this::result);
        }
        List<Row> found = rows.list(read);
        table.writer().write(deletes(found), consistency);
        return result(found);
    }

    private List<Mutation.Delete> deletes(List<Row> found) {
        int[] indexes = key.stream()
                .mapToInt(column -> fields.isEmpty() ? key.indexOf(column) : fields.indexOf(Field.column(column)))
                .toArray();
        return found.stream()
                .map(row -> new Mutation.Delete(IntStream.range(0, indexes.length)
                        .mapToObj(i -> Condition.eq(key.get(i), requireNonNull(row.getObject(indexes[i]))))
                        .toList()))
                .toList();
    }

    private @Nullable Object result(List<Row> found) {
        if (entities != null) {
            return table.map(found, entities);
        }
        if (signature.isVoid()) {
            return null;
        }
        return WriteMethod.suits(signature) ? (Object) true : (Object) (long) found.size();
    }
}
