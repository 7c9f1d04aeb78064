package io.dateline.internal.layout;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.Dialect;
import io.dateline.internal.model.TableConfig;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The options of new target tables: those of a model table that the target has, and over them the settings. */
public final class TableOptions {
    private final Release target;
    private final Map<TableOption, OptionValue> values = new EnumMap<>(TableOption.class);
    private final Map<TableOption, String> notes = new EnumMap<>(TableOption.class);

    /** The row of a table or a view in {@code system_schema}, and its store. */
    public record Model(Row options, Release store) {}

    /**
     * Takes no model where there is no table to take options from.
     *
     * @throws ConfigurationException if the settings have an option that the target does not
     */
    public TableOptions(TableConfig spec, @Nullable Model model, Release target) {
        this(model, target);
        new OptionSettings(spec).values().forEach((option, value) -> {
            if (!option.existsIn(target)) {
                throw new ConfigurationException(
                        spec.name(),
                        "the target is %s, which has no table option %s. Remove it from the target's options."
                                .formatted(target, option));
            }
            values.merge(option, value, TableOptions::overridden);
            notes.remove(option);
        });
    }

    /** The options of a view, to which no settings apply. */
    public TableOptions(@Nullable Model model, Release target) {
        this.target = target;
        if (model != null) {
            OptionTranslation translation = new OptionTranslation(model.options(), model.store(), target);
            values.putAll(translation.carried());
            notes.putAll(translation.notes());
        }
        if (target.dialect() == Dialect.SCYLLADB) {
            // In its default mode ScyllaDB ignores gc_grace_seconds, by which the journal's age is bounded.
            values.put(TableOption.TOMBSTONE_GC, new OptionValue.Entries(Map.of("mode", "timeout")));
        }
    }

    /** A sentence for each of the model's options that new tables do not get. */
    public List<String> notCarried() {
        return List.copyOf(notes.values());
    }

    /** The options as terms of a WITH clause. The comment begins with the label. */
    String cql(String label) {
        Map<TableOption, OptionValue> all = new EnumMap<>(TableOption.class);
        all.putAll(values);
        all.put(
                TableOption.COMMENT,
                new OptionValue.Text(
                        values.get(TableOption.COMMENT) instanceof OptionValue.Text own
                                        && !own.text().isEmpty()
                                ? label + "; " + own.text()
                                : label));
        return all.entrySet().stream()
                .map(option -> option.getKey() + " = "
                        + inDialect(option.getKey(), option.getValue()).cql())
                .collect(joining(" AND "));
    }

    /** Entries add to the model's, unless they choose another class or switch compression on or off. */
    private static OptionValue overridden(OptionValue carried, OptionValue set) {
        if (!(carried instanceof OptionValue.Entries old && set instanceof OptionValue.Entries fresh)) {
            return set;
        }
        boolean otherClass = !fresh.className().isEmpty() && !fresh.className().equals(old.className());
        boolean uncompressed = old.className().endsWith("Compressor") && isSwitchedOff(fresh);
        return otherClass || uncompressed || fresh.entries().isEmpty() ? set : old.with(fresh.entries());
    }

    private OptionValue inDialect(TableOption option, OptionValue value) {
        boolean scylla = target.dialect() == Dialect.SCYLLADB;
        if (scylla && option == TableOption.CDC) {
            return new OptionValue.Entries(Map.of("enabled", value.cql()));
        }
        if (!scylla || option != TableOption.COMPRESSION || !(value instanceof OptionValue.Entries compression)) {
            return value;
        }
        Map<String, String> entries = new TreeMap<>();
        if (!isSwitchedOff(compression)) {
            compression
                    .entries()
                    .forEach((key, entry) -> entries.put(key.equals("class") ? "sstable_compression" : key, entry));
            entries.remove("enabled");
        }
        return new OptionValue.Entries(entries);
    }

    private static boolean isSwitchedOff(OptionValue.Entries value) {
        return "false".equalsIgnoreCase(value.entries().get("enabled"));
    }
}
