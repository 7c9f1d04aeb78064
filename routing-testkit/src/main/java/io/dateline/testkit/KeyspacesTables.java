package io.dateline.testkit;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.internal.core.cql.DefaultColumnDefinitions;
import com.datastax.oss.driver.internal.core.cql.DefaultRow;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * What Keyspaces knows about a table and Cassandra does not: its status and custom properties, as shown in
 * {@code system_schema_mcs.tables}. A table that was created around the wrapper is active and has no custom properties.
 */
final class KeyspacesTables {
    static final String TTL = "ttl";
    static final String TIMESTAMPS = "client_side_timestamps";

    private static final String SCHEMA_QUERY_MARK = "/* system_schema_mcs */ ";
    private static final TypeCodec<Map<String, Map<String, String>>> PROPERTIES =
            TypeCodecs.mapOf(TypeCodecs.TEXT, TypeCodecs.mapOf(TypeCodecs.TEXT, TypeCodecs.TEXT));

    /** Static, so that all the sessions of one cluster agree, as those of several application instances would. */
    private static final Map<Name, State> TABLES = new ConcurrentHashMap<>();

    private record Name(String cluster, String keyspace, String table) {}

    private record State(long pollsUntilActive, Map<String, Map<String, String>> properties) {
        static final State PLAIN = new State(0, Map.of());

        State polled() {
            return new State(Math.max(0, pollsUntilActive - 1), properties);
        }

        State with(Map<String, Map<String, String>> changes) {
            Map<String, Map<String, String>> merged = new HashMap<>(properties);
            merged.putAll(changes);
            return new State(pollsUntilActive, Map.copyOf(merged));
        }
    }

    private final CqlSession session;
    private volatile long activeOnPoll = 2;

    KeyspacesTables(CqlSession session) {
        this.session = session;
    }

    void activeOnPoll(long poll) {
        activeOnPoll = poll;
    }

    boolean isActive(String keyspace, String table) {
        return state(name(keyspace, table)).pollsUntilActive() == 0;
    }

    boolean isEnabled(String property, String keyspace, String table) {
        return isEnabled(property, state(name(keyspace, table)).properties());
    }

    static boolean isEnabled(String property, Map<String, Map<String, String>> properties) {
        return "enabled".equals(properties.getOrDefault(property, Map.of()).get("status"));
    }

    /** Runs CREATE, ALTER or DROP TABLE and keeps the table's state in step. */
    CompletionStage<Page.Content> change(Exchange ddl, Supplier<CompletionStage<Page.Content>> run) {
        Name name = name(ddl.keyspace(), ddl.cql().table());
        Map<String, Map<String, String>> properties = propertiesSetBy(ddl.cql());
        if (ddl.cql().is("create")) {
            return create(name, new State(activeOnPoll, properties), run);
        }
        return run.get().thenApply(content -> {
            if (ddl.cql().is("drop")) {
                TABLES.remove(name);
            } else {
                TABLES.compute(name, (key, state) -> (state == null ? State.PLAIN : state).with(properties));
            }
            return content;
        });
    }

    /** The state is recorded first, so that nobody finds the new table active in the meantime. */
    private CompletionStage<Page.Content> create(Name name, State state, Supplier<CompletionStage<Page.Content>> run) {
        return session.executeAsync(SimpleStatement.newInstance(
                        "SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?",
                        name.keyspace(),
                        name.table()))
                .thenCompose(existing -> {
                    if (existing.one() == null) {
                        TABLES.put(name, state);
                    }
                    return run.get();
                });
    }

    /** The statement's CUSTOM_PROPERTIES. A default time to live also turns TTL on. */
    static Map<String, Map<String, String>> propertiesSetBy(Cql ddl) {
        Map<String, Map<String, String>> properties = new HashMap<>();
        for (Tokens option : ddl.tokens().after("with").split("and")) {
            if (option.startsWith("custom_properties")) {
                properties.putAll(PROPERTIES.parse(option.skip(2).text().toLowerCase(Locale.ROOT)));
            } else if (option.startsWith("default_time_to_live")
                    && !option.get(2).is("0")) {
                properties.put(TTL, Map.of("status", "enabled"));
            }
        }
        return properties;
    }

    static String withoutCustomProperties(Cql ddl) {
        Tokens options = ddl.tokens().after("with");
        if (!options.contains("custom_properties")) {
            return ddl.tokens().source();
        }
        String kept = options.split("and").stream()
                .filter(option -> !option.startsWith("custom_properties"))
                .map(Tokens::text)
                .collect(joining(" AND "));
        // WITH needs an option; this one restates a default that Keyspaces does not let users change.
        return options.replaceWith(kept.isEmpty() ? "crc_check_chance = 1.0" : kept);
    }

    static boolean isSchemaQuery(Cql cql) {
        return cql.tokens().source().startsWith(SCHEMA_QUERY_MARK)
                || (cql.is("select")
                        && cql.keyspace().orElse("").equals("system_schema_mcs")
                        && cql.table().equals("tables"));
    }

    /** The same query of Cassandra's own schema, with placeholder columns and, last, each table's name. */
    static String translateSchemaQuery(Cql query) {
        if (query.tokens().source().startsWith(SCHEMA_QUERY_MARK)) {
            return query.tokens().source();
        }
        Tokens selection = query.selection().startsWith("*")
                ? Tokens.of("keyspace_name, table_name, comment, custom_properties, default_time_to_live, status")
                : query.selection();
        String columns = selection.split(",").stream()
                .map(column -> switch (column.get(0).name()) {
                    case "status" -> "(text) '' AS status";
                    case "custom_properties" -> "(frozen<map<text, frozen<map<text, text>>>>) {} AS custom_properties";
                    default -> column.text();
                })
                .collect(joining(", "));
        return SCHEMA_QUERY_MARK + "SELECT " + columns + ", keyspace_name, table_name FROM system_schema.tables "
                + query.tokens().after("from").skip(3).text();
    }

    /** Fills in the placeholders of a translated schema query. Each row is one poll of its table. */
    Page.Content poll(Page.Content content) {
        int width = content.columns().size() - 2;
        List<ColumnDefinition> definitions = new ArrayList<>();
        content.columns().forEach(definitions::add);
        ColumnDefinitions columns = DefaultColumnDefinitions.valueOf(definitions.subList(0, width));
        List<Row> rows = new ArrayList<>();
        for (Row row : content.rows()) {
            Name name = name(row.getString(width), row.getString(width + 1));
            State state = Objects.requireNonNullElse(
                    TABLES.computeIfPresent(name, (key, before) -> before.polled()), State.PLAIN);
            List<ByteBuffer> values = new ArrayList<>();
            for (int i = 0; i < width; i++) {
                values.add(
                        switch (columns.get(i).getName().asInternal()) {
                            case "status" ->
                                TypeCodecs.TEXT.encode(
                                        state.pollsUntilActive() == 0 ? "ACTIVE" : "CREATING", row.protocolVersion());
                            case "custom_properties" -> PROPERTIES.encode(state.properties(), row.protocolVersion());
                            default -> row.getBytesUnsafe(i);
                        });
            }
            rows.add(new DefaultRow(columns, values, session.getContext()));
        }
        return content.withRows(columns, rows);
    }

    private Name name(String keyspace, String table) {
        return new Name(session.getMetadata().getClusterName().orElse(""), keyspace, table);
    }

    private static State state(Name name) {
        return TABLES.getOrDefault(name, State.PLAIN);
    }
}
