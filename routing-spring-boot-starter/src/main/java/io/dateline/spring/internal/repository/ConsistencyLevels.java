package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverExecutionProfile;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.cql.CassandraAccessor;
import org.springframework.data.cassandra.core.cql.QueryOptions;
import org.springframework.data.cassandra.core.cql.QueryOptionsUtil;
import org.springframework.data.cassandra.core.cql.SessionCallback;

/** Finds the level that an application asks for, outright or through an execution profile; null if it asks for none. */
public final class ConsistencyLevels {
    private static final SimpleStatement BLANK = SimpleStatement.newInstance("");

    private ConsistencyLevels() {}

    public static @Nullable ConsistencyLevel of(CassandraTemplate template) {
        if (!(template.getCqlOperations() instanceof CassandraAccessor settings)) {
            return null;
        }
        ConsistencyLevel stated = settings.getConsistencyLevel();
        return stated != null
                ? stated
                : ofProfile(settings.getExecutionProfileResolver().apply(BLANK), template);
    }

    /** @param annotated the method's own level, which yields to one in the options but not to their profile */
    static @Nullable ConsistencyLevel of(
            QueryOptions options, @Nullable ConsistencyLevel annotated, CassandraTemplate template) {
        Statement<?> statement = QueryOptionsUtil.addQueryOptions(BLANK.setConsistencyLevel(annotated), options);
        ConsistencyLevel stated = statement.getConsistencyLevel();
        return stated != null ? stated : ofProfile(statement, template);
    }

    private static @Nullable ConsistencyLevel ofProfile(Statement<?> statement, CassandraTemplate template) {
        DriverExecutionProfile profile = statement.getExecutionProfile();
        String name = statement.getExecutionProfileName();
        if (profile == null && name != null) {
            SessionCallback<DriverExecutionProfile> named =
                    session -> session.getContext().getConfig().getProfile(name);
            profile = template.getCqlOperations().execute(named);
        }
        return profile == null
                ? null
                : DefaultConsistencyLevel.valueOf(profile.getString(DefaultDriverOption.REQUEST_CONSISTENCY));
    }
}
