package io.dateline.internal.layout;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;

/** The value of a table option. Its CQL holds users' text only as string literals. */
sealed interface OptionValue {

    String cql();

    /** A number or a boolean. */
    record Constant(Object value) implements OptionValue {
        @Override
        public String cql() {
            return value instanceof Double number ? BigDecimal.valueOf(number).toPlainString() : value.toString();
        }
    }

    record Text(String text) implements OptionValue {
        @Override
        public String cql() {
            return "'" + text.replace("'", "''") + "'";
        }
    }

    record Entries(Map<String, String> entries) implements OptionValue {
        @Override
        public String cql() {
            return new TreeMap<>(entries)
                    .entrySet().stream()
                            .map(entry -> new Text(entry.getKey()).cql() + ": " + new Text(entry.getValue()).cql())
                            .collect(joining(", ", "{", "}"));
        }

        /** The class without the package that the stores' own have; empty if none is named. */
        String className() {
            return entries.getOrDefault("class", "")
                    .replaceFirst("^org\\.apache\\.cassandra\\.(db\\.compaction|io\\.compress)\\.", "");
        }

        Entries with(Map<String, String> more) {
            Map<String, String> all = new TreeMap<>(entries);
            all.putAll(more);
            return new Entries(all);
        }
    }
}
