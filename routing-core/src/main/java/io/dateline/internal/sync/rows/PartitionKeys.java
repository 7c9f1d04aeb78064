package io.dateline.internal.sync.rows;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import com.datastax.oss.protocol.internal.ProtocolConstants;
import io.dateline.Schema;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.model.Table;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the key of a partition that begins with more tombstones than a read may pass. Only a live row shows the key, so
 * this bisects the first clustering column for a place to start that is after the tombstones and before the last row.
 */
final class PartitionKeys {
    private PartitionKeys() {}

    /** Values of a type in ascending order, numbered from 0 to {@code 2^bits - 1}. */
    private record Scale(int bits, Function<BigInteger, ByteBuffer> value) {}

    /** Empty if no live row follows the tombstones, or the column's type has no scale. */
    static Optional<PhysicalPartitionKey> find(BulkReader reader, PhysicalTable physical, ByteBuffer token) {
        Table table = physical.logical();
        if (table.keySize() == table.partitionSize()) {
            return Optional.empty();
        }
        return scaleOf(table.column(table.partitionSize()).type())
                .flatMap(scale -> bisect(reader, physical, token, scale));
    }

    private static Optional<PhysicalPartitionKey> bisect(
            BulkReader reader, PhysicalTable physical, ByteBuffer token, Scale scale) {
        int column = physical.logical().partitionSize();
        boolean descending = physical.logical().column(column).kind() == Schema.Kind.CLUSTERING_DESC;
        String key = String.join(", ", physical.partitionCql());
        String cql = "SELECT %s FROM %s WHERE token(%s) = ? AND %s %s ? ALLOW FILTERING"
                .formatted(key, physical.cql(), key, physical.columnCql(column), descending ? "<=" : ">=");
        BigInteger start = BigInteger.ZERO;
        for (int bit = scale.bits() - 1; bit >= 0; bit--) {
            BigInteger tried = start.setBit(bit);
            boolean stillTombstones = false;
            try {
                List<ByteBuffer> values = List.of(token, scale.value().apply(tried));
                Row row = Futures.await(reader.read(physical, cql, values, 1, null))
                        .one();
                if (row != null) {
                    return Optional.of(TokenScan.partitionOf(row, physical));
                }
            } catch (ExcessiveReadException e) {
                stillTombstones = true;
            }
            start = stillTombstones == descending ? start : tried;
        }
        return Optional.empty();
    }

    private static Optional<Scale> scaleOf(DataType type) {
        return Optional.ofNullable(
                switch (type.getProtocolCode()) {
                    case ProtocolConstants.DataType.INT -> signed(4);
                    case ProtocolConstants.DataType.BIGINT, ProtocolConstants.DataType.TIMESTAMP -> signed(8);
                    case ProtocolConstants.DataType.DATE -> digits(4, 8);
                    case ProtocolConstants.DataType.BLOB -> digits(24, 8);
                    case ProtocolConstants.DataType.VARCHAR, ProtocolConstants.DataType.ASCII -> digits(24, 7);
                    case ProtocolConstants.DataType.TIMEUUID ->
                        new Scale(
                                43, millis -> CqlValues.encode(TypeCodecs.TIMEUUID, Uuids.startOf(millis.longValue())));
                    default -> null;
                });
    }

    private static Scale signed(int bytes) {
        return new Scale(8 * bytes, number -> digits(bytes, 8).value().apply(number.flipBit(8 * bytes - 1)));
    }

    /** Values that are compared byte by byte, each byte using this many of its bits. */
    private static Scale digits(int bytes, int bitsEach) {
        return new Scale(bytes * bitsEach, number -> {
            byte[] value = new byte[bytes];
            for (int i = 0; i < bytes; i++) {
                value[i] = (byte) (number.shiftRight((bytes - 1 - i) * bitsEach).intValue() & ((1 << bitsEach) - 1));
            }
            return ByteBuffer.wrap(value);
        });
    }
}
