package io.dateline.internal.layout;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The table options that Dateline knows, each with the stores that have it. */
enum TableOption {
    ADDITIONAL_WRITE_POLICY(Kind.TEXT, "4.0", false),
    ALLOW_AUTO_SNAPSHOT(Kind.BOOLEAN, "5.0", false),
    BLOOM_FILTER_FP_CHANCE(Kind.NUMBER, "3.0", true),
    CACHING(Kind.MAP, "3.0", true),
    CDC(Kind.BOOLEAN, "3.8", true),
    COMMENT(Kind.TEXT, "3.0", true),
    COMPACTION(Kind.MAP, "3.0", true),
    COMPRESSION(Kind.MAP, "3.0", true),
    CRC_CHECK_CHANCE(Kind.NUMBER, "3.0", false),
    DCLOCAL_READ_REPAIR_CHANCE(Kind.NUMBER, "3.0", false),
    GC_GRACE_SECONDS(Kind.WHOLE_NUMBER, "3.0", true),
    INCREMENTAL_BACKUPS(Kind.BOOLEAN, "5.0", false),
    MAX_INDEX_INTERVAL(Kind.WHOLE_NUMBER, "3.0", true),
    MEMTABLE(Kind.TEXT, "4.1", false),
    MEMTABLE_FLUSH_PERIOD_IN_MS(Kind.WHOLE_NUMBER, "3.0", true),
    MIN_INDEX_INTERVAL(Kind.WHOLE_NUMBER, "3.0", true),
    PER_PARTITION_RATE_LIMIT(Kind.MAP, null, true),
    READ_REPAIR(Kind.TEXT, "4.0", false),
    READ_REPAIR_CHANCE(Kind.NUMBER, "3.0", false),
    SPECULATIVE_RETRY(Kind.TEXT, "3.0", true),
    TABLETS(Kind.MAP, null, true),
    TOMBSTONE_GC(Kind.MAP, null, true);

    enum Kind {
        WHOLE_NUMBER,
        NUMBER,
        BOOLEAN,
        TEXT,
        MAP
    }

    final Kind kind;
    private final @Nullable String sinceCassandra;
    private final boolean inScylla;

    TableOption(Kind kind, @Nullable String sinceCassandra, boolean inScylla) {
        this.kind = kind;
        this.sinceCassandra = sinceCassandra;
        this.inScylla = inScylla;
    }

    boolean existsIn(Release store) {
        boolean removed =
                (this == READ_REPAIR_CHANCE || this == DCLOCAL_READ_REPAIR_CHANCE) && store.isCassandra("4.0");
        return switch (store.dialect()) {
            case CASSANDRA -> sinceCassandra != null && store.isCassandra(sinceCassandra) && !removed;
            case SCYLLADB -> inScylla;
            case KEYSPACES -> this == COMMENT;
        };
    }

    /** Its name in CQL. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
