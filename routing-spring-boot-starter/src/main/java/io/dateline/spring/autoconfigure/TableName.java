package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.ConfigurationException;
import io.dateline.TableSpec;
import io.dateline.internal.control.record.RecordedRoutes;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The exact, unquoted name of a table.
 *
 * @param keyspace null for the keyspace of the application's session
 */
record TableName(@Nullable String keyspace, String name) implements Comparable<TableName> {
    static TableName of(TableSpec spec) {
        return new TableName(spec.keyspace(), spec.name());
    }

    /** Leaves the keyspace out if it is the session's. */
    static TableName in(CqlSession session, @Nullable String keyspace, String name) {
        boolean own = session.getKeyspace().map(CqlIdentifier::asInternal).equals(Optional.ofNullable(keyspace));
        return new TableName(own ? null : keyspace, name);
    }

    /** A name from the settings, as CQL reads it: in lower case unless it is quoted. */
    static String exact(String property, String typed) {
        String name = typed.strip();
        if (!name.matches("\\w+|\"\\w+\"")) {
            throw new ConfigurationException(
                    "%s has '%s', but the name of a table or keyspace has only letters, digits and underscores."
                            .formatted(property, name));
        }
        return name.startsWith("\"") ? name.replace("\"", "") : name.toLowerCase(Locale.ROOT);
    }

    /** Empty if neither this nor the session has one. */
    Optional<CqlIdentifier> keyspaceIn(CqlSession session) {
        return keyspace == null ? session.getKeyspace() : Optional.of(CqlIdentifier.fromInternal(keyspace));
    }

    /** The table of the view that has this name, as far as the driver's metadata shows; otherwise this one. */
    TableName base(CqlSession session) {
        return keyspaceIn(session)
                .flatMap(session.getMetadata()::getKeyspace)
                .flatMap(known -> known.getView(CqlIdentifier.fromInternal(name)))
                .map(view -> new TableName(keyspace, view.getBaseTable().asInternal()))
                .orElse(this);
    }

    /** Why the table must not be used without its routes, as a clause, if it must not. Blocks. */
    Optional<String> needsRoutes(CqlSession unrouted) {
        return keyspaceIn(unrouted)
                .map(in -> RecordedRoutes.needingRoutes(unrouted, in, List.of(name))
                        .get(name));
    }

    @Override
    public int compareTo(TableName other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
        return keyspace == null ? name : keyspace + "." + name;
    }
}
