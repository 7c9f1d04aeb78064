package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.View;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The indexes and views that some of the target's tables have at one moment, beside what is recorded of them. */
final class TargetPathListing {
    private final List<Listed> tables;
    private final KeyspaceMetadata keyspace;
    private final AccessPathRecord record;

    /** One table. Takes what is recorded of it by name. */
    record Listed(
            TableMetadata metadata,
            AccessPathDdl ddl,
            List<StoredPath> stored,
            Map<String, AccessPathRecord.Kept> recorded) {

        Optional<StoredPath> find(AccessPath logical) {
            return stored.stream().filter(each -> each.is(logical)).findFirst();
        }

        /** What it is recorded to have, and no longer has under any name. */
        Map<String, AccessPathRecord.Kept> missing() {
            Map<String, AccessPathRecord.Kept> missing = new TreeMap<>(recorded);
            stored.forEach(each -> missing.entrySet()
                    .removeIf(kept -> kept.getKey().equals(each.name())
                            || kept.getValue().signature().equals(each.path().signature())));
            return missing;
        }

        /** The statements that drop some of them. It leaves alone any that the operator has added for a use of their own. */
        List<String> drops(Predicate<StoredPath> which) {
            return stored.stream()
                    .filter(each -> each.label() != null || recorded.containsKey(each.name()))
                    .filter(which)
                    .map(each -> each.path() instanceof View
                            ? AccessPathDdl.dropView(ddl.keyspace(), each.name())
                            : AccessPathDdl.dropIndex(ddl.keyspace(), each.name()))
                    .toList();
        }
    }

    /** Leaves out the names of tables that the keyspace lacks. */
    TargetPathListing(
            String logicalName, Collection<String> names, KeyspaceMetadata keyspace, AccessPathRecord record) {
        this.keyspace = keyspace;
        this.record = record;
        this.tables = names.stream()
                .sorted()
                .flatMap(name -> keyspace.getTable(CqlIdentifier.fromInternal(name)).stream())
                .map(table -> new Listed(
                        table,
                        AccessPathDdl.of(
                                logicalName,
                                keyspace.getName().asInternal(),
                                table.getName().asInternal(),
                                Schemas.of(table)),
                        StoredPath.of(logicalName, keyspace, table),
                        record.tables().getOrDefault(AccessPathRecord.idOf(table), Map.of())))
                .toList();
    }

    List<Listed> tables() {
        return tables;
    }

    AccessPathRecord record() {
        return record;
    }

    /** What is recorded of the keyspace's tables. Another instance may know of one that this one's catalog does not have yet. */
    Map<String, Map<String, AccessPathRecord.Kept>> recordedOfExisting() {
        Map<String, Map<String, AccessPathRecord.Kept>> kept = new TreeMap<>(record.tables());
        kept.keySet()
                .retainAll(keyspace.getTables().values().stream()
                        .map(AccessPathRecord::idOf)
                        .collect(Collectors.toSet()));
        return kept;
    }

    List<AccessPathDdl> lacking(AccessPath path) {
        return tables.stream()
                .filter(table -> table.find(path).isEmpty())
                .map(Listed::ddl)
                .toList();
    }

    boolean anyHas(String signature) {
        return tables.stream()
                .flatMap(table -> table.stored().stream())
                .anyMatch(each -> each.path().signature().equals(signature));
    }

    /**
     * The indexes and views of a table whose legacy is retired: those of any of its tables. One that the operator has
     * dropped from one of them is left out, and so is not made again.
     */
    List<AccessPath> withoutLegacy() {
        Set<String> dropped = new HashSet<>();
        tables.forEach(table -> table.missing().values().forEach(kept -> dropped.add(kept.signature())));
        return StoredPath.union(tables.stream()
                .flatMap(table -> table.stored().stream())
                .filter(each -> !dropped.contains(each.path().signature())));
    }
}
