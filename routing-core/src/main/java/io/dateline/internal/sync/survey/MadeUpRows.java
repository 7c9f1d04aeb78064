package io.dateline.internal.sync.survey;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.type.CustomType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.VectorType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import io.dateline.Layout;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.write.Change;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keys and values for any table. They are numbered, and differ from one another as far as their types allow. */
final class MadeUpRows {

    /** As many as sync puts in one batch or look-up. */
    static final int MANY = 100;

    private static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

    private final Table table;
    private final TimeRange period;
    private final List<ByteBuffer> times;

    MadeUpRows(Table table) {
        this.table = table;
        TimeAxis time = table.time();
        if (time == null) {
            this.period = TimeRange.ALL;
            this.times = List.of();
            return;
        }
        long start = time.millisOf(time.firstValueFrom(START));
        // A read or delete of a whole partition sends a statement for each slot of the period.
        this.period = table.spec().target().slot() == Layout.Slot.NONE
                ? TimeRange.ALL
                : new TimeRange(start, start + TimeUnit.HOURS.toMillis(1));
        this.times = Stream.iterate(
                        time.firstValueFrom(start),
                        value -> period.contains(time.millisOf(value)),
                        value -> time.firstValueFrom(time.millisOf(value) + 1))
                .limit(MANY)
                .toList();
    }

    /** A time that holds all the rows. */
    TimeRange period() {
        return period;
    }

    /** Partitions differ in their key's last column, and so do the rows of one. */
    RowKey key(int partition, int row) {
        return RowKey.of(
                table,
                IntStream.range(0, table.keySize())
                        .mapToObj(column -> value(
                                column,
                                column == table.partitionSize() - 1
                                        ? partition
                                        : column == table.keySize() - 1 ? row : 0))
                        .toList());
    }

    /** Up to {@link #MANY} rows of one partition. */
    List<RowKey> keys(int partition) {
        return IntStream.range(0, MANY)
                .mapToObj(row -> key(partition, row))
                .distinct()
                .toList();
    }

    /** A write of the chosen columns, which leaves the others unset. It keeps within every store's number of columns. */
    Change.Put put(RowKey key, IntPredicate chosen, boolean insert, int ttl, Change.Stamp stamp) {
        List<@Nullable ByteBuffer> cells = new ArrayList<>();
        for (int column = table.keySize(); column < table.size(); column++) {
            cells.add(cells.size() < MANY && chosen.test(column) ? value(column, 0) : StoreClient.UNSET);
        }
        return new Change.Put(key, TimeRange.at(table.timeOf(key)), cells, insert, ttl, stamp);
    }

    ByteBuffer value(int column, int number) {
        return table.time() != null && table.time().column() == column
                ? times.get(number % times.size())
                : valueOf(table.column(column).type(), number);
    }

    /** Takes a number from 0 to {@link #MANY}. A collection has one element. */
    static ByteBuffer valueOf(DataType type, int number) {
        List<@Nullable ByteBuffer> parts = new ArrayList<>();
        CqlValues.partTypes(type).forEach(part -> parts.add(valueOf(part, number)));
        if (!parts.isEmpty()) {
            return CqlValues.join(type, parts);
        }
        TypeCodec<Object> codec = CodecRegistry.DEFAULT.codecFor(type);
        return CqlValues.encode(codec, requireNonNull(codec.parse(literal(type, number + 1))));
    }

    private static String literal(DataType type, int number) {
        if (type instanceof CustomType) {
            return isOpaque(type) ? "0x" : vector(type, number);
        } else if (!CqlValues.partTypes(type).isEmpty()) {
            return CqlValues.format(type, valueOf(type, number - 1));
        }
        return switch (type.asCql(false, true)) {
            case "text", "ascii" -> "'made-up " + number + "'";
            case "blob" -> "0x%02x".formatted(number);
            case "boolean" -> String.valueOf(number % 2 == 0);
            case "uuid", "timeuuid" -> Uuids.startOf(START + number).toString();
            case "inet" -> "'192.0.2." + number + "'";
            case "date" -> "'" + LocalDate.ofEpochDay(number) + "'";
            case "time" -> "'" + number + "'";
            case "duration" -> number + "s";
            default -> String.valueOf(number);
        };
    }

    /** Whether the driver has only bytes for the type, as drivers before 4.16 have for a vector. A value of no bytes fits it. */
    private static boolean isOpaque(DataType type) {
        return CodecRegistry.DEFAULT.codecFor(type).accepts(ByteBuffer.class);
    }

    private static String vector(DataType type, int number) {
        VectorType vector = (VectorType) type;
        return Collections.nCopies(vector.getDimensions(), literal(vector.getElementType(), number))
                .toString();
    }
}
