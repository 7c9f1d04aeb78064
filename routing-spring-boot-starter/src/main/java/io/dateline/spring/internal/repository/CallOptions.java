package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverExecutionProfile;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.Query;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.DeleteOptions;
import org.springframework.data.cassandra.core.InsertOptions;
import org.springframework.data.cassandra.core.UpdateOptions;
import org.springframework.data.cassandra.core.cql.QueryOptions;
import org.springframework.data.cassandra.core.cql.QueryOptionsUtil;
import org.springframework.data.cassandra.core.cql.WriteOptions;

/**
 * What the {@link QueryOptions} of one call ask for. Null leaves the choice to the stores.
 *
 * @param pageSize zero for Dateline's own choice
 * @param beyondOwn names an option that only Spring Data can apply
 */
record CallOptions(
        @Nullable ConsistencyLevel consistency,
        @Nullable Duration timeout,
        int pageSize,
        @Nullable Duration ttl,
        @Nullable String beyondOwn) {
    /** Stands for the driver's time-out of zero, which means none. */
    private static final Duration ENDLESS = Duration.ofDays(365);

    static CallOptions of(@Nullable ConsistencyLevel annotated) {
        return new CallOptions(annotated, null, 0, null, null);
    }

    static CallOptions of(QueryOptions options, @Nullable ConsistencyLevel annotated, CassandraTemplate template) {
        // The options show their values only to a statement.
        Statement<?> statement = QueryOptionsUtil.addQueryOptions(
                SimpleStatement.newInstance("").setConsistencyLevel(annotated), options);
        DriverExecutionProfile profile = ConsistencyLevels.profile(statement, template);
        Duration timeout = statement.getTimeout() != null || profile == null
                ? statement.getTimeout()
                : profile.getDuration(DefaultDriverOption.REQUEST_TIMEOUT);
        int pageSize = statement.getPageSize() > 0 || profile == null
                ? statement.getPageSize()
                : profile.getInt(DefaultDriverOption.REQUEST_PAGE_SIZE);
        // WriteOptions says "none" with a negative TTL.
        Duration ttl = options instanceof WriteOptions write ? write.getTtl() : null;
        return new CallOptions(
                statement.getConsistencyLevel() != null
                        ? statement.getConsistencyLevel()
                        : ConsistencyLevels.of(profile),
                timeout != null && timeout.toMillis() < 1 ? ENDLESS : timeout,
                Math.max(0, pageSize),
                ttl == null || ttl.isNegative() ? null : ttl,
                beyondOwn(options));
    }

    Query applyTo(Query query) {
        Query tuned = consistency == null ? query : query.consistency(consistency);
        tuned = timeout == null ? tuned : tuned.timeout(timeout);
        return pageSize == 0 ? tuned : tuned.pageSize(pageSize);
    }

    private static @Nullable String beyondOwn(QueryOptions options) {
        if ((options instanceof DeleteOptions delete && (delete.isIfExists() || delete.getIfCondition() != null))
                || (options instanceof UpdateOptions update && (update.isIfExists() || update.getIfCondition() != null))
                || (options instanceof InsertOptions insert && insert.isIfNotExists())) {
            return "a condition";
        }
        if (options instanceof WriteOptions write && write.getTimestamp() != null) {
            return "a timestamp";
        }
        return options.getKeyspace() == null ? null : "a keyspace";
    }
}
