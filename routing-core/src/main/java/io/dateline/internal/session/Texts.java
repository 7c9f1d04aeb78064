package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.dateline.internal.cql.CqlText;
import org.jspecify.annotations.Nullable;

/** The texts of statements, with what has been found out about each, in a cache of bounded size. Thread-safe. */
final class Texts {
    static final int MOST_CHARACTERS = 1 << 20;

    /** What a short text costs beyond its characters. */
    private static final int OVERHEAD = 100;

    private final CqlSession session;
    private final LoadingCache<String, CqlText> texts = Caffeine.newBuilder()
            .maximumWeight(MOST_CHARACTERS)
            .<String, CqlText>weigher((text, parsed) -> weight(text))
            .executor(Runnable::run)
            .build(CqlText::new);

    /** A prepared statement keeps the keyspace that it was prepared in. */
    private final Cache<PreparedStatement, Located> prepared =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    Texts(CqlSession session) {
        this.session = session;
    }

    static int weight(String text) {
        return text.length() + OVERHEAD;
    }

    /** Takes the keyspace that the request names; null for the session's. */
    Located of(String text, @Nullable CqlIdentifier keyspace) {
        return new Located(
                texts.get(text),
                keyspace != null ? keyspace : session.getKeyspace().orElse(null));
    }

    /** Takes a simple or a bound statement, and the keyspace of its batch or its own. */
    Located of(Statement<?> statement, @Nullable CqlIdentifier keyspace) {
        if (statement instanceof SimpleStatement simple) {
            return of(simple.getQuery(), keyspace);
        }
        PreparedStatement source = ((BoundStatement) statement).getPreparedStatement();
        Located known =
                source instanceof RoutedPreparedStatement routed ? routed.located() : prepared.getIfPresent(source);
        if (known != null) {
            return known;
        }
        // Another session has prepared it.
        ColumnDefinitions columns = source.getVariableDefinitions().size() > 0
                ? source.getVariableDefinitions()
                : source.getResultSetDefinitions();
        Located found =
                of(source.getQuery(), columns.size() > 0 ? columns.get(0).getKeyspace() : null);
        remember(source, found);
        return found;
    }

    void remember(PreparedStatement statement, Located located) {
        if (prepared.getIfPresent(statement) == null) {
            prepared.put(statement, located);
        }
    }
}
