package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.TableOptions;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates or adopts the target tables that are missing from the catalog. One instance at a time does so, under a claim
 * that lapses if it dies. The claim saves work, and ends the {@linkplain CatalogLease leases} of other instances. A table is checked as it really
 * is before it is recorded.
 */
final class TableCreator {
    private static final Logger LOG = LoggerFactory.getLogger(TableCreator.class);
    private static final Duration CLAIM = Duration.ofSeconds(20);
    private static final int TABLES_PER_CLAIM = 16;

    private final Table table;
    private final TargetSchema target;
    private final StoreClient store;
    private final Limits limits;
    private final SharedDocuments<CatalogRecord> documents;
    private final String self = UUID.randomUUID().toString();
    private @Nullable TableOptions options;

    TableCreator(Table table, TargetSchema target, Limits limits) {
        this.table = table;
        this.target = target;
        this.store = target.store();
        this.limits = limits;
        this.documents = CatalogRecord.documents(store);
    }

    /** Takes the row time, if there is one, before which the overflow table is to have every row. */
    void provide(TimeRange needed, OptionalLong start, long now, Clock clock) {
        Optional<CatalogRecord> recorded =
                CatalogRecord.read(store, target.key()).map(SharedDocuments.Versioned::value);
        CatalogRecord record = recorded.orElseGet(() -> CatalogRecord.first(table, target.names()));
        Set<String> existing = Futures.await(store.schema().tableNames());
        UnaryOperator<CatalogRecord> started =
                current -> start.isEmpty() ? current : current.startingAt(start.getAsLong());
        CatalogRecord planned = started.apply(record);
        List<TimeRange> periods = periodsToRecord(planned, needed, existing, now);
        boolean abandoned = record.claim() != null && record.claim().until() < clock.millis();
        if (recorded.isPresent() && periods.isEmpty() && planned.equals(record) && !abandoned) {
            return;
        }
        documents.ensureTable();
        Deadline leasesEnd = null;
        try {
            while (true) {
                CatalogRecord claimed = update(record, current -> claim(started.apply(current), clock.millis()));
                if (claimed.start() < planned.start()) {
                    // Another instance chose an earlier first period.
                    provide(needed, OptionalLong.empty(), now, clock);
                    return;
                }
                List<TimeRange> missing =
                        periods.stream().filter(period -> !claimed.has(period)).toList();
                if (missing.isEmpty()) {
                    return;
                } else if (isMine(claimed)) {
                    if (leasesEnd == null) {
                        leasesEnd = Deadline.in(claimed.tables().isEmpty() ? Duration.ZERO : CatalogLease.TERM);
                    }
                    List<CatalogRecord.Entry> entries =
                            create(Lists.chunks(missing, TABLES_PER_CLAIM).get(0));
                    // No instance takes a period that has begun to be without a table.
                    if (entries.stream().anyMatch(entry -> entry.from() > now)) {
                        Futures.pause(Duration.ofNanos(leasesEnd.remainingNanos()));
                    }
                    if (!isMine(update(record, current -> isMine(current) ? current.adding(entries) : current))) {
                        leasesEnd = null;
                    }
                } else {
                    leasesEnd = null;
                    Futures.pause(Duration.ofMillis(200));
                }
            }
        } finally {
            release(record);
        }
    }

    private List<TimeRange> periodsToRecord(CatalogRecord record, TimeRange needed, Set<String> existing, long now) {
        TimeRange kept = needed.intersect(TimeRange.since(record.start()));
        Stream<TimeRange> adoptable = existing.stream()
                .flatMap(name -> target.names().periodOf(name).stream())
                .filter(period -> period.to() > kept.from());
        List<TimeRange> periods = Stream.concat(
                        target.names().periods().overlapping(kept).limit(limits.maxTables() + 1L), adoptable)
                .distinct()
                .filter(period -> !record.has(period))
                .sorted(Comparator.comparingLong(TimeRange::from))
                .toList();
        if (!periods.isEmpty() && periods.size() + record.tables().size() > limits.maxTables()) {
            throw new ConfigurationException(
                    table.name(),
                    ("rows of %s need more than %d target tables. Choose a longer split or a later cutover, set "
                                    + "retention, or raise dateline.limits.max-tables.")
                            .formatted(kept, limits.maxTables()));
        }
        boolean needsOverflow = target.names().overflow().isPresent() && record.overflow() == null;
        List<TimeRange> all = needsOverflow ? Lists.concat(List.of(TimeRange.ALL), periods) : periods;
        if (table.spec().upkeep().createTables()) {
            return all;
        }
        List<TimeRange> absent = all.stream()
                .filter(period -> !existing.contains(target.names().nameOf(period)))
                .toList();
        reportAbsent(absent, existing.contains(CatalogRecord.TABLE), now);
        return all.stream().filter(period -> !absent.contains(period)).toList();
    }

    /** With creation off, a table that is needed already is an error, and one that will be is a warning. */
    private void reportAbsent(List<TimeRange> absent, boolean hasCatalog, long now) {
        if (absent.isEmpty() && hasCatalog) {
            return;
        }
        List<String> statements = target.missingTypes(store.schema().refresh());
        if (!hasCatalog) {
            statements.add(store.schema().withDialectProperties(documents.createTableCql()));
        }
        absent.forEach(period -> statements.add(createTable(period)));
        List<AccessPathDdl> tables = absent.stream()
                .map(period -> AccessPathDdl.of(
                        table.name(),
                        store.keyspace(),
                        target.names().nameOf(period),
                        Ddl.targetSchema(table, table.spec().target().buckets(), slotOf(period))))
                .toList();
        target.paths()
                .carried()
                .forEach(path -> statements.addAll(target.paths().create(path, tables)));
        ConfigurationException ddl = new ConfigurationException(table.name(), TargetSchema.needsDdl(statements));
        if (!hasCatalog || absent.get(0).from() <= now) {
            throw ddl;
        }
        LOG.warn("{}", ddl.getMessage());
    }

    private List<CatalogRecord.Entry> create(List<TimeRange> periods) {
        KeyspaceMetadata before = target.provideTypes();
        List<String> statements = new ArrayList<>();
        for (TimeRange period : periods) {
            if (metadata(before, period).isEmpty()) {
                LOG.info(
                        "Creating target table {}.{}",
                        store.keyspace(),
                        target.names().nameOf(period));
                statements.add(createTable(period));
            }
        }
        apply(statements);
        periods.forEach(period -> store.schema().awaitActive(target.names().nameOf(period)));
        KeyspaceMetadata after = store.schema().refresh();
        List<CatalogRecord.Entry> entries = periods.stream()
                .map(period -> target.adopt(
                        period,
                        metadata(after, period)
                                .orElseThrow(() -> new StoreException(
                                        "The target store does not show table %s, although it was created"
                                                .formatted(target.names().nameOf(period)),
                                        null))))
                .toList();
        // Every look-up in an index reads these tables as soon as they are recorded.
        AccessPathChanges changes = new AccessPathChanges();
        TargetPathListing listing = new TargetPathListing(
                table.name(),
                Lists.lazily(entries, CatalogRecord.Entry::name),
                after,
                new AccessPathRecord(Map.of(), false));
        changes.apply(target.paths(), changes.due(target.paths(), listing));
        return entries;
    }

    private void apply(List<String> creations) {
        try {
            store.schema().apply(table.name(), creations);
        } catch (StoreException e) {
            if (!(e.getCause() instanceof QueryValidationException refusal)
                    || refusal instanceof UnauthorizedException) {
                throw e;
            }
            throw new ConfigurationException(
                    ("Table %s: the target refused a new table: %s. If that is about a table option, set or correct it in "
                                    + "dateline.tables.%s.target.options, or with TableSpec.Builder.targetOption. The statement was: %s")
                            .formatted(table.name(), refusal.getMessage(), table.name(), creations.get(0)),
                    e);
        }
    }

    private Optional<TableMetadata> metadata(KeyspaceMetadata keyspace, TimeRange period) {
        return keyspace.getTable(CqlIdentifier.fromInternal(target.names().nameOf(period)));
    }

    private String createTable(TimeRange period) {
        return createTable(period, table.spec().target().buckets());
    }

    String createTable(TimeRange period, int buckets) {
        if (options == null) {
            options = target.options();
        }
        return createTable(period, buckets, options);
    }

    String createTable(TimeRange period, int buckets, TableOptions options) {
        return store.schema()
                .withDialectProperties(Ddl.createTable(
                        table, store.keyspace(), target.names().nameOf(period), buckets, slotOf(period), options));
    }

    private Layout.Slot slotOf(TimeRange period) {
        return target.names().isOverflow(period)
                ? Layout.Slot.NONE
                : table.spec().target().slot();
    }

    private CatalogRecord claim(CatalogRecord current, long now) {
        return current.claim() == null || current.claim().until() < now || isMine(current)
                ? current.withClaim(new CatalogRecord.Claim(self, now + CLAIM.toMillis()))
                : current;
    }

    private void release(CatalogRecord first) {
        try {
            update(first, current -> isMine(current) ? current.withClaim(null) : current);
        } catch (StoreException e) {
            LOG.warn(
                    "Table {}: the claim to create tables was not released, and lapses within {}",
                    table.name(),
                    CLAIM,
                    e);
        }
    }

    private boolean isMine(CatalogRecord record) {
        return record.claim() != null && record.claim().owner().equals(self);
    }

    private CatalogRecord update(CatalogRecord first, UnaryOperator<CatalogRecord> change) {
        return documents
                .update(
                        target.key(),
                        current -> change.apply(current.orElse(first).describing(table, target.names())))
                .value();
    }
}
