package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.metadata.TokenMap;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.internal.core.metadata.schema.DefaultKeyspaceMetadata;
import io.dateline.internal.layout.ScratchName;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** The driver's metadata without Dateline's own tables, which a tool that drops or counts an application's tables must not find. */
record ApplicationMetadata(Metadata whole, Map<CqlIdentifier, KeyspaceMetadata> keyspaces) implements Metadata {
    private static final Set<String> DATELINES = Set.of(
            "dateline_catalog",
            "dateline_control",
            "dateline_journal",
            "dateline_routes",
            "dateline_sync_ledger",
            "dateline_table_ids");

    static ApplicationMetadata of(Metadata whole) {
        Map<CqlIdentifier, KeyspaceMetadata> keyspaces = new LinkedHashMap<>(whole.getKeyspaces());
        keyspaces.replaceAll((name, keyspace) -> withoutDatelines(keyspace));
        return new ApplicationMetadata(whole, Collections.unmodifiableMap(keyspaces));
    }

    static boolean isDatelines(String table) {
        return DATELINES.contains(table);
    }

    @Override
    public Map<UUID, Node> getNodes() {
        return whole.getNodes();
    }

    @Override
    public Map<CqlIdentifier, KeyspaceMetadata> getKeyspaces() {
        return keyspaces;
    }

    @Override
    public Optional<TokenMap> getTokenMap() {
        return whole.getTokenMap();
    }

    @Override
    public Optional<String> getClusterName() {
        return whole.getClusterName();
    }

    private static KeyspaceMetadata withoutDatelines(KeyspaceMetadata keyspace) {
        boolean hasAny = Stream.of(keyspace.getTables(), keyspace.getUserDefinedTypes())
                .anyMatch(byName -> byName.keySet().stream().anyMatch(ApplicationMetadata::isHidden));
        return !hasAny
                ? keyspace
                : new DefaultKeyspaceMetadata(
                        keyspace.getName(),
                        keyspace.isDurableWrites(),
                        keyspace.isVirtual(),
                        keyspace.getReplication(),
                        shown(keyspace.getUserDefinedTypes()),
                        shown(keyspace.getTables()),
                        shown(keyspace.getViews()),
                        keyspace.getFunctions(),
                        keyspace.getAggregates());
    }

    private static <T> Map<CqlIdentifier, T> shown(Map<CqlIdentifier, T> byName) {
        Map<CqlIdentifier, T> shown = new LinkedHashMap<>(byName);
        shown.keySet().removeIf(ApplicationMetadata::isHidden);
        return Collections.unmodifiableMap(shown);
    }

    private static boolean isHidden(CqlIdentifier name) {
        return isDatelines(name.asInternal())
                || ScratchName.parse(name.asInternal()).isPresent();
    }
}
