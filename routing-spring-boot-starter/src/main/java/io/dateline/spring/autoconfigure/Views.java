package io.dateline.spring.autoconfigure;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The materialized views of the application's own store. Each keyspace is listed once, when it is first asked about, which blocks. */
final class Views {
    private final Sessions sessions;
    private final Map<Optional<String>, Map<String, String>> byKeyspace = new HashMap<>();

    Views(Sessions sessions) {
        this.sessions = sessions;
    }

    /** Empty if there is no view of that name. */
    Optional<TableName> tableOf(TableName view) {
        return Optional.ofNullable(beside(view).get(view.name())).map(table -> new TableName(view.keyspace(), table));
    }

    List<TableName> of(TableName table) {
        return beside(table).entrySet().stream()
                .filter(view -> view.getValue().equals(table.name()))
                .map(view -> new TableName(table.keyspace(), view.getKey()))
                .sorted()
                .toList();
    }

    private Map<String, String> beside(TableName table) {
        return byKeyspace.computeIfAbsent(
                Optional.ofNullable(table.keyspace()),
                stated -> table.keyspaceIn(sessions.legacy())
                        .map(keyspace -> KeyspaceTables.views(sessions.legacy(), keyspace))
                        .orElse(Map.of()));
    }
}
