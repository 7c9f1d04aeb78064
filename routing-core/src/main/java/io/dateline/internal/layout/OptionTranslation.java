package io.dateline.internal.layout;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dialect;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Restates one store's table options for another. What the other lacks, or should not be given, is left out and noted. */
final class OptionTranslation {
    private static final Pattern PERCENTILE = Pattern.compile("(?i)([\\d.]+)p(ercentile)?");

    /** The classes that come with Cassandra, and the version that brought each. */
    private static final Map<String, String> CLASSES = Map.of(
            "SizeTieredCompactionStrategy", "3.0",
            "LeveledCompactionStrategy", "3.0",
            "TimeWindowCompactionStrategy", "3.0",
            "DateTieredCompactionStrategy", "3.0",
            "UnifiedCompactionStrategy", "5.0",
            "LZ4Compressor", "3.0",
            "SnappyCompressor", "3.0",
            "DeflateCompressor", "3.0",
            "ZstdCompressor", "4.0",
            "NoopCompressor", "4.0");

    private static final Set<String> CLASSES_NOT_IN_SCYLLA =
            Set.of("DateTieredCompactionStrategy", "UnifiedCompactionStrategy", "NoopCompressor");
    private static final Set<String> ENTRIES_SINCE_4_0 = Set.of("min_compress_ratio", "single_sstable_uplevel");
    private static final Set<String> ENTRIES_IN_BOTH_DIALECTS = Set.of(
            "class",
            "enabled",
            "tombstone_threshold",
            "tombstone_compaction_interval",
            "min_threshold",
            "max_threshold",
            "bucket_low",
            "bucket_high",
            "min_sstable_size",
            "sstable_size_in_mb",
            "compaction_window_size",
            "compaction_window_unit",
            "timestamp_resolution",
            "expired_sstable_check_frequency_seconds",
            "chunk_length_in_kb",
            "compression_level");

    private final Release from;
    private final Release to;
    private final Map<TableOption, OptionValue> carried = new EnumMap<>(TableOption.class);
    private final Map<TableOption, String> notes = new EnumMap<>(TableOption.class);

    /** Takes the model table's row in {@code system_schema.tables}. */
    OptionTranslation(Row model, Release from, Release to) {
        this.from = from;
        this.to = to;
        for (TableOption option : TableOption.values()) {
            boolean listed =
                    option.existsIn(from) && model.getColumnDefinitions().contains(option.toString());
            Object value = listed ? model.getObject(option.toString()) : null;
            if (value != null && !saysNothing(option, value)) {
                carry(option, valueOf(option, value));
            }
        }
    }

    /** A class's name in the letter case that the stores take, if it is one of their own. */
    static String spelling(String typed) {
        return CLASSES.keySet().stream()
                .filter(typed::equalsIgnoreCase)
                .findFirst()
                .orElse(typed);
    }

    Map<TableOption, OptionValue> carried() {
        return carried;
    }

    Map<TableOption, String> notes() {
        return notes;
    }

    private static boolean saysNothing(TableOption option, Object value) {
        return switch (option) {
            case CDC -> value.equals(false);
            case MEMTABLE -> value.equals("default");
            case READ_REPAIR_CHANCE, DCLOCAL_READ_REPAIR_CHANCE -> value.equals(0.0);
            case COMMENT -> Ddl.Label.strip(value.toString()).isEmpty();
            default -> false;
        };
    }

    private static OptionValue valueOf(TableOption option, Object value) {
        if (value instanceof Map<?, ?> map) {
            Map<String, String> entries = new TreeMap<>();
            map.forEach((key, entry) ->
                    entries.put(key.equals("sstable_compression") ? "class" : key.toString(), entry.toString()));
            return new OptionValue.Entries(
                    entries.isEmpty() && option == TableOption.COMPRESSION ? Map.of("enabled", "false") : entries);
        }
        return value instanceof String text
                ? new OptionValue.Text(option == TableOption.COMMENT ? Ddl.Label.strip(text) : text)
                : new OptionValue.Constant(value);
    }

    private void carry(TableOption option, OptionValue value) {
        if (option == TableOption.CDC) {
            leave(option, value, "the copy would publish every old row again, and a full CDC log refuses writes");
        } else if (option == TableOption.MEMTABLE) {
            leave(option, value, "it names a configuration of legacy's nodes");
        } else if (!option.existsIn(to) || (option == TableOption.CACHING && from.dialect() != to.dialect())) {
            leave(option, value, lacking());
        } else if (option == TableOption.SPECULATIVE_RETRY
                && value instanceof OptionValue.Text policy
                && !to.isCassandra("4.0")) {
            carryOlderPolicy(policy);
        } else if (option != TableOption.CACHING && value instanceof OptionValue.Entries entries) {
            carryClass(option, entries);
        } else {
            carried.put(option, value);
        }
    }

    private void carryOlderPolicy(OptionValue.Text policy) {
        String older =
                PERCENTILE.matcher(policy.text()).replaceAll("$1PERCENTILE").replace("NEVER", "NONE");
        if (older.contains("(")) {
            leave(TableOption.SPECULATIVE_RETRY, policy, lacking());
        } else {
            carried.put(TableOption.SPECULATIVE_RETRY, new OptionValue.Text(older));
        }
    }

    private void carryClass(TableOption option, OptionValue.Entries value) {
        String name = value.className();
        if (!name.isEmpty() && !hasClass(name)) {
            leave(option, value, CLASSES.containsKey(name) ? lacking() : "the target's nodes may not have that class");
            return;
        }
        Map<String, String> kept = new TreeMap<>();
        // From 4.0 on a leveled table lists thresholds, which earlier versions refuse.
        Set<String> refused = name.startsWith("Leveled") && !to.isCassandra("4.0")
                ? Set.of("min_threshold", "max_threshold")
                : Set.of();
        Map<String, String> left = new TreeMap<>();
        value.entries()
                .forEach((key, entry) -> (hasEntry(key) && !refused.contains(key) ? kept : left)
                        .put(key, key.equals("class") ? name : entry));
        carried.put(option, new OptionValue.Entries(kept));
        if (!left.isEmpty()) {
            leave(option, new OptionValue.Entries(left), "the target's nodes may refuse it");
        }
    }

    private boolean hasClass(String name) {
        String since = CLASSES.get(name);
        if (to.dialect() == Dialect.SCYLLADB) {
            return from.dialect() == Dialect.SCYLLADB || (since != null && !CLASSES_NOT_IN_SCYLLA.contains(name));
        }
        return since != null && to.isCassandra(since) && !(name.startsWith("DateTiered") && to.isCassandra("5.0"));
    }

    /** An entry that begins with "unsafe" needs a flag on every node. */
    private boolean hasEntry(String key) {
        if (from.dialect() != to.dialect()) {
            return ENTRIES_IN_BOTH_DIALECTS.contains(key);
        }
        return !key.startsWith("unsafe_") && (to.isCassandra("4.0") || !ENTRIES_SINCE_4_0.contains(key));
    }

    private String lacking() {
        return to + " does not have it";
    }

    private void leave(TableOption option, OptionValue value, String reason) {
        notes.put(
                option,
                "New target tables do not get legacy's %s = %s, since %s.".formatted(option, value.cql(), reason));
    }
}
