package io.dateline.internal.layout;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.dateline.ConfigurationException;
import io.dateline.internal.model.TableConfig;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads the table options in a table's settings, however their names are cased or hyphenated. */
public final class OptionSettings {
    private static final Pattern BETWEEN_WORDS = Pattern.compile("[^\\p{L}\\p{N}]+|(?<=\\p{Ll})(?=\\p{Lu})");
    private static final Pattern OUTER_SPACE = Pattern.compile("^[\\s\\h]+|[\\s\\h]+$");
    private static final JsonMapper MAP_LITERALS = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final String table;
    private final Map<TableOption, OptionValue> values = new EnumMap<>(TableOption.class);

    /**
     * Checks the names, and the form of each value.
     *
     * @throws ConfigurationException if one is wrong
     */
    public OptionSettings(TableConfig spec) {
        this.table = spec.name();
        new TreeMap<>(spec.upkeep().options()).forEach(this::read);
    }

    Map<TableOption, OptionValue> values() {
        return values;
    }

    /** The longest run of leading words that names an option does so, and the rest name one of its entries. */
    private void read(String name, String typed) {
        List<String> words = words(name);
        for (int length = words.size(); length > 0; length--) {
            String letters = String.join("", words.subList(0, length));
            for (TableOption option : TableOption.values()) {
                boolean whole = length == words.size();
                if (option.toString().replace("_", "").equals(letters)
                        && (whole || option.kind == TableOption.Kind.MAP)) {
                    String text = OUTER_SPACE.matcher(typed).replaceAll("");
                    put(
                            option,
                            whole
                                    ? parse(option, text)
                                    : entry(String.join("_", words.subList(length, words.size())), text));
                    return;
                }
            }
        }
        throw new ConfigurationException(
                table,
                switch (String.join("", words)) {
                    case "defaulttimetolive" ->
                        "the target's default TTL follows legacy's, so that both expire a row together. Remove the target option '%s', and alter legacy's table."
                                .formatted(name);
                    default ->
                        "'%s' is not a target option. The options are %s."
                                .formatted(name, Arrays.toString(TableOption.values()));
                });
    }

    private void put(TableOption option, OptionValue value) {
        OptionValue before = values.put(option, value);
        if (before instanceof OptionValue.Entries first
                && value instanceof OptionValue.Entries second
                && Collections.disjoint(
                        first.entries().keySet(), second.entries().keySet())) {
            values.put(option, first.with(second.entries()));
        } else if (before != null && !before.equals(value)) {
            throw new ConfigurationException(
                    table, "the target option %s is set twice, in two spellings. Keep one.".formatted(option));
        }
    }

    private OptionValue parse(TableOption option, String text) {
        try {
            return switch (option.kind) {
                case WHOLE_NUMBER -> new OptionValue.Constant(Integer.valueOf(text));
                case NUMBER -> new OptionValue.Constant(new BigDecimal(text).doubleValue());
                case BOOLEAN -> parseBoolean(option, text);
                case TEXT -> new OptionValue.Text(text);
                case MAP -> parseMap(option, text);
            };
        } catch (NumberFormatException e) {
            throw malformed(option, text, option.kind == TableOption.Kind.NUMBER ? "a number" : "a whole number");
        }
    }

    private OptionValue parseBoolean(TableOption option, String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw malformed(option, text, "true or false");
        }
        return new OptionValue.Constant(Boolean.valueOf(text));
    }

    private OptionValue parseMap(TableOption option, String text) {
        if ((option == TableOption.COMPACTION || option == TableOption.COMPRESSION) && text.matches("[\\w.$]+")) {
            return entry("class", text);
        }
        String wanted = "a map, such as {'key': 'value'}";
        JsonNode map;
        try {
            map = MAP_LITERALS.readTree(text);
        } catch (JsonProcessingException e) {
            throw malformed(option, text, wanted);
        }
        if (!map.isObject()) {
            throw malformed(option, text, wanted);
        }
        OptionValue.Entries all = new OptionValue.Entries(Map.of());
        // Jackson 2.13, which Spring Boot 2.7 has, lacks properties().
        for (String field : (Iterable<String>) map::fieldNames) {
            all = all.with(entry(String.join("_", words(field)), map.get(field).asText())
                    .entries());
        }
        return all;
    }

    /** The stores take classes and units in one letter case only. */
    private static OptionValue.Entries entry(String key, String text) {
        return new OptionValue.Entries(
                switch (key) {
                    case "class", "sstable_compression" -> Map.of("class", OptionTranslation.spelling(text));
                    case "compaction_window_unit", "timestamp_resolution" -> Map.of(key, text.toUpperCase(Locale.ROOT));
                    default -> Map.of(key, text);
                });
    }

    private static List<String> words(String name) {
        return BETWEEN_WORDS
                .splitAsStream(name)
                .filter(word -> !word.isEmpty())
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
    }

    private ConfigurationException malformed(TableOption option, String text, String wanted) {
        return new ConfigurationException(
                table, "the target option %s is '%s', but must be %s.".formatted(option, text, wanted));
    }
}
