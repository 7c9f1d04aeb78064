package io.dateline.internal.catalog;

import io.dateline.ConfigurationException;
import io.dateline.Schema;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The logical table as this process last saw it. A change of schema replaces the {@link Table}, whose other columns may
 * then have new numbers, but whose key columns never move. A request or a job keeps the one that it began with.
 */
final class LiveTable {
    private static final Logger LOG = LoggerFactory.getLogger(LiveTable.class);

    private final AtomicLong changes;
    private volatile Table table;
    private volatile OptionalLong defaultTtlChangedAt = OptionalLong.empty();
    private volatile @Nullable String problem;

    LiveTable(Table first) {
        this(first, new AtomicLong());
    }

    private LiveTable(Table first, AtomicLong changes) {
        this.table = first;
        this.changes = changes;
    }

    /** Another table, whose {@link #changes} include this one's. */
    LiveTable alongside(Table other) {
        return new LiveTable(other, changes);
    }

    Table get() {
        return table;
    }

    /** Grows whenever the table, or the way that a store holds it, is found to have changed. */
    long changes() {
        return changes.get();
    }

    OptionalLong defaultTtlChangedAt() {
        return defaultTtlChangedAt;
    }

    /** Called once the change is in use. */
    void noteChange() {
        changes.incrementAndGet();
    }

    /** Takes in the store's columns, indexes and views. Where they cannot be routed, it keeps what can, and {@link #check} says why. */
    synchronized Table follow(Schema schema, Map<String, Long> drops, List<AccessPath> paths) {
        String refusal = null;
        if (!keyOf(schema).equals(keyOf(table.schema()))) {
            refusal = "Table %s: it was made again with another primary key. Restart the application."
                    .formatted(table.name());
        } else {
            try {
                take(schema, drops, paths);
            } catch (ConfigurationException e) {
                refusal = e.getMessage() + " Until then, the change of schema that led to this is not carried over.";
                take(withoutNewColumns(schema), drops, paths);
            }
        }
        if (refusal != null && !refusal.equals(problem)) {
            LOG.error("{}", refusal);
        }
        problem = refusal;
        return table;
    }

    /** Why the store's schema could not be taken in, if it could not. */
    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    /** Refuses if there is a {@link #problem}. */
    void check() {
        problem().ifPresent(reason -> {
            throw new ConfigurationException(reason);
        });
    }

    private void take(Schema schema, Map<String, Long> drops, List<AccessPath> paths) {
        if (schema.defaultTtl() != table.schema().defaultTtl()) {
            defaultTtlChangedAt = OptionalLong.of(System.nanoTime());
        }
        if (!schema.equals(table.schema()) || !drops.equals(table.drops()) || !paths.equals(table.accessPaths())) {
            table = new Table(table.spec(), schema, drops, paths, table.codecs());
        }
    }

    /** The old key, and the other columns that have stayed as they were. */
    private Schema withoutNewColumns(Schema schema) {
        return new Schema(
                table.schema().columns().stream()
                        .filter(column -> column.kind().isKey()
                                || schema.columns().contains(column)
                                || table.isCompressed(table.indexOf(column.name())))
                        .toList(),
                schema.defaultTtl());
    }

    /** Names are left out, since they can be changed, and so are the fields of UDTs. */
    private static List<String> keyOf(Schema schema) {
        return schema.columns().stream()
                .filter(column -> column.kind().isKey())
                .map(column -> column.kind() + " " + column.type().asCql(false, true))
                .toList();
    }
}
