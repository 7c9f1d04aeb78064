package io.dateline.oracle;

/** What a drawn migration may have. Each has only some, so that one fault does not hide all the others. */
enum Trait {
    KEY_ONLY(0.12),
    STATICS(0.25),
    COLLECTIONS(0.6),
    UDTS(0.4),
    COMPRESSION(0.3),
    BUCKETS(0.4),
    MONTHS(0.35),
    TTLS(0.7),
    /** They run out during the migration. */
    SHORT_TTLS(0.3),
    DEFAULT_TTL(0.4),
    EMPTY_VALUES(0.4),
    OLD_TIMESTAMPS(0.4),
    FUTURE_TIMESTAMPS(0.1),
    STRAY_DATES(0.4),
    /** Dateline's writes set cells to null. */
    CLEARS(0.7),
    SCHEMA_CHANGES(0.5),
    TARGET_FAULTS(0.35);

    final double chance;

    Trait(double chance) {
        this.chance = chance;
    }
}
