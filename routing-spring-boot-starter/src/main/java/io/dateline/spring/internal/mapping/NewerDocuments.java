package io.dateline.spring.internal.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes an entity's rows without overwriting what a newer release put in their documents.
 *
 * <p>An application may have rebuilt a document since it read it, so only the row can tell what a write would replace.
 * Rows are read first from the moment that this JVM comes across a newer document of the class. Until then a save
 * replaces whatever is stored, as any write of a whole row does, and costs nothing extra.
 */
public final class NewerDocuments {
    private static final int READS_AT_ONCE = 256;

    private final RoutedTable rows;
    private final Map<String, JsonDocument> documents = new LinkedHashMap<>();
    private final List<String> key;
    private CompletableFuture<?> lastSent = completedFuture(true);

    public NewerDocuments(RoutedTable rows, EntityMapping mapping) {
        this.rows = rows;
        mapping.attributes()
                .forEach(attribute ->
                        attribute.document().ifPresent(document -> documents.put(attribute.column(), document)));
        key = rows.schema().columns().stream()
                .filter(column -> column.kind().isKey())
                .map(Schema.Column::name)
                .toList();
    }

    public void write(List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency) {
        List<String> columns = superseded();
        if (columns.isEmpty()) {
            rows.write(mutations, consistency);
            return;
        }
        try {
            checkAndWrite(mutations, columns, consistency).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    public CompletableFuture<Void> writeAsync(
            List<? extends Mutation> mutations, @Nullable ConsistencyLevel consistency) {
        List<String> columns = superseded();
        return columns.isEmpty()
                ? rows.writeAsync(mutations, consistency)
                : checkAndWrite(mutations, columns, consistency);
    }

    private List<String> superseded() {
        return documents.isEmpty()
                ? List.of()
                : documents.entrySet().stream()
                        .filter(document -> document.getValue().isSuperseded())
                        .map(Map.Entry::getKey)
                        .toList();
    }

    private CompletableFuture<Void> checkAndWrite(
            List<? extends Mutation> mutations, List<String> columns, @Nullable ConsistencyLevel consistency) {
        List<Mutation> checked = new ArrayList<>(mutations);
        CompletableFuture<Void> all = completedFuture(null);
        for (int from = 0; from < checked.size(); from += READS_AT_ONCE) {
            IntStream some = IntStream.range(from, Math.min(from + READS_AT_ONCE, checked.size()));
            all = all.thenCompose(previous -> CompletableFuture.allOf(some.mapToObj(
                            i -> check(checked.get(i), columns).thenAccept(safe -> checked.set(i, safe)))
                    .toArray(CompletableFuture[]::new)));
        }
        return sendInTurn(all, () -> rows.writeAsync(checked, consistency));
    }

    /** Writes are stamped as they are sent, so they go in the order of their calls, whichever check ends first. */
    private synchronized CompletableFuture<Void> sendInTurn(
            CompletableFuture<Void> checked, Supplier<CompletableFuture<Void>> send) {
        CompletableFuture<CompletableFuture<Void>> sent =
                lastSent.thenCompose(previous -> checked).thenApply(ready -> send.get());
        lastSent = sent.handle((write, failure) -> true);
        return sent.thenCompose(write -> write);
    }

    private CompletableFuture<Mutation> check(Mutation mutation, List<String> columns) {
        if (mutation instanceof Mutation.Insert insert) {
            List<Condition> where = key.stream()
                    .map(column -> Optional.ofNullable(insert.values().get(column))
                            .map(value -> Condition.eq(column, value))
                            .orElseThrow(() -> refusal("the key column %s has no value.".formatted(column))))
                    .toList();
            return check(insert.values(), where, columns)
                    .thenApply(values -> new Mutation.Insert(values, insert.ttl()));
        }
        if (mutation instanceof Mutation.Update update) {
            return check(update.values(), update.where(), columns)
                    .thenApply(values -> new Mutation.Update(values, update.where(), update.ttl()));
        }
        return completedFuture(mutation);
    }

    /** Setting a document to null, like deleting its row, is meant to destroy it. */
    private CompletableFuture<Map<String, @Nullable Object>> check(
            Map<String, ? extends @Nullable Object> values, List<Condition> where, List<String> columns) {
        Map<String, @Nullable Object> safe = new LinkedHashMap<>(values);
        List<String> written = columns.stream()
                .filter(column -> values.get(column) instanceof String)
                .toList();
        if (written.isEmpty()) {
            return completedFuture(safe);
        }
        Query stored = Query.where(where.toArray(Condition[]::new))
                .select(Stream.concat(written.stream(), key.stream()).toArray(String[]::new))
                .consistency(ConsistencyLevel.LOCAL_QUORUM);
        boolean oneRow = where.stream().allMatch(condition -> condition.values().size() == 1);
        return rows.listAsync(stored).thenApply(found -> {
            for (Row row : found) {
                for (int i = 0; i < written.size(); i++) {
                    String column = written.get(i);
                    String text = (String) requireNonNull(values.get(column));
                    String kept = row.isNull(i)
                            ? text
                            : requireNonNull(documents.get(column))
                                    .over(requireNonNull(row.getString(i)), text, () -> locate(row, column));
                    if (!oneRow && !kept.equals(text)) {
                        throw new InvalidRequestException(locate(row, column)
                                + " holds a newer document, which an update of several rows would damage. "
                                + "Update one row at a time.");
                    }
                    safe.put(column, kept);
                }
            }
            return safe;
        });
    }

    private String locate(Row row, String column) {
        return Selected.locate(
                rows.spec().name(),
                column,
                key.stream().map(part -> part + "=" + row.getObject(CqlIdentifier.fromInternal(part))));
    }

    private InvalidRequestException refusal(String problem) {
        return new InvalidRequestException(rows.spec().name(), problem);
    }
}
