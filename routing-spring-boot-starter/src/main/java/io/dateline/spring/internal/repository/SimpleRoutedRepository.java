package io.dateline.spring.internal.repository;

import static io.dateline.spring.internal.repository.Failures.translating;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Condition.Operator;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.spring.RoutedRepository;
import io.dateline.spring.internal.mapping.Projection;
import io.dateline.spring.internal.repository.PropertyQueries.Prepared;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.SliceImpl;
import org.springframework.util.Assert;
import org.springframework.util.ObjectUtils;

/**
 * The inherited methods of a repository that Dateline serves.
 */
public final class SimpleRoutedRepository<T, ID> implements RoutedRepository<T, ID> {

    /** Entities as their callbacks left them, and the writes that store them. */
    private record Saving<S>(List<S> entities, List<Mutation> inserts, Lifecycle.Saves lifecycle) {}

    private final EntityTable table;
    private final DomainEvents domainEvents;
    private final RoutedTable rows;
    private final PropertyQueries queries;
    private final Class<T> type;
    private final Projection entities;
    private final Query everything;
    private final VersionedWrites<T, ID> versioned;

    @SuppressWarnings("unchecked")
    SimpleRoutedRepository(EntityTable table, DomainEvents domainEvents) {
        this.domainEvents = domainEvents;
        this.table = table;
        rows = table.rows();
        queries = new PropertyQueries(table);
        type = (Class<T>) table.mapping().type();
        versioned = new VersionedWrites<>(table.template(), type);
        if (versioned.isVersioned()) {
            RepositoryStatements.requireNoVersions(type, table.mapping(), "has a @Version");
        }
        entities = table.projection(type, List.of());
        everything = Query.all().select(entities.fields().toArray(Field[]::new));
    }

    @Override
    public <S extends T> S save(S entity) {
        return write(Collections.singletonList(entity), true, null).get(0);
    }

    @Override
    public <S extends T> S save(S entity, Duration ttl) {
        return saveAll(Collections.singletonList(entity), ttl).get(0);
    }

    @Override
    public <S extends T> List<S> saveAll(Iterable<S> all) {
        return write(all, true, null);
    }

    @Override
    public <S extends T> List<S> saveAll(Iterable<S> all, Duration ttl) {
        Assert.notNull(ttl, "TTL must not be null");
        List<S> given = listOf(all);
        List<S> saved = write(given, true, ttl);
        domainEvents.saveAll(given);
        return saved;
    }

    @Override
    public <S extends T> CompletableFuture<List<S>> saveAllAsync(Iterable<S> all) {
        List<S> given = listOf(all);
        if (versioned.appliesTo(given)) {
            List<S> saved = versioned.save(given, null);
            domainEvents.saveAll(given);
            return CompletableFuture.completedFuture(saved);
        }
        Saving<S> saving = saving(given, true, null);
        return Failures.map(table.writer().writeAsync(saving.inserts(), null), done -> {
            List<S> saved = saved(saving);
            domainEvents.saveAll(given);
            return saved;
        });
    }

    @Override
    public <S extends T> S insert(S entity) {
        return write(Collections.singletonList(entity), false, null).get(0);
    }

    @Override
    public <S extends T> List<S> insert(Iterable<S> all) {
        return write(all, false, null);
    }

    @Override
    public Optional<T> findById(ID id) {
        return translating(() ->
                list(everything.and(where(key(id))).limit(1)).stream().findFirst());
    }

    @Override
    public boolean existsById(ID id) {
        return translating(() -> !rows.list(Query.where(where(key(id)))
                        .select(table.firstKeyColumn())
                        .limit(1))
                .isEmpty());
    }

    @Override
    public List<T> findAllById(Iterable<ID> ids) {
        return translating(() -> {
            List<CompletableFuture<List<Row>>> reads = new ArrayList<>();
            try {
                whereAny(ids).forEach(where -> reads.add(rows.listAsync(everything.and(where))));
                return table.map(
                        reads.stream().flatMap(read -> read.join().stream()).toList(), entities);
            } catch (CompletionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : e;
            } finally {
                reads.forEach(read -> read.cancel(true));
            }
        });
    }

    @Override
    public List<T> findAll() {
        return translating(() -> list(everything));
    }

    @Override
    public Slice<T> findAll(Pageable pageable) {
        Assert.notNull(pageable, "Pageable must not be null");
        if (EntityTable.isByVector(pageable.getSort())
                && table.mapping().documentColumns().isEmpty()) {
            return versioned.springs().findAll(pageable);
        }
        return translating(() -> {
            Query sorted = everything.orderBy(table.orders(pageable.getSort()));
            if (pageable.isUnpaged()) {
                return new SliceImpl<>(list(sorted), pageable, false);
            }
            Paging paging = Paging.of(pageable);
            Page<Row> page = rows.page(paging.apply(sorted, Long.MAX_VALUE));
            return paging.slice(table.<T>map(page.items(), entities), page, pageable, Long.MAX_VALUE);
        });
    }

    /** A store counts its own rows, where the client would have to read them. */
    @Override
    public long count() {
        return translating(table::isAllInLegacy) ? table.template().count(type) : countWhere();
    }

    @Override
    public long countWhere(Condition... conditions) {
        return translating(() -> rows.list(
                        Query.where(queries.conditions(List.of(conditions))).select(Field.count()))
                .get(0)
                .getLong(0));
    }

    @Override
    public void deleteById(ID id) {
        deleteEach(Collections.singletonList(id));
    }

    @Override
    public void delete(T entity) {
        List<T> given = Collections.singletonList(entity);
        if (versioned.appliesTo(given)) {
            versioned.springs().delete(entity);
        } else {
            deleteEach(given);
        }
    }

    @Override
    public void deleteAllById(Iterable<? extends ID> ids) {
        deleteEach(ids);
    }

    @Override
    public void deleteAll(Iterable<? extends T> all) {
        List<? extends T> given = listOf(all);
        if (versioned.appliesTo(given)) {
            versioned.springs().deleteAll(given);
        } else {
            deleteEach(given);
        }
    }

    @Override
    public void deleteAll() {
        remove(() -> List.of(Mutation.delete()));
    }

    @Override
    public void deleteWhere(Condition first, Condition... more) {
        remove(() -> List.of(
                Mutation.delete(queries.conditions(Query.where(first).and(more).conditions()))));
    }

    @Override
    public List<T> find(Query query) {
        return find(query, type);
    }

    @Override
    public <R> List<R> find(Query query, Class<R> as) {
        return translating(() -> {
            Prepared prepared = queries.prepare(query, as);
            return table.map(rows.list(prepared.query()), prepared.projection());
        });
    }

    @Override
    public CompletableFuture<List<T>> findAsync(Query query) {
        return findAsync(query, type);
    }

    @Override
    public <R> CompletableFuture<List<R>> findAsync(Query query, Class<R> as) {
        Prepared prepared = queries.prepare(query, as);
        return Failures.map(rows.listAsync(prepared.query()), found -> table.map(found, prepared.projection()));
    }

    @Override
    public Stream<T> stream(Query query) {
        return stream(query, type);
    }

    @Override
    public <R> Stream<R> stream(Query query, Class<R> as) {
        return translating(() -> {
            Prepared prepared = queries.prepare(query, as);
            return table.stream(prepared.query(), prepared.projection());
        });
    }

    @Override
    public Page<T> page(Query query) {
        return page(query, type);
    }

    @Override
    public <R> Page<R> page(Query query, Class<R> as) {
        return translating(() -> {
            Prepared prepared = queries.prepare(query, as);
            return rows.page(prepared.query()).map(table.<R>mapper(prepared.projection()));
        });
    }

    @Override
    public CompletableFuture<Page<T>> pageAsync(Query query) {
        Prepared prepared = queries.prepare(query, type);
        return Failures.map(rows.pageAsync(prepared.query()), page -> page.map(table.<T>mapper(prepared.projection())));
    }

    @Override
    public List<Row> aggregate(Query query) {
        return find(query, Row.class);
    }

    @Override
    public String explain(Query query) {
        return translating(() -> rows.explain(
                queries.prepare(query, query.isAggregation() ? Row.class : type).query()));
    }

    private static <S> List<S> listOf(Iterable<S> all) {
        Assert.notNull(all, "The given Iterable must not be null");
        return StreamSupport.stream(all.spliterator(), false).toList();
    }

    private List<T> list(Query query) {
        return table.map(rows.list(query), entities);
    }

    private <S extends T> List<S> write(Iterable<S> all, boolean withNulls, @Nullable Duration ttl) {
        List<S> given = listOf(all);
        if (versioned.appliesTo(given)) {
            return withNulls ? versioned.save(given, ttl) : versioned.springs().insert(given);
        }
        return translating(() -> {
            Saving<S> saving = saving(given, withNulls, ttl);
            table.writer().write(saving.inserts(), null);
            return saved(saving);
        });
    }

    @SuppressWarnings("unchecked")
    private <S> Saving<S> saving(List<S> all, boolean withNulls, @Nullable Duration ttl) {
        Saving<S> saving = new Saving<>(
                new ArrayList<>(), new ArrayList<>(), table.lifecycle().saves());
        for (S given : all) {
            Object entity = saving.lifecycle().beforeConvert(given);
            Map<String, @Nullable Object> every = table.mapping().columns(entity);
            Map<String, @Nullable Object> columns = withNulls ? every : withoutNulls(every);
            saving.entities().add((S) saving.lifecycle().beforeSave(entity, columns));
            saving.inserts().add(new Mutation.Insert(columns, ttl));
        }
        return saving;
    }

    private static Map<String, @Nullable Object> withoutNulls(Map<String, @Nullable Object> columns) {
        Map<String, @Nullable Object> present = new LinkedHashMap<>();
        columns.forEach((column, value) -> {
            if (value != null) {
                present.put(column, value);
            }
        });
        return present;
    }

    private <S> List<S> saved(Saving<S> saving) {
        saving.entities().forEach(saving.lifecycle()::afterSave);
        return saving.entities();
    }

    private void deleteEach(Iterable<?> ids) {
        remove(() ->
                listOf(ids).stream().map(id -> Mutation.delete(where(key(id)))).toList());
    }

    private void remove(Supplier<List<Mutation.Delete>> plan) {
        try {
            List<Mutation.Delete> deletes = plan.get();
            table.lifecycle().aroundDeletes(type, deletes, () -> table.writer().write(deletes, null));
        } catch (RuntimeException e) {
            throw Failures.translate(e);
        }
    }

    /** An id may stop short of the clustering key, as in Spring Data, but must never turn into a scan. */
    private Map<String, @Nullable Object> key(Object id) {
        Assert.notNull(id, "The given id must not be null");
        Map<String, @Nullable Object> key = table.mapping().key(id);
        if (!table.coversPartitionKey(key.keySet())) {
            throw new InvalidRequestException(
                    table.mapping().table(), "the id gives only " + key.keySet() + ", not the whole partition key.");
        }
        return key;
    }

    private static Condition[] where(Map<String, @Nullable Object> key) {
        return key.entrySet().stream()
                .map(part -> new Condition(part.getKey(), Operator.IN, Collections.singletonList(part.getValue())))
                .toArray(Condition[]::new);
    }

    /** One set of conditions for each group of ids that differ only in their last key column. */
    private List<Condition[]> whereAny(Iterable<ID> ids) {

        record Group(Map<String, @Nullable Object> shared, String last) {}
        Map<Group, List<Object>> groups = new LinkedHashMap<>();
        for (ID id : listOf(ids)) {
            Map<String, @Nullable Object> key = key(id);
            String last = rows.schema().columns().stream()
                    .map(Schema.Column::name)
                    .filter(key::containsKey)
                    .reduce((earlier, later) -> later)
                    .orElseThrow();
            Object value = key.remove(last);
            groups.computeIfAbsent(new Group(key, last), group -> new ArrayList<>())
                    .add(value);
        }
        return groups.entrySet().stream()
                .map(group -> ObjectUtils.addObjectToArray(
                        where(group.getKey().shared()),
                        Condition.in(group.getKey().last(), group.getValue())))
                .toList();
    }
}
