package io.dateline.spring.autoconfigure;

import io.dateline.Split;
import io.dateline.spring.autoconfigure.DatelineProperties.TableSettings;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is under one key of {@code dateline.tables}.
 *
 * @param keyspace exact; null if none is stated
 * @param name the key, after any keyspace, or the exact name if one is stated
 */
record TableEntry(String key, @Nullable String keyspace, String name, TableSettings settings) {
    static TableEntry of(String key, TableSettings settings) {
        String property = "dateline.tables." + key;
        int dot = key.indexOf('.');
        Optional<String> keyspace = Settings.text(settings.keyspace())
                .or(() -> dot < 0 ? Optional.empty() : Optional.of(key.substring(0, dot)));
        return new TableEntry(
                key,
                keyspace.map(typed -> TableName.exact(property + ".keyspace", typed))
                        .orElse(null),
                Settings.text(settings.name())
                        .map(typed -> TableName.exact(property + ".name", typed))
                        .orElse(key.substring(dot + 1)),
                settings);
    }

    /** A key is compared as Boot compares property names, so that an environment variable can name any table. */
    boolean names(String table) {
        return isExact() ? name.equals(table) : Settings.letters(name).equals(Settings.letters(table));
    }

    /** The table's name where no list of tables can confirm it. */
    String asTyped() {
        return isExact() ? name : TableName.exact("dateline.tables", name.replace('-', '_'));
    }

    /** Whether legacy should have a table of this very name. */
    boolean isInLegacy() {
        return !settings.legacyRetired()
                && Objects.requireNonNullElse(settings.legacy().split(), Split.NONE) == Split.NONE
                && Settings.text(settings.legacy().pattern()).isEmpty();
    }

    private boolean isExact() {
        return Settings.text(settings.name()).isPresent();
    }
}
