package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A statement's text, with the keyspace of the tables that it does not qualify.
 *
 * @param keyspace null if neither the statement nor the session has one
 */
record Located(CqlText text, @Nullable CqlIdentifier keyspace) {
    @Nullable
    CqlIdentifier keyspaceOf(Cql.TableName table) {
        return table.keyspace() == null ? keyspace : CqlIdentifier.fromInternal(table.keyspace());
    }

    /** For the application's own session. A keyspace is set only if it must be, since old protocols cannot carry one. */
    SimpleStatement toStatement(CqlSession session) {
        return SimpleStatement.newInstance(text.text())
                .setKeyspace(session.getKeyspace().equals(Optional.ofNullable(keyspace)) ? null : keyspace);
    }
}
