package io.dateline.spring.internal.repository;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.Schema;
import io.dateline.spring.internal.mapping.Projection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.dao.IncorrectResultSizeDataAccessException;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Sort;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.util.ClassUtils;
import org.springframework.util.NumberUtils;

/** A declared method that reads. */
final class ReadMethod extends DeclaredMethod {
    /** The size of a window that states none: the driver's default page. */
    private static final int DEFAULT_WINDOW = 5000;

    private static final long UNLIMITED = Long.MAX_VALUE;

    /**
     * What a method's name or query asks for.
     *
     * @param fields empty to select what the result type needs
     * @param query everything but the fields and the limit
     * @param limit null for none
     * @param top whether the limit is a Top or First, which picks a single result and sizes a window
     * @param exists whether the result only says that there is a row, or that a count is above zero
     */
    record Request(
            List<Field> fields,
            Function<Object[], Query> query,
            @Nullable ToIntFunction<Object[]> limit,
            boolean top,
            boolean exists) {}

    private final Request request;
    private final @Nullable Projection declared;

    ReadMethod(EntityTable table, Signature signature, Request request) {
        super(table, signature);
        this.request = request;
        if (request.exists()) {
            declared = table.projection(
                    Row.class, request.fields().isEmpty() ? List.of(table.firstKeyColumn()) : request.fields());
        } else if (signature.isVoid()) {
            throw new InvalidRequestException("It reads, but returns nothing.");
        } else if (request.fields().equals(List.of(Field.count()))
                && (signature.element() == boolean.class || signature.element() == Boolean.class)) {
            throw new InvalidRequestException("A count is a number. For a boolean, use existsBy or @ExistsQuery.");
        } else {
            declared = signature.isDynamic() ? null : table.projection(signature.element(), request.fields());
        }
    }

    @Override
    @Nullable
    Object run(Object[] arguments, CallOptions options) {
        Projection projection =
                declared != null ? declared : table.projection(signature.element(arguments), request.fields());
        Query query = query(arguments, projection, options);
        QueryMethod method = getQueryMethod();
        long total = request.limit() == null ? UNLIMITED : request.limit().applyAsInt(arguments);
        Limit limit = signature.limit(arguments);

        if (method.isScrollQuery()) {
            long size = limit.isLimited() ? limit.max() : request.top() ? total : DEFAULT_WINDOW;
            long end = request.top() ? UNLIMITED : total;
            Paging paging = Paging.of(signature.position(arguments), (int) size);
            return page(
                    paging.apply(query, end), page -> paging.window(table.map(page.items(), projection), page, end));
        }

        Pageable pageable = signature.pageable(arguments);
        ScrollPosition position = signature.position(arguments);
        long most = Math.min(total, limit.isLimited() ? limit.max() : UNLIMITED);
        if (pageable.isPaged()) {
            Paging paging = Paging.of(pageable);
            query = paging.apply(query, most);
            if (method.isSliceQuery()) {
                return page(query, page -> paging.slice(table.map(page.items(), projection), page, pageable, most));
            }
        } else if (position != null && !position.isInitial()) {
            query = Paging.of(position, (int) Math.min(most, Integer.MAX_VALUE)).apply(query, UNLIMITED);
        } else if (most != UNLIMITED) {
            query = query.limit((int) most);
        }

        if (method.isStreamQuery()) {
            return table.stream(query, projection);
        }
        if (method.isSliceQuery()) {
            return list(query, rows -> new SliceImpl<>(table.map(rows, projection), pageable, false));
        }
        if (method.isCollectionQuery()) {
            return list(query, rows -> table.map(rows, projection));
        }
        if (request.exists()) {
            return list(query.limit((int) Math.min(most, 1)), rows -> exists(rows, projection));
        }
        // A second row is read only to report that there is one.
        return list(query.limit((int) Math.min(most, request.top() ? 1 : 2)), rows -> single(rows, projection));
    }

    /** Whether it gives the number of all the rows that match, as a number. */
    boolean isCount() {
        return request.fields().equals(List.of(Field.count()))
                && request.limit() == null
                && !request.exists()
                && ClassUtils.resolvePrimitiveIfNecessary(signature.result()) == Long.class;
    }

    private Query query(Object[] arguments, Projection projection, CallOptions options) {
        Query query = request.query().apply(arguments);
        List<Field> fields = projection.fields().isEmpty() ? star(query) : projection.fields();
        query = query.select(fields.toArray(Field[]::new));
        Sort sort = signature.sort(arguments);
        if (sort.isSorted()) {
            query = query.orderBy(table.orders(sort));
        }
        return options.applyTo(query);
    }

    /** The fields of {@code *}, where a query that selects nothing would give others: its groups alone, or static columns later than CQL does. */
    private List<Field> star(Query query) {
        List<Schema.Column> columns = table.rows().schema().columns();
        return query.isAggregation() || columns.stream().anyMatch(column -> column.kind() == Schema.Kind.STATIC)
                ? columns.stream()
                        .sorted(Comparator.comparing(column -> column.kind() == Schema.Kind.REGULAR))
                        .map(column -> Field.column(column.name()))
                        .toList()
                : List.of();
    }

    private static boolean exists(List<Row> rows, Projection projection) {
        return !rows.isEmpty()
                && !(isOnly(Field.Function.COUNT, projection) && rows.get(0).getLong(0) == 0);
    }

    private @Nullable Object single(List<Row> rows, Projection projection) {
        if (rows.size() > 1) {
            throw new IncorrectResultSizeDataAccessException(
                    getQueryMethod().getName() + " returns one result, but more than one row matches.", 1);
        }
        Object value = rows.isEmpty() ? null : table.mapper(projection).apply(rows.get(0));
        Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(signature.result());
        boolean expectsValue = !rows.isEmpty() || signature.result().isPrimitive();
        if (value == null
                && expectsValue
                && isOnly(Field.Function.SUM, projection)
                && Number.class.isAssignableFrom(boxed)) {
            // As in CQL, whose callers have never had to check for null.
            return NumberUtils.convertNumberToTargetClass(0, boxed.asSubclass(Number.class));
        }
        if (value != null || !signature.result().isPrimitive()) {
            return value;
        }
        throw new EmptyResultDataAccessException(
                "%s has no value to return as a %s. Declare a wrapper type or an Optional."
                        .formatted(getQueryMethod().getName(), signature.result()),
                1);
    }

    private static boolean isOnly(Field.Function function, Projection projection) {
        return projection.fields().size() == 1
                && projection.fields().get(0) instanceof Field.Aggregate aggregate
                && aggregate.function() == function;
    }

    private @Nullable Object list(Query query, Function<List<Row>, @Nullable Object> finish) {
        return signature.isAsync()
                ? later(table.rows().listAsync(query), finish)
                : finish.apply(table.rows().list(query));
    }

    private @Nullable Object page(Query query, Function<Page<Row>, @Nullable Object> finish) {
        if (query.limit().orElseThrow() == 0) {
            Page<Row> empty = new Page<>(List.of(), false, index -> "");
            return signature.isAsync() ? later(completedFuture(empty), finish) : finish.apply(empty);
        }
        return signature.isAsync()
                ? later(table.rows().pageAsync(query), finish)
                : finish.apply(table.rows().page(query));
    }
}
