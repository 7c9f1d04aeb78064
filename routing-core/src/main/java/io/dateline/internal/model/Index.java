package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.Condition;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;

/**
 * A secondary index.
 *
 * @param column empty for a custom index of the whole row
 * @param className empty for the store's built-in kind
 * @param options without the target and the class
 */
public record Index(String name, String column, Part part, String className, SortedMap<String, String> options)
        implements AccessPath {

    public static final String SAI = "StorageAttachedIndex";
    private static final String SIMILARITY = "similarity_function";

    /** The options of SAI and SASI that leave a comparison as CQL makes it, each with the values that do. */
    private static final Map<String, String> NEUTRAL_OPTIONS = Map.of(
            "case_sensitive", "true",
            "normalize", "false",
            "ascii", "false",
            "analyzed", "false",
            "mode", ".*",
            "max_compaction_flush_memory_in_mb", ".*");

    /** What of the column is indexed. */
    public enum Part {
        /** A value that is no collection. */
        SIMPLE,
        FULL,
        KEYS,
        VALUES,
        ENTRIES
    }

    public boolean isSai() {
        return className.equals(SAI);
    }

    public boolean isSasi() {
        return className.endsWith(".SASIIndex");
    }

    /** Whether it finds just the rows that a test of each would. One that ignores case, say, finds more. */
    public boolean isExact() {
        return className.isEmpty()
                || ((isSai() || isSasi())
                        && options.entrySet().stream()
                                .allMatch(option -> NEUTRAL_OPTIONS.containsKey(option.getKey())
                                        && option.getValue()
                                                .toLowerCase(Locale.ROOT)
                                                .matches(NEUTRAL_OPTIONS.get(option.getKey()))));
    }

    /** Whether it answers a condition on its column, which has this type. IN stands for equality. */
    boolean answers(Condition.Operator operator, DataType type) {
        return switch (operator) {
            case IN -> part == Part.SIMPLE || part == Part.FULL;
            case LT, LE, GT, GE -> part == Part.SIMPLE && !className.isEmpty() && !(isSai() && CqlValues.isText(type));
            case CONTAINS -> part == Part.VALUES;
            case CONTAINS_KEY -> part == Part.KEYS;
            case CONTAINS_ENTRY -> part == Part.ENTRIES;
            case LIKE -> part == Part.SIMPLE && !className.isEmpty() && !isSai();
            default -> false;
        };
    }

    /** Whether it finds texts by their ends and their middles too. Otherwise LIKE may have % only at its end. */
    public boolean findsSuffixes() {
        return "contains".equalsIgnoreCase(options.get("mode"));
    }

    /** The measure by which it orders vectors, in lower case. */
    public String similarity() {
        return options.getOrDefault(SIMILARITY, "cosine").toLowerCase(Locale.ROOT);
    }

    @Override
    public String signature() {
        return "index %s(%s) %s %s".formatted(part, column, className, options);
    }

    @Override
    public Set<String> comparedColumns() {
        return column.isEmpty() ? Set.of() : Set.of(column);
    }

    @Override
    public String toString() {
        return "index " + name;
    }
}
