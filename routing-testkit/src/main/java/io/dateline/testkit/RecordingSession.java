package io.dateline.testkit;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PrepareRequest;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * A session that remembers what was sent through it, for tests of which tables were touched and how often. Each page
 * and each batch is one request. Closing it closes the session it wraps.
 */
public final class RecordingSession extends InterceptingSession {
    private final List<Statement<?>> statements = new ArrayList<>();
    private final List<String> prepared = new ArrayList<>();

    private RecordingSession(CqlSession session) {
        super(session);
    }

    public static RecordingSession of(CqlSession session) {
        return new RecordingSession(session);
    }

    /** The executed statements, oldest first, whether or not they succeeded. */
    public synchronized List<Statement<?>> statements() {
        return List.copyOf(statements);
    }

    /** The CQL of {@link #statements()}, with bind markers in place of values. */
    public List<String> executed() {
        return statements().stream().map(Cql::textOf).toList();
    }

    /** The CQL of each call of {@code prepare}, including those that the driver answered from its cache. */
    public synchronized List<String> prepared() {
        return List.copyOf(prepared);
    }

    /** The tables that executed statements named, without their keyspace, in order of first use. */
    public List<String> tables() {
        return executed().stream()
                .flatMap(text -> Cql.parse(text).parts().stream())
                .map(Cql::table)
                .filter(table -> !table.isEmpty())
                .distinct()
                .toList();
    }

    public synchronized void clear() {
        statements.clear();
        prepared.clear();
    }

    @Override
    CompletionStage<Page.Content> onExecute(Statement<?> statement) {
        synchronized (this) {
            statements.add(statement);
        }
        return send(statement);
    }

    @Override
    CompletionStage<PreparedStatement> onPrepare(PrepareRequest request) {
        synchronized (this) {
            prepared.add(request.getQuery());
        }
        return real.prepareAsync(request);
    }
}
