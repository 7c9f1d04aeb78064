package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.ConfigurationException;
import io.dateline.internal.layout.TableNames;
import io.dateline.spring.autoconfigure.DatelineProperties.KeyspaceSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.TableSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which tables are routed, by the annotations, the settings and the tables that exist now. Making one blocks. */
final class TableSelection {
    private final Settings settings;
    private final Sessions sessions;
    private final Set<TableName> declared;
    private final Map<TableName, TableEntry> entries = new HashMap<>();
    private final Set<TableName> routed = new TreeSet<>();
    private final Map<Optional<String>, List<TableName>> listings = new HashMap<>();
    private final List<String> problems = new ArrayList<>();

    /** Takes the tables of the annotated repositories and of the rollups. */
    TableSelection(Settings settings, Sessions sessions, Set<TableName> declared) {
        this.settings = settings;
        this.sessions = sessions;
        this.declared = declared;
        settings.tables().forEach(this::resolve);
        routed.addAll(declared);
        routed.addAll(entries.keySet());
        addWholeKeyspaces();
        settings.keyspaces().forEach(this::checkKeyspace);
    }

    Set<TableName> routed() {
        return routed;
    }

    TableSettings settingsOf(TableName table) {
        TableEntry entry = entries.get(table);
        return entry == null ? Settings.NO_SETTINGS : entry.settings();
    }

    /** Refuses the names that match no table, or several. Start-up may yet create one, so it is a step of its own. */
    void check() {
        if (!problems.isEmpty()) {
            throw new ConfigurationException(String.join(" ", problems));
        }
    }

    private void resolve(TableEntry entry) {
        boolean retired = entry.settings().legacyRetired();
        String keyspace = sessions.unlessOwn(entry.keyspace(), retired);
        List<TableName> named =
                declared.stream().filter(table -> entry.names(table.name())).toList();
        List<TableName> found = named.stream()
                .filter(table -> Objects.equals(table.keyspace(), keyspace))
                .toList();
        if (found.isEmpty()) {
            found = Stream.concat(
                            entry.keyspace() == null ? named.stream() : Stream.empty(),
                            retired
                                    ? Stream.empty()
                                    : listing(keyspace).stream().filter(table -> entry.names(table.name())))
                    .toList();
        }
        if (found.size() > 1) {
            problems.add(
                    "dateline.tables.%s could mean any of %s. Set its keyspace and its name, which are taken exactly."
                            .formatted(entry.key(), new TreeSet<>(found)));
        } else if (found.isEmpty() && entry.isInLegacy()) {
            Set<TableName> known = new TreeSet<>(declared);
            known.addAll(listing(keyspace));
            problems.add(
                    "dateline.tables.%s is not the table of any @DateRouted repository, nor one in %s. The tables are %s. Correct the name, or set its keyspace."
                            .formatted(entry.key(), describe(keyspace), known));
        } else {
            TableName table = found.isEmpty() ? new TableName(keyspace, entry.asTyped()) : found.get(0);
            TableEntry other = entries.put(table, entry);
            if (other != null) {
                problems.add("dateline.tables.%s and dateline.tables.%s are both the table %s. Keep one."
                        .formatted(other.key(), entry.key(), table));
            }
        }
    }

    private void addWholeKeyspaces() {
        Set<TableName> all = new TreeSet<>();
        if (settings.properties().allTables()) {
            if (sessions.legacy().getKeyspace().isEmpty()) {
                problems.add(
                        "dateline.all-tables is set, but the session has no keyspace. Set dateline.keyspaces.<name>.all-tables.");
            }
            all.addAll(listing(null));
        }
        settings.keyspaces().forEach((keyspace, own) -> {
            if (own.allTables()) {
                all.addAll(listing(sessions.unlessOwn(keyspace, false)));
            }
        });
        Set<TableName> rest = new TreeSet<>(all);
        for (String exception : settings.exceptTables()) {
            List<TableName> meant =
                    all.stream().filter(table -> isExcepted(table, exception)).toList();
            meant.forEach(rest::remove);
            if (exception.endsWith("*")) {
                continue;
            }
            if (meant.isEmpty()) {
                problems.add("dateline.except-tables lists '%s', which is none of %s. Correct or remove it."
                        .formatted(exception, all));
            } else if (meant.stream().anyMatch(routed::contains)) {
                problems.add(
                        "dateline.except-tables lists '%s', but an annotation or a setting of its own routes it. Remove one of the two."
                                .formatted(exception));
            }
        }
        for (TableName table : routed) {
            Predicate<String> isPart = Settings.partsOf(table, settingsOf(table));
            rest.removeIf(other -> Objects.equals(other.keyspace(), table.keyspace()) && isPart.test(other.name()));
        }
        routed.addAll(rest);
    }

    /** A name without a keyspace is in the session's. */
    private boolean isExcepted(TableName table, String exception) {
        String keyspace = table.keyspaceIn(sessions.legacy())
                .map(CqlIdentifier::asInternal)
                .orElse("");
        List<String> typed = List.of(exception.replace("\"", ""));
        return exception.contains(".")
                ? TableNames.isAmong(keyspace + "." + table.name(), typed)
                : table.keyspace() == null && TableNames.isAmong(table.name(), typed);
    }

    private void checkKeyspace(String keyspace, KeyspaceSettings own) {
        if (routed.stream().anyMatch(table -> keyspace.equals(table.keyspace()))) {
            return;
        }
        if (sessions.unlessOwn(keyspace, false) != null) {
            problems.add(
                    "dateline.keyspaces.%s is not the keyspace of any routed table. Correct the name, or route its tables."
                            .formatted(keyspace));
        } else if (own.target() != null) {
            problems.add(
                    "dateline.keyspaces.%s is the session's own keyspace, so its target is dateline.target.keyspace-name. Set that instead."
                            .formatted(keyspace));
        }
    }

    private List<TableName> listing(@Nullable String keyspace) {
        return listings.computeIfAbsent(
                Optional.ofNullable(keyspace),
                stated -> stated.map(CqlIdentifier::fromInternal).or(sessions.legacy()::getKeyspace).stream()
                        .flatMap(in -> KeyspaceTables.list(sessions.legacy(), in).stream())
                        .map(name -> new TableName(keyspace, name))
                        .toList());
    }

    private String describe(@Nullable String keyspace) {
        return Optional.ofNullable(keyspace)
                .or(() -> sessions.legacy().getKeyspace().map(CqlIdentifier::asInternal))
                .map(name -> "keyspace " + name)
                .orElse("the session's keyspace, since it has none");
    }
}
