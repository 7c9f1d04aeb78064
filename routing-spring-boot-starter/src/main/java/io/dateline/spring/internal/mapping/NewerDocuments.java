package io.dateline.spring.internal.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.CorruptDataException;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes an entity's rows without overwriting what a newer release put in their documents.
 *
 * <p>Only the row can tell what a write would replace, so it is read first. Inserts that differ only in their last key
 * column share one read, and are checked one by one only if that finds a newer document.
 */
public final class NewerDocuments {
    private static final int ROWS_PER_READ = 100;
    private static final int READS_AT_ONCE = 32;

    private final RoutedTable rows;
    private final Map<String, JsonDocument> documents = new LinkedHashMap<>();
    private final List<String> key;
    private final Query selectKey;
    private volatile CompletableFuture<?> lastSent = completedFuture(true);

    public NewerDocuments(RoutedTable rows, EntityMapping mapping) {
        this.rows = rows;
        mapping.attributes()
                .forEach(attribute -> attribute
                        .document()
                        .filter(JsonDocument::hasVersions)
                        .ifPresent(document -> documents.put(attribute.column(), document)));
        key = rows.schema().columns().stream()
                .filter(column -> column.kind().isKey())
                .map(Schema.Column::name)
                .toList();
        selectKey = Query.all().select(key.toArray(String[]::new));
    }

    public void write(List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency) {
        if (documents.isEmpty()) {
            rows.write(mutations, consistency);
            return;
        }
        CompletableFuture<?> earlierCalls = lastSent;
        List<Mutation> checked = Futures.await(new Check(mutations, consistency).run());
        Futures.await(earlierCalls);
        rows.write(checked, consistency);
    }

    public CompletableFuture<Void> writeAsync(
            List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency) {
        if (documents.isEmpty()) {
            return rows.writeAsync(mutations, consistency);
        }
        CompletableFuture<List<Mutation>> checked = new Check(mutations, consistency).run();
        return sendInTurn(checked, () -> rows.writeAsync(checked.join(), consistency));
    }

    /** Writes are stamped as they are sent, so they go in the order of their calls, whichever check ends first. */
    private synchronized CompletableFuture<Void> sendInTurn(
            CompletableFuture<?> checked, Supplier<CompletableFuture<Void>> send) {
        CompletableFuture<CompletableFuture<Void>> sent =
                lastSent.thenCompose(previous -> checked).thenApply(ready -> send.get());
        lastSent = sent.handle((write, failure) -> true);
        return sent.thenCompose(write -> write);
    }

    /** The check of one call's mutations, which replaces those that must be merged into a newer document. */
    private final class Check {
        private final List<Mutation> mutations;
        private final Query select;

        Check(List<? extends Mutation> mutations, @Nullable ConsistencyLevel level) {
            this.mutations = Collections.synchronizedList(new ArrayList<>(mutations));
            this.select = level == null || level == ConsistencyLevel.ANY ? selectKey : selectKey.consistency(level);
        }

        CompletableFuture<List<Mutation>> run() {
            Map<List<?>, List<Integer>> alike = new LinkedHashMap<>();
            for (int i = 0; i < mutations.size(); i++) {
                List<String> written = written(i);
                if (!written.isEmpty()) {
                    List<?> shared = mutations.get(i) instanceof Mutation.Insert
                            ? List.of(written, where(i).subList(0, key.size() - 1))
                            : List.of(i);
                    alike.computeIfAbsent(shared, absent -> new ArrayList<>()).add(i);
                }
            }
            List<List<Integer>> reads = alike.values().stream()
                    .flatMap(group -> Lists.chunks(group, ROWS_PER_READ).stream())
                    .toList();
            return Futures.forEach(reads, READS_AT_ONCE, this::check).thenApply(done -> List.copyOf(mutations));
        }

        private CompletableFuture<Void> check(List<Integer> group) {
            int first = group.get(0);
            if (group.size() == 1) {
                return read(first, where(first)).thenAccept(found -> merge(first, found));
            }
            String last = key.get(key.size() - 1);
            List<Condition> any = new ArrayList<>(where(first).subList(0, key.size() - 1));
            any.add(Condition.in(
                    last, group.stream().map(i -> keyValue(i, last)).toList()));
            List<String> written = written(first);
            return read(first, any)
                    .thenCompose(found -> found.stream().anyMatch(row -> mayBeNewer(row, written))
                            ? Futures.forEach(group, READS_AT_ONCE, i -> check(List.of(i)))
                            : completedFuture(null));
        }

        private CompletableFuture<List<Row>> read(int mutation, List<Condition> where) {
            return rows.listAsync(select.select(written(mutation).toArray(String[]::new))
                            .and(where.toArray(Condition[]::new)))
                    .exceptionallyCompose(error -> failedFuture(
                            Futures.unwrap(error) instanceof CorruptDataException damage ? unchecked(damage) : error));
        }

        private void merge(int index, List<Row> found) {
            List<String> written = written(index);
            if (found.stream().noneMatch(row -> mayBeNewer(row, written))) {
                return;
            }
            boolean oneRow = where(index).stream()
                    .allMatch(condition -> condition.values().size() == 1);
            Map<String, @Nullable Object> safe = new LinkedHashMap<>(values(index));
            for (Row row : found) {
                for (String column : written) {
                    String text = (String) requireNonNull(values(index).get(column));
                    String kept = over(row, column, text);
                    if (!oneRow && !kept.equals(text)) {
                        throw new InvalidRequestException(locate(row, column)
                                + " holds a newer document, which an update of several rows would damage. "
                                + "Update one row at a time.");
                    }
                    safe.put(column, kept);
                }
            }
            mutations.set(
                    index,
                    mutations.get(index) instanceof Mutation.Update update
                            ? new Mutation.Update(safe, update.where(), update.ttl())
                            : new Mutation.Insert(safe, ((Mutation.Insert) mutations.get(index)).ttl()));
        }

        /** Setting a document to null, like deleting its row, is meant to destroy it, and needs no check. */
        private List<String> written(int index) {
            Map<String, ? extends @Nullable Object> values = values(index);
            return documents.keySet().stream()
                    .filter(column -> values.get(column) instanceof String)
                    .toList();
        }

        private Map<String, ? extends @Nullable Object> values(int index) {
            Mutation mutation = mutations.get(index);
            if (mutation instanceof Mutation.Insert insert) {
                return insert.values();
            }
            return mutation instanceof Mutation.Update update ? update.values() : Map.of();
        }

        private List<Condition> where(int index) {
            return mutations.get(index) instanceof Mutation.Update update
                    ? update.where()
                    : key.stream()
                            .map(column -> Condition.eq(column, keyValue(index, column)))
                            .toList();
        }

        private Object keyValue(int index, String column) {
            return Optional.<Object>ofNullable(values(index).get(column))
                    .orElseThrow(() -> new InvalidRequestException(
                            rows.spec().name(), "the key column %s has no value.".formatted(column)));
        }
    }

    private boolean mayBeNewer(Row row, List<String> columns) {
        return columns.stream().anyMatch(column -> {
            String stored = row.getString(CqlIdentifier.fromInternal(column));
            return stored != null && requireNonNull(documents.get(column)).mayBeNewer(stored);
        });
    }

    private String over(Row row, String column, String text) {
        String stored = row.getString(CqlIdentifier.fromInternal(column));
        try {
            return stored == null
                    ? text
                    : requireNonNull(documents.get(column)).over(stored, text, () -> locate(row, column));
        } catch (CorruptDataException e) {
            throw unchecked(e);
        }
    }

    private static CorruptDataException unchecked(CorruptDataException damage) {
        return new CorruptDataException(
                damage.getMessage() + " Nothing was saved, since the stored document may be a newer one. "
                        + "To discard it, first set the property to null.",
                damage);
    }

    private String locate(Row row, String column) {
        return Selected.locate(
                rows.spec().name(),
                column,
                key.stream().map(part -> part + "=" + row.getObject(CqlIdentifier.fromInternal(part))));
    }
}
