package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.config.DriverExecutionProfile;
import com.datastax.oss.driver.api.core.cql.StatementBuilder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asks of the requests that are made for it. Null leaves a setting to the store and its session.
 *
 * @param timeout bounds the whole call, and replaces the time-out of each store's session
 */
public record RequestOptions(
        @Nullable ConsistencyLevel consistency,
        @Nullable ConsistencyLevel serialConsistency,
        @Nullable Duration timeout,
        @Nullable DriverExecutionProfile profile,
        Map<String, ByteBuffer> customPayload,
        boolean tracing) {

    public static final RequestOptions DEFAULT = new RequestOptions(null, null, null, null, Map.of(), false);

    public static RequestOptions of(@Nullable ConsistencyLevel consistency, @Nullable Duration timeout) {
        return consistency == null && timeout == null
                ? DEFAULT
                : new RequestOptions(consistency, null, timeout, null, Map.of(), false);
    }

    public RequestOptions withSerialConsistency(ConsistencyLevel level) {
        return new RequestOptions(consistency, level, timeout, profile, customPayload, tracing);
    }

    /** Sets everything but the consistency level, which depends on the store. */
    public <B extends StatementBuilder<B, ?>> B applyTo(B statement) {
        customPayload.forEach(statement::addCustomPayload);
        return statement
                .setSerialConsistencyLevel(serialConsistency)
                .setTimeout(timeout)
                .setExecutionProfile(profile)
                .setTracing(tracing);
    }

    /** A vector search reads one replica. At any other level a store warns, and the driver logs that with the vector. */
    public ConsistencyLevel levelOfSearch() {
        return consistency == null ? ConsistencyLevel.LOCAL_ONE : consistency;
    }
}
