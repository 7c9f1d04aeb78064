package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.Misfits;
import io.dateline.internal.layout.OverflowRange;
import io.dateline.internal.layout.PhysicalPaths;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the target's recorded tables into line with the logical table, and says what of them cannot be used until the
 * operator has acted. Any number of instances may do so at once: each change is planned from the schema as it is, and
 * making one twice loses nothing. Methods block, and are called by one thread at a time.
 */
final class TargetFitter {
    private static final Logger LOG = LoggerFactory.getLogger(TargetFitter.class);
    private static final int MOST_ROUNDS = 10;

    private final LiveTable live;
    private final @Nullable SourceCatalog legacy;
    private final Limits limits;
    private final Set<String> advised = new HashSet<>();
    private final AccessPathChanges pathChanges = new AccessPathChanges();
    private @Nullable SchemaListing lastListing;
    private @Nullable KeyspaceMetadata lastMetadata;

    /** One table's real columns, and what of it is refused. */
    record Held(CatalogRecord.Entry entry, Schema actual, Misfits misfits) {}

    /**
     * The target, once all that could be changed has been.
     *
     * @param problem what the operator must do before a job can run
     * @param waiting whether a drop, a lost table, an index or a view awaits the operator, the routes or the store
     * @param fingerprint the target's share of {@link Catalogs#schemaFingerprint}
     */
    record Fit(
            Table table,
            List<Held> tables,
            @Nullable String problem,
            boolean waiting,
            AccessPathStatus paths,
            SchemaListing listing,
            String fingerprint) {}

    TargetFitter(LiveTable live, @Nullable SourceCatalog legacy, Limits limits) {
        this.live = live;
        this.legacy = legacy;
        this.limits = limits;
    }

    /** Takes the row time from which dropped tables are wanted even for rows in LEGACY. */
    Fit fit(TargetSchema connected, CatalogRecord record, TargetGuard guard, long wantedFrom) {
        List<List<String>> tried = List.of();
        StoreException refusal = null;
        for (int round = 0; round < MOST_ROUNDS; round++) {
            Plan plan = new Plan(connected, record, guard, wantedFrom);
            if (!plan.isRecorded()) {
                continue;
            }
            boolean alters = !plan.stages.isEmpty()
                    && plan.table.spec().upkeep().createTables()
                    && (refusal == null || !plan.stages.equals(tried));
            // Indexes and views come last, since they need the columns.
            List<AccessPathChanges.Stage> ofPaths =
                    plan.stages.isEmpty() ? pathChanges.due(plan.target.paths(), plan.paths) : List.of();
            if (!alters && ofPaths.isEmpty()) {
                pathChanges.settle(plan.target.paths(), plan.paths);
                return plan.fit(refusal);
            }
            if (legacy != null) {
                // What looks like a change to make may be one that another instance has made, knowing better.
                legacy.refresh();
                if (!legacy.table().equals(plan.table)) {
                    continue;
                }
            }
            pathChanges.apply(plan.target.paths(), ofPaths);
            tried = plan.stages;
            refusal = apply(connected.store(), plan.stages);
            plan.awaitActive();
        }
        throw new StoreException(
                "Table %s: the target's schema keeps changing, and is tried again"
                        .formatted(live.get().name()),
                refusal,
                Role.TARGET.asStores());
    }

    /** Gives the store's refusal of a statement, which another instance may only have run first. */
    private @Nullable StoreException apply(StoreClient store, List<List<String>> stages) {
        String name = live.get().name();
        try {
            for (List<String> stage : stages) {
                stage.forEach(statement -> LOG.info("Table {}: changing the target: {}", name, statement));
                store.schema().apply(name, stage);
            }
            return null;
        } catch (StoreException e) {
            if (e.getCause() instanceof QueryValidationException) {
                return e;
            }
            throw e;
        }
    }

    /** The driver's metadata, which is refreshed only if the listing shows that it is out of date. */
    private KeyspaceMetadata metadata(StoreClient store, SchemaListing listing) {
        KeyspaceMetadata known = lastMetadata;
        if (known == null || !listing.equals(lastListing) || !listing.describes(known)) {
            known = store.schema().refresh();
            lastMetadata = known;
            lastListing = listing;
        }
        return known;
    }

    /** One look at both stores, and the statements that follow from it. */
    private final class Plan {
        final Table table;
        /** The statements of a stage are independent, and need those of the stages before. */
        final List<List<String>> stages = new ArrayList<>();

        final TargetSchema target;
        final TargetPathListing paths;

        private final SharedDocuments.Versioned<AccessPathRecord> pathRecord;
        private final AccessPathSurvey survey;
        private final StoreClient store;
        private final TargetGuard guard;
        private final SourceCatalog.@Nullable Listing source;
        private final SchemaListing listing;
        private final KeyspaceMetadata keyspace;
        private final SharedDocuments.Versioned<SchemaRecord> stored;
        private final TypeChanges types;
        private final List<CatalogRecord.Entry> entries;
        private final List<OverflowRange> overflowRanges;
        private final Map<String, SchemaRecord.Followed> followed = new TreeMap<>();
        private final Map<String, TableChanges> changes = new TreeMap<>();
        private final Map<String, String> lost = new TreeMap<>();
        private final List<String> creations = new ArrayList<>();
        private int replaced;

        Plan(TargetSchema connected, CatalogRecord record, TargetGuard guard, long wantedFrom) {
            this.store = connected.store();
            this.guard = guard;
            this.source = legacy == null ? null : legacy.listing();
            this.overflowRanges = record.overflowRanges();
            this.entries = record.allTables().stream()
                    .filter(entry -> entry.to() > record.floor())
                    .toList();
            Set<String> names = entries.stream().map(CatalogRecord.Entry::name).collect(Collectors.toSet());
            this.stored = SchemaRecord.read(store, connected.key(), record.id());
            this.pathRecord = AccessPathRecord.read(store, connected.key());
            this.listing = SchemaListing.read(store, names::contains);
            this.keyspace = metadata(store, listing);
            this.paths = new TargetPathListing(connected.table().name(), names, keyspace, pathRecord.value());
            this.table = source != null ? source.table() : withoutLegacy(record);
            this.target = connected.of(table);
            this.survey = new AccessPathSurvey(target.paths(), paths, pathChanges);
            this.replaced = stored.value().replaced();
            this.types = new TypeChanges(
                    source == null ? new Schema(List.of(), 0) : table.schema(),
                    keyspace,
                    stored.value().fields());
            entries.forEach(entry -> plan(entry, entry.to() > wantedFrom));
            arrange();
        }

        /** Stores what was learnt, before any change is made. False if another instance stored something first. */
        boolean isRecorded() {
            SchemaRecord before = stored.value();
            // Another instance may know of a table that this one's catalog does not have yet.
            before.tables().forEach((name, known) -> {
                if (keyspace.getTable(CqlIdentifier.fromInternal(name)).isPresent() || lost.containsKey(name)) {
                    followed.putIfAbsent(name, known);
                }
            });
            SchemaRecord next = new SchemaRecord(before.catalog(), followed, types.positions(), replaced);
            return (next.equals(before)
                            || SchemaRecord.documents(store)
                                    .compareAndSet(SchemaRecord.key(target.key()), stored.version(), next))
                    && (survey.record().equals(pathRecord.value())
                            || AccessPathRecord.documents(store)
                                    .compareAndSet(
                                            AccessPathRecord.key(target.key()), pathRecord.version(), survey.record()));
        }

        /** Amazon Keyspaces makes a table some time after it has accepted it. */
        void awaitActive() {
            if (store.capabilities().isKeyspaces()) {
                Futures.await(store.schema().tableNames()).stream()
                        .filter(lost::containsKey)
                        .forEach(store.schema()::awaitActive);
            }
        }

        Fit fit(@Nullable StoreException refusal) {
            List<String> statements = stages.stream().flatMap(List::stream).toList();
            String needs = types.doubt()
                    .or(() -> new KeyspacesTypes(store).obstacle(table.schema(), typeChanges()))
                    .orElse(
                            statements.isEmpty()
                                    ? null
                                    : refusal == null
                                            ? TargetSchema.needsDdl(statements)
                                            : "the target refused a change (%s). It needs these statements:\n%s;\nIf it cannot take them, rebuild the table. %s"
                                                    .formatted(
                                                            refusal.getCause(),
                                                            String.join(";\n", statements),
                                                            TableChanges.REBUILD));
            String problem = needs == null ? null : "Table " + table.name() + ": " + needs;
            List<Held> held =
                    entries.stream().map(entry -> held(entry, problem)).toList();
            List<String> advice = changes.values().stream()
                    .flatMap(each -> each.advice().stream())
                    .toList();
            advice.stream().filter(advised::add).forEach(LOG::warn);
            boolean waiting = !lost.isEmpty()
                    || !survey.status().equals(AccessPathStatus.READY)
                    || followed.values().stream().anyMatch(each -> !each.owed().isEmpty());
            return new Fit(
                    table,
                    held,
                    problem,
                    waiting,
                    survey.status(),
                    listing,
                    List.of(listing.types(), listing.drops(), lost.keySet(), replaced)
                            .toString());
        }

        /** A supplied legacy is code, so its columns stay as they were declared. */
        private Table withoutLegacy(CatalogRecord record) {
            TableConfig spec = live.get().spec();
            return spec.legacyRetired()
                    ? Schemas.inTarget(spec, record, stored.value(), listing, keyspace)
                            .map(schema -> live.follow(schema, listing.drops(), paths.withoutLegacy()))
                            .orElseGet(live::get)
                    : live.get();
        }

        private void plan(CatalogRecord.Entry entry, boolean wanted) {
            String name = entry.name();
            SchemaRecord.Followed before = stored.value().tables().get(name);
            SchemaListing.Listed listed = listing.tables().get(name);
            Optional<TableMetadata> metadata = keyspace.getTable(CqlIdentifier.fromInternal(name));
            if (listed == null && metadata.isEmpty()) {
                planDropped(entry, wanted);
                return;
            } else if (listed == null || metadata.isEmpty()) {
                throw new StoreException(
                        "The target's nodes do not yet agree on table %s.%s".formatted(store.keyspace(), name),
                        null,
                        Role.TARGET.asStores());
            }
            if (before != null && !before.id().equals(listed.id())) {
                if (!TableNames.isAmong("target." + name, table.spec().acknowledged())
                        && !mayStartAfresh(entry, wanted)) {
                    lose(
                            entry,
                            "was dropped and made again, so it may lack rows",
                            "If you have restored it, or accept what it lacks, list target." + name
                                    + " under 'acknowledge'.");
                    return;
                }
                replaced++;
                before = null;
            }
            TableChanges needed = new TableChanges(table, store, name, Schemas.of(metadata.get()), listed);
            if (source != null) {
                needed.renameKeys();
            }
            needed.dropColumns(before, sourcesOf(entry), () -> guard.legacyHasEveryWrite(entry.period()));
            needed.addColumns();
            if (source != null) {
                needed.setDefaultTtl();
            }
            changes.put(name, needed);
            followed.put(name, needed.followed());
        }

        /** The legacy tables that a table's rows come from. An overflow table without rows follows the newest. */
        private List<SchemaListing.Listed> sourcesOf(CatalogRecord.Entry entry) {
            if (source == null) {
                return List.of();
            } else if (!target.names().isOverflow(entry.period())) {
                return source.sourcesOf(entry.period());
            }
            Set<SchemaListing.Listed> sources = new LinkedHashSet<>();
            for (OverflowRange range : overflowRanges) {
                sources.addAll(source.sourcesOf(range.times()));
            }
            return sources.isEmpty() ? source.sourcesOf(new TimeRange(0, 0)) : List.copyOf(sources);
        }

        private void planDropped(CatalogRecord.Entry entry, boolean wanted) {
            TableCreator creator = new TableCreator(table, target, limits);
            lose(
                    entry,
                    "has been dropped",
                    ("Restore it, and list target.%s under 'acknowledge'. With no backup, make it again empty, and "
                                    + "list it likewise: %s;")
                            .formatted(
                                    entry.name(),
                                    creator.createTable(entry.period(), entry.buckets(), target.ownOptions())));
            if (stored.value().tables().isEmpty()) {
                // It went before any was recorded. No table has this id, so its successor is known for a replacement.
                followed.put(entry.name(), new SchemaRecord.Followed("", Map.of(), Map.of()));
            }
            boolean retained = CatalogRecord.read(store, target.key())
                    .filter(now -> entry.to() > now.value().floor())
                    .isPresent();
            if (retained && mayStartAfresh(entry, wanted)) {
                creations.add(creator.createTable(entry.period(), entry.buckets()));
            }
        }

        private boolean mayStartAfresh(CatalogRecord.Entry entry, boolean wanted) {
            if (target.names().isOverflow(entry.period()) && overflowRanges.isEmpty()) {
                // No row is written there without a range, so none was lost.
                return true;
            }
            return table.legacyKind().hasRows()
                    && guard.startAfresh(entry.period(), wanted, "target table " + entry.name() + " was dropped");
        }

        private void lose(CatalogRecord.Entry entry, String what, String otherwise) {
            String rollBack = !table.legacyKind().hasRows()
                    ? "Legacy is retired, so it cannot be filled again."
                    : "Roll its rows back to SHADOW_READ or further, and migrate again, which makes and fills it anew. "
                            + (target.names().isOverflow(entry.period()) ? TableChanges.OVERFLOW_ROWS + " " : "")
                            + "If they have been in TARGET, do not force that rollback, which would give up the writes made there. "
                            + "They need the table back first, and then a reverse sync.";
            lost.put(
                    entry.name(),
                    "Table %s: target table %s.%s %s. %s %s"
                            .formatted(table.name(), store.keyspace(), entry.name(), what, rollBack, otherwise));
        }

        /** Which fields are missing can be told only once they have their new names. */
        private List<String> typeChanges() {
            return types.renames().isEmpty() ? target.missingTypes(keyspace) : types.renames();
        }

        /** Types come first, one by one. The tables then take their statements side by side. */
        private void arrange() {
            if (types.doubt().isPresent()) {
                return;
            }
            typeChanges().stream()
                    .filter(new KeyspacesTypes(store)::canRun)
                    .forEach(statement -> stages.add(List.of(statement)));
            if (!types.renames().isEmpty() && !stages.isEmpty()) {
                return;
            }
            for (TargetPathListing.Listed each : paths.tables()) {
                TableChanges needed = changes.get(each.ddl().physical());
                if (needed != null && source != null && !needed.statements().isEmpty()) {
                    each.drops(stored -> needed.isBlockedBy(stored.path(), stored.isAmong(table.accessPaths())))
                            .forEach(statement -> stages.add(List.of(statement)));
                }
            }
            for (int i = 0; ; i++) {
                int position = i;
                List<String> stage = changes.values().stream()
                        .flatMap(each ->
                                each.statements().stream().skip(position).limit(1))
                        .toList();
                if (stage.isEmpty()) {
                    break;
                }
                stages.add(stage);
            }
            if (!creations.isEmpty()) {
                stages.add(creations);
            }
        }

        private Held held(CatalogRecord.Entry entry, @Nullable String problem) {
            PhysicalPaths usable = survey.usableIn(entry.name());
            String gone = lost.get(entry.name());
            String remedy = problem != null ? problem : "Change that table, or rebuild it. " + TableChanges.REBUILD;
            if (gone != null) {
                return new Held(
                        entry, Ddl.targetSchema(table, entry.buckets()), new Misfits(gone, Map.of(), usable, remedy));
            }
            Map<String, String> refused =
                    new TreeMap<>(requireNonNull(changes.get(entry.name())).refused());
            table.schema().columns().stream()
                    .filter(column -> types.affects(column.type()))
                    .forEach(column -> refused.put(column.name(), remedy));
            Schema actual = Schemas.of(
                    keyspace.getTable(CqlIdentifier.fromInternal(entry.name())).orElseThrow());
            return new Held(entry, actual, new Misfits(null, refused, usable, remedy));
        }
    }
}
