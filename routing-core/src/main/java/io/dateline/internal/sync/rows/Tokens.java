package io.dateline.internal.sync.rows;

import com.datastax.oss.driver.api.core.metadata.TokenMap;
import io.dateline.Dialect;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.PhysicalPartitionKey;
import io.dateline.internal.store.StoreClient;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tokens of a Cassandra cluster as numbers. They lie in {@code (least, greatest]}. */
record Tokens(TokenMap map, boolean murmur) {

    /** Empty for other stores, for partitioners that keep keys in order, and if the driver keeps no token map. */
    static Optional<Tokens> of(StoreClient store) {
        return store.session()
                .getMetadata()
                .getTokenMap()
                .filter(map -> store.capabilities().dialect() == Dialect.CASSANDRA)
                .filter(map -> map.getPartitionerName().matches(".*(Murmur3|Random)Partitioner"))
                .map(map -> new Tokens(map, map.getPartitionerName().contains("Murmur3")));
    }

    BigInteger least() {
        return BigInteger.valueOf(murmur ? Long.MIN_VALUE : -1);
    }

    BigInteger greatest() {
        return murmur ? BigInteger.valueOf(Long.MAX_VALUE) : BigInteger.ONE.shiftLeft(127);
    }

    BigInteger of(PhysicalPartitionKey physicalPartition) {
        return new BigInteger(map.format(map.newToken(physicalPartition.toArray())));
    }

    ByteBuffer encode(BigInteger token) {
        return murmur ? CqlValues.bigint(token.longValueExact()) : ByteBuffer.wrap(token.toByteArray());
    }

    static BigInteger decode(@Nullable ByteBuffer token, BigInteger ifOpen) {
        return token == null ? ifOpen : new BigInteger(CqlValues.bytes(token));
    }
}
