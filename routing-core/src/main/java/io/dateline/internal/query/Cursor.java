package io.dateline.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dateline.InvalidRequestException;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.Routes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The text form of a row's position in a query's ordering: in URL-safe Base64, a format byte, a hash of the query, a
 * hash of the routes, the position, and a checksum. It needs no signature, as the query alone decides which rows may be
 * read.
 *
 * <p>In format 1 the position is the row's ordering values, and it is written only where those are all of the key. In
 * format 2 it is a {@link Rank}.
 */
public final class Cursor {
    private static final byte VALUES = 1;
    private static final byte RANK = 2;
    private static final int HEADER = 9;
    private static final int LONGEST = 1 << 20;

    private Cursor() {}

    public static String of(BoundQuery query, Routes routes, Cells row) {
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        query.ordering().keys().forEach(key -> values.add(row.get(key.column())));
        return encode(query, routes, VALUES, CqlValues.pack(values));
    }

    public static String of(BoundQuery query, Routes routes, Rank rank) {
        ByteBuffer position = ByteBuffer.allocate(4 * Long.BYTES);
        for (Rank.RowSet side : List.of(rank.before(), rank.after())) {
            position.putLong(side.size()).putLong(side.hash());
        }
        return encode(query, routes, RANK, position.flip());
    }

    /** The row after which the query continues, with only its ordering values; null without a cursor of format 1. */
    public static @Nullable Cells position(BoundQuery query, Routes routes) {
        return decode(query, routes, VALUES, position -> row(query, CqlValues.unpack(position)));
    }

    /** The place at which the query continues; null without a cursor of format 2. */
    public static @Nullable Rank rank(BoundQuery query, Routes routes) {
        return decode(query, routes, RANK, position -> new Rank(rowSet(query, position), rowSet(query, position)));
    }

    private static String encode(BoundQuery query, Routes routes, byte format, ByteBuffer position) {
        ByteBuffer bytes = ByteBuffer.allocate(HEADER + position.remaining() + 4)
                .put(format)
                .putInt(hashOf(query))
                .putInt(hashOf(query, routes))
                .put(position);
        bytes.putInt(checksum(bytes.slice(0, bytes.position())));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    private static <T> @Nullable T decode(BoundQuery query, Routes routes, byte format, Function<ByteBuffer, T> parse) {
        String text = query.query().cursor().orElse(null);
        if (text == null) {
            return null;
        }
        try {
            ByteBuffer bytes = ByteBuffer.wrap(
                    text.length() > LONGEST
                            ? new byte[0]
                            : Base64.getUrlDecoder().decode(text));
            int end = bytes.limit() - 4;
            if (end < HEADER || bytes.getInt(end) != checksum(bytes.slice(0, end))) {
                throw malformed(query);
            }
            if (bytes.getInt(1) != hashOf(query)) {
                throw refusal(query, "belongs to another query. Use it with the table, keys and order that gave it");
            }
            if (bytes.getInt(5) != hashOf(query, routes)) {
                throw refusal(
                        query, "is of a whole-table scan, and the routes have changed since. Start the scan again");
            }
            if (bytes.get(0) != VALUES && !(bytes.get(0) == RANK && query.isRanked())) {
                throw malformed(query);
            }
            return bytes.get(0) == format ? parse.apply(bytes.slice(HEADER, end - HEADER)) : null;
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException e) {
            throw malformed(query);
        }
    }

    private static Rank.RowSet rowSet(BoundQuery query, ByteBuffer position) {
        long size = position.getLong();
        if (size < 0 || size > Long.MAX_VALUE / 2) {
            throw malformed(query);
        }
        return new Rank.RowSet(size, position.getLong());
    }

    private static Cells row(BoundQuery query, List<@Nullable ByteBuffer> values) {
        List<Ordering.Key> keys = query.ordering().keys();
        if (values.size() != keys.size()) {
            throw malformed(query);
        }
        Grouping grouping = query.grouping();
        @Nullable
        ByteBuffer[] row = new ByteBuffer
                [grouping == null ? query.table().size() : grouping.terms().size()];
        for (int i = 0; i < keys.size(); i++) {
            // Decoding proves that the bytes are of the column's type.
            CqlValues.decode(keys.get(i).type(), values.get(i));
            row[keys.get(i).column()] = values.get(i);
        }
        Cells position = new Cells(row);
        Table table = query.table();
        if (grouping == null) {
            int length = position.key(table).size();
            if (length < table.partitionSize() || !table.fixesTime(length)) {
                throw malformed(query);
            }
        }
        return position;
    }

    /** Ranges are left out, so that a bound such as "before now" may move between pages. */
    private static int hashOf(BoundQuery query) {
        StringBuilder text = new StringBuilder(query.table().name());
        List<@Nullable ByteBuffer> parts = new ArrayList<>();
        query.query().groups().forEach(group -> text.append(',').append(group.name()));
        query.query()
                .orders()
                .forEach(order -> text.append(';')
                        .append(order.column())
                        .append(order.descending())
                        .append(order.nullsFirst()));
        parts.add(ByteBuffer.wrap(text.toString().getBytes(UTF_8)));
        query.selection().keyValues().forEach(values -> parts.add(CqlValues.pack(values)));
        return checksum(CqlValues.pack(parts));
    }

    private static int hashOf(BoundQuery query, Routes routes) {
        return query.delivery() instanceof Delivery.ByToken ? routes.fingerprint() : 0;
    }

    private static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }

    private static InvalidRequestException malformed(BoundQuery query) {
        return refusal(query, "is malformed. Pass it exactly as the previous page gave it");
    }

    private static InvalidRequestException refusal(BoundQuery query, String problem) {
        return new InvalidRequestException(query.table().name(), "the cursor " + problem + ".");
    }
}
