package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import io.dateline.ConfigurationException;
import io.dateline.StoreException;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.layout.PhysicalPaths;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.LegacyKind;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.View;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives some of the target's tables the logical table's indexes and views, and drops those that it has lost. What the
 * target cannot have stops nothing here: it is refused when it is read, and holds moves. Any number of instances may
 * do this at once. Methods block.
 */
final class AccessPathFitter {
    private static final Logger LOG = LoggerFactory.getLogger(AccessPathFitter.class);

    private final TargetSchema target;
    private final Table table;
    private final StoreClient store;
    private final Collection<String> names;
    private final Map<AccessPath, String> unsupported = new LinkedHashMap<>();
    private final Set<AccessPath> building = new LinkedHashSet<>();
    private KeyspaceMetadata keyspace;

    /** What each table can be read through, by its name. */
    record Fit(Map<String, PhysicalPaths> tables, AccessPathStatus status) {}

    /** Takes the names of the tables, and the keyspace as it is now. */
    AccessPathFitter(TargetSchema target, Collection<String> names, KeyspaceMetadata keyspace) {
        this.target = target;
        this.table = target.table();
        this.store = target.store();
        this.names = names;
        this.keyspace = keyspace;
    }

    /**
     * The indexes and views of a table whose legacy is retired: those of any of its tables. One that the operator has
     * dropped from one of them is left out, and is not made again.
     */
    List<AccessPath> inTarget(AccessPathRecord record) {
        Set<String> dropped = new HashSet<>();
        tables().forEach(each -> missing(each, record).values().forEach(kept -> dropped.add(kept.signature())));
        return StoredPath.union(tables().flatMap(each -> stored(each).stream())
                .filter(stored -> !dropped.contains(stored.path().signature())));
    }

    /** The statements that drop what stands in the way of dropping columns from one table, which is any view at all. */
    List<String> beforeDropping(String name, Set<String> columns, AccessPathRecord record) {
        return columns.isEmpty()
                ? List.of()
                : drops(
                        keyspace.getTable(CqlIdentifier.fromInternal(name)).orElseThrow(),
                        record,
                        stored -> stored.path() instanceof View
                                || !Collections.disjoint(stored.path().comparedColumns(), columns));
    }

    /** Whether {@link #change} would send a statement. */
    boolean hasChanges(AccessPathRecord record) {
        return table.spec().upkeep().createTables()
                && (!outdated(record).isEmpty()
                        || target.paths().carried().stream()
                                .anyMatch(path -> lacking(path).findAny().isPresent()));
    }

    void change(AccessPathRecord record) {
        for (String drop : outdated(record)) {
            apply(List.of(drop))
                    .ifPresent(refusal -> LOG.warn("Table {}: the target refused {}: {}", table.name(), drop, refusal));
        }
        create();
    }

    /** Makes what is missing. The tables take each index or view side by side. */
    void create() {
        for (AccessPath path :
                table.spec().upkeep().createTables() ? target.paths().carried() : List.<AccessPath>of()) {
            apply(target.paths().create(path, lacking(path).map(this::ddl).toList()))
                    // Another instance may only have been first.
                    .filter(refusal -> lacking(path).findAny().isPresent())
                    .ifPresent(refusal -> unsupported.put(path, "it refused the statement (" + refusal + ")"));
        }
    }

    /** Finds out what can be used, and records it. Empty if another instance recorded something first. */
    Optional<Fit> fit(SharedDocuments.Versioned<AccessPathRecord> before) {
        Map<String, PhysicalPaths> usable = new TreeMap<>();
        Map<String, Map<String, AccessPathRecord.Kept>> kept =
                new TreeMap<>(before.value().tables());
        // Another instance may know of a table that this one's catalog does not have yet.
        kept.keySet()
                .retainAll(keyspace.getTables().values().stream()
                        .map(AccessPathRecord::idOf)
                        .toList());
        tables().forEach(each -> {
            Map<String, AccessPathRecord.Kept> own = stillKept(each, before.value());
            usable.put(each.getName().asInternal(), examine(each, own));
            kept.put(AccessPathRecord.idOf(each), own);
        });
        kept.values().removeIf(Map::isEmpty);
        AccessPathRecord next = new AccessPathRecord(kept);
        unsupported.keySet().removeIf(path -> table.spec().acknowledges(path.name()));
        building.removeIf(path -> table.spec().acknowledges(path.name()));
        return next.equals(before.value())
                        || AccessPathRecord.documents(store)
                                .compareAndSet(AccessPathRecord.key(target.key()), before.version(), next)
                ? Optional.of(new Fit(usable, new AccessPathStatus(unsupported, building)))
                : Optional.empty();
    }

    /** Also notes in {@code kept} each index and view that the table has. */
    private PhysicalPaths examine(TableMetadata physical, Map<String, AccessPathRecord.Kept> kept) {
        Map<String, String> usable = new TreeMap<>();
        Map<String, String> refusals = new TreeMap<>();
        Builds builds = new Builds(store);
        List<StoredPath> all = stored(physical);
        for (AccessPath path : table.accessPaths()) {
            StoredPath stored =
                    all.stream().filter(each -> each.is(path)).findFirst().orElse(null);
            if (stored == null) {
                String reason = unsupported.computeIfAbsent(path, this::whyMissing);
                refusals.put(path.signature(), "The target does not have it, since " + reason + ".");
                continue;
            }
            AccessPathRecord.Kept known = kept.get(stored.name());
            String delay = known != null && known.built() && known.id().equals(stored.id())
                    ? null
                    : delayOf(path, physical, stored);
            kept.put(
                    stored.name(),
                    new AccessPathRecord.Kept(stored.id(), stored.path().signature(), delay == null));
            if (delay == null || builds.guards(path)) {
                usable.put(path.signature(), stored.name());
            } else {
                refusals.put(path.signature(), delay);
            }
        }
        return new PhysicalPaths(usable, refusals);
    }

    /** Why an index or view is not known to be complete; null if it is. */
    private @Nullable String delayOf(AccessPath path, TableMetadata physical, StoredPath stored) {
        try {
            if (new Builds(store).isComplete(physical, stored)) {
                return null;
            }
            building.add(path);
            return "It is still being built. Try again later.";
        } catch (ConfigurationException e) {
            unsupported.put(path, String.valueOf(e.getMessage()));
            return "It may be incomplete, and " + e.getMessage() + ".";
        }
    }

    private String whyMissing(AccessPath path) {
        List<AccessPathDdl> lacking = lacking(path).map(this::ddl).toList();
        return target.paths()
                .obstacleTo(path)
                .orElseGet(() -> table.spec().acknowledges(path.name())
                        ? "it is listed under 'acknowledge'"
                        : table.spec().upkeep().createTables()
                                ? "something else has the name %s there. Drop that, if you have no use for it"
                                        .formatted(lacking.get(0).nameOf(path))
                                : TargetSchema.needsDdl(target.paths().create(path, lacking)));
    }

    /** Once legacy is retired, a drop is remembered for as long as another table has what was dropped. */
    private Map<String, AccessPathRecord.Kept> stillKept(TableMetadata physical, AccessPathRecord record) {
        Map<String, AccessPathRecord.Kept> kept = new TreeMap<>(record.of(physical));
        missing(physical, record).forEach((name, gone) -> {
            if (table.legacyKind().hasRows()
                    || tables().flatMap(each -> stored(each).stream())
                            .noneMatch(stored -> stored.path().signature().equals(gone.signature()))) {
                kept.remove(name);
            }
        });
        return kept;
    }

    /** What a table is recorded to have, and no longer has under any name. */
    private Map<String, AccessPathRecord.Kept> missing(TableMetadata physical, AccessPathRecord record) {
        Map<String, AccessPathRecord.Kept> missing = new TreeMap<>(record.of(physical));
        stored(physical)
                .forEach(stored -> missing.entrySet()
                        .removeIf(kept -> kept.getKey().equals(stored.name())
                                || kept.getValue()
                                        .signature()
                                        .equals(stored.path().signature())));
        return missing;
    }

    /** The drops of what legacy no longer has. Without a legacy in CQL, the target's are the operator's own. */
    private List<String> outdated(AccessPathRecord record) {
        return table.legacyKind() != LegacyKind.STORE
                ? List.of()
                : tables().flatMap(each ->
                                drops(
                                        each,
                                        record,
                                        stored -> table.accessPaths().stream().noneMatch(stored::is))
                                        .stream())
                        .toList();
    }

    /** Leaves alone any that the operator has added to the target for a use of their own. */
    private List<String> drops(TableMetadata physical, AccessPathRecord record, Predicate<StoredPath> which) {
        return stored(physical).stream()
                .filter(stored -> stored.label() != null || record.of(physical).containsKey(stored.name()))
                .filter(which)
                .map(stored -> ddl(physical).drop(stored.path(), stored.name()))
                .toList();
    }

    /** Gives the store's refusal, if there is one. */
    private Optional<String> apply(List<String> statements) {
        if (statements.isEmpty()) {
            return Optional.empty();
        }
        statements.forEach(statement -> LOG.info("Table {}: changing the target: {}", table.name(), statement));
        Optional<String> refusal = Optional.empty();
        try {
            store.schema().apply(table.name(), statements);
        } catch (StoreException e) {
            if (!(e.getCause() instanceof QueryValidationException refused)) {
                throw e;
            }
            refusal = Optional.of(String.valueOf(refused.getMessage()));
        }
        keyspace = store.schema().refresh();
        return refusal;
    }

    private Stream<TableMetadata> lacking(AccessPath path) {
        return tables().filter(each -> stored(each).stream().noneMatch(stored -> stored.is(path)));
    }

    private Stream<TableMetadata> tables() {
        return names.stream().flatMap(name -> keyspace.getTable(CqlIdentifier.fromInternal(name)).stream());
    }

    private List<StoredPath> stored(TableMetadata physical) {
        return StoredPath.of(table.name(), keyspace, physical);
    }

    private AccessPathDdl ddl(TableMetadata physical) {
        return AccessPathDdl.of(
                table.name(), store.keyspace(), physical.getName().asInternal(), Schemas.of(physical));
    }
}
