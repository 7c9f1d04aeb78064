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
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * What Keyspaces knows about a table or a type and Cassandra does not: its status and custom properties, as shown in
 * {@code system_schema_mcs}. One that was created around the wrapper is active and has no custom properties.
 */
final class KeyspacesTables {
    static final String TTL = "ttl";
    static final String TIMESTAMPS = "client_side_timestamps";

    private static final String SCHEMA_QUERY_MARK = "/* system_schema_mcs */ ";
    private static final TypeCodec<Map<String, Map<String, String>>> PROPERTIES =
            TypeCodecs.mapOf(TypeCodecs.TEXT, TypeCodecs.mapOf(TypeCodecs.TEXT, TypeCodecs.TEXT));

    /** Static, so that all the sessions of one cluster agree, as those of several application instances would. */
    private static final Map<Name, State> TABLES = new ConcurrentHashMap<>();

    /** The Region of the first conditional write to each partition. */
    private static final Map<List<Object>, String> REGIONS = new ConcurrentHashMap<>();

    /** Its kind is "table" or "type". */
    private record Name(String cluster, String keyspace, String kind, String name) {}

    /** A table that has columns {@code adding} is UPDATING, and serves its other columns. */
    private record State(long pollsUntilActive, Set<String> adding, Map<String, Map<String, String>> properties) {
        static final State PLAIN = new State(0, Set.of(), Map.of());

        State polled() {
            return new State(Math.max(0, pollsUntilActive - 1), pollsUntilActive > 1 ? adding : Set.of(), properties);
        }

        State with(Map<String, Map<String, String>> changes) {
            Map<String, Map<String, String>> merged = new HashMap<>(properties);
            merged.putAll(changes);
            return new State(pollsUntilActive, adding, Map.copyOf(merged));
        }

        String status() {
            return pollsUntilActive == 0 ? "ACTIVE" : adding.isEmpty() ? "CREATING" : "UPDATING";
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
        return !state(name(keyspace, "table", table)).status().equals("CREATING");
    }

    boolean isChanging(String keyspace, String table) {
        return state(name(keyspace, "table", table)).pollsUntilActive() > 0;
    }

    boolean isBeingAdded(String keyspace, String table, String column) {
        return state(name(keyspace, "table", table)).adding().contains(column);
    }

    boolean isTypeActive(String keyspace, String type) {
        return state(name(keyspace, "type", type)).pollsUntilActive() == 0;
    }

    /** Whether a conditional write comes from the same Region as the earlier ones to its partition. */
    boolean decidesIn(Operation write, String region) {
        List<Object> partition =
                List.of(write.table().getId(), write.key(write.table().getPartitionKey()));
        return REGIONS.computeIfAbsent(partition, absent -> region).equals(region);
    }

    boolean isEnabled(String property, String keyspace, String table) {
        return isEnabled(property, state(name(keyspace, "table", table)).properties());
    }

    static boolean isEnabled(String property, Map<String, Map<String, String>> properties) {
        return "enabled".equals(properties.getOrDefault(property, Map.of()).get("status"));
    }

    /** Runs a CREATE, ALTER or DROP and keeps the state of its table or type in step. */
    CompletionStage<Page.Content> change(Exchange ddl, Supplier<CompletionStage<Page.Content>> run) {
        Name name =
                name(ddl.keyspace(), ddl.cql().tokens().get(1).name(), ddl.cql().table());
        Map<String, Map<String, String>> properties = propertiesSetBy(ddl.cql());
        if (ddl.cql().is("create")) {
            return create(name, new State(activeOnPoll, Set.of(), properties), run);
        }
        return run.get().thenApply(content -> {
            if (ddl.cql().is("drop")) {
                TABLES.remove(name);
            } else {
                Set<String> added = ddl.cql().declarations().stream()
                        .map(column -> column.get(0).name())
                        .collect(Collectors.toSet());
                TABLES.compute(name, (key, before) -> {
                    State state =
                            Objects.requireNonNullElse(before, State.PLAIN).with(properties);
                    return added.isEmpty() ? state : new State(activeOnPoll, added, state.properties());
                });
            }
            return content;
        });
    }

    /** The state is recorded first, so that nobody finds the new table active in the meantime. */
    private CompletionStage<Page.Content> create(Name name, State state, Supplier<CompletionStage<Page.Content>> run) {
        return session.executeAsync(SimpleStatement.newInstance(
                        "SELECT keyspace_name FROM system_schema.%ss WHERE keyspace_name = ? AND %1$s_name = ?"
                                .formatted(name.kind()),
                        name.keyspace(),
                        name.name()))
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
                        && List.of("tables", "types").contains(cql.table()));
    }

    /** The same query of Cassandra's own schema, with placeholder columns and, last, each table's or type's name. */
    static String translateSchemaQuery(Cql query) {
        if (query.tokens().source().startsWith(SCHEMA_QUERY_MARK)) {
            return query.tokens().source();
        }
        String kind = query.table().equals("types") ? "type" : "table";
        Tokens selection = query.selection().startsWith("*")
                ? Tokens.of(
                        kind.equals("type")
                                ? "keyspace_name, type_name, field_names, field_types, status"
                                : "keyspace_name, table_name, comment, custom_properties, default_time_to_live, status")
                : query.selection();
        String columns = selection.split(",").stream()
                .map(column -> switch (column.get(0).name()) {
                    case "status" -> "(text) '' AS status";
                    case "custom_properties" -> "(frozen<map<text, frozen<map<text, text>>>>) {} AS custom_properties";
                    default -> column.text();
                })
                .collect(joining(", "));
        return SCHEMA_QUERY_MARK + "SELECT " + columns
                + ", keyspace_name, %s_name FROM system_schema.%1$ss ".formatted(kind)
                + query.tokens().after("from").skip(3).text();
    }

    /** Fills in the placeholders of a translated schema query. Each row is one poll of its table. */
    Page.Content poll(Page.Content content) {
        int width = content.columns().size() - 2;
        String kind = content.columns().get(width + 1).getName().asInternal().replace("_name", "");
        List<ColumnDefinition> definitions = new ArrayList<>();
        content.columns().forEach(definitions::add);
        ColumnDefinitions columns = DefaultColumnDefinitions.valueOf(definitions.subList(0, width));
        List<Row> rows = new ArrayList<>();
        for (Row row : content.rows()) {
            Name name = name(row.getString(width), kind, row.getString(width + 1));
            State state = Objects.requireNonNullElse(
                    TABLES.computeIfPresent(name, (key, before) -> before.polled()), State.PLAIN);
            List<ByteBuffer> values = new ArrayList<>();
            for (int i = 0; i < width; i++) {
                values.add(
                        switch (columns.get(i).getName().asInternal()) {
                            case "status" -> TypeCodecs.TEXT.encode(state.status(), row.protocolVersion());
                            case "custom_properties" -> PROPERTIES.encode(state.properties(), row.protocolVersion());
                            default -> row.getBytesUnsafe(i);
                        });
            }
            rows.add(new DefaultRow(columns, values, session.getContext()));
        }
        return content.withRows(columns, rows);
    }

    private Name name(String keyspace, String kind, String name) {
        return new Name(session.getMetadata().getClusterName().orElse(""), keyspace, kind, name);
    }

    private static State state(Name name) {
        return TABLES.getOrDefault(name, State.PLAIN);
    }
}
