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
                : of(profile(settings.getExecutionProfileResolver().apply(BLANK), template));
    }

    static @Nullable ConsistencyLevel of(@Nullable DriverExecutionProfile profile) {
        return profile == null
                ? null
                : DefaultConsistencyLevel.valueOf(profile.getString(DefaultDriverOption.REQUEST_CONSISTENCY));
    }

    /** Null if the statement names none. */
    static @Nullable DriverExecutionProfile profile(Statement<?> statement, CassandraTemplate template) {
        String name = statement.getExecutionProfileName();
        if (statement.getExecutionProfile() != null || name == null) {
            return statement.getExecutionProfile();
        }
        SessionCallback<DriverExecutionProfile> named =
                session -> session.getContext().getConfig().getProfile(name);
        return template.getCqlOperations().execute(named);
    }
}
