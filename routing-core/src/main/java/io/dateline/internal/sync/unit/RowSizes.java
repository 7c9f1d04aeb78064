package io.dateline.internal.sync.unit;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Schema;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * What the units of one pass know of each table's rows, so that the next starts with a full page. Documents may be a
 * thousand times larger in one account than in the last, so a table that has them gets smaller pages, and each of its
 * units finds their size for itself.
 */
public final class RowSizes {
    private static final int MOST_ROWS = 5_000;
    private static final int MOST_DOCUMENTS = 2_500;

    private final boolean hasDocuments;
    private final Map<Scanned, AtomicInteger> learnt = new ConcurrentHashMap<>();

    private record Scanned(Role source, Role store, String table) {}

    RowSizes(Schema schema, IntPredicate isCompressed) {
        hasDocuments = IntStream.range(0, schema.columns().size()).anyMatch(column -> {
            DataType type = schema.columns().get(column).type();
            return isCompressed.test(column)
                    || type.equals(DataTypes.BLOB)
                    || !CqlValues.partTypes(type).isEmpty();
        });
    }

    int mostRows() {
        return hasDocuments ? MOST_DOCUMENTS : MOST_ROWS;
    }

    PageSize pagesOf(Unit unit, int mostRows) {
        Scanned scanned = new Scanned(unit.source(), unit.scanned(), unit.part().table());
        return hasDocuments
                ? new PageSize(mostRows)
                : new PageSize(mostRows, learnt.computeIfAbsent(scanned, unseen -> new AtomicInteger()));
    }
}
