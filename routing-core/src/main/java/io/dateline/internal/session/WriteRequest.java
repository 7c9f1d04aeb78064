package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.InvalidRequestException;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement or batch that writes, taken apart into single statements.
 *
 * @param batchType null unless it is a batch, of the driver's or in the text
 * @param using that of a batch in the text
 */
record WriteRequest(@Nullable BatchType batchType, Cql.@Nullable Using using, List<Child> children) {

    /**
     * @param source the statement that has its values
     * @param place where it is in the text of that statement, if that is a batch
     * @param entry null if its table is not routed
     */
    record Child(
            Located located, Statement<?> source, Cql.@Nullable Child place, TableDirectory.@Nullable Entry entry) {}

    /** A batch in a text that cannot be parsed stays whole, once for each routed table that it names. */
    static WriteRequest of(Statement<?> statement, Texts texts, TableDirectory tables) {
        List<Child> children = new ArrayList<>();
        if (statement instanceof BatchStatement batch) {
            batch.forEach(child -> add(texts.of(child, batch.getKeyspace()), child, null, tables, children));
            return new WriteRequest(batch.getBatchType(), null, children);
        }
        return of(texts.of(statement, statement.getKeyspace()), statement, texts, tables);
    }

    static WriteRequest of(Located located, Statement<?> source, Texts texts, TableDirectory tables) {
        List<Child> children = new ArrayList<>(1);
        Cql.Batch batch = located.text().kind() == CqlText.Kind.BATCH ? batchIn(located.text()) : null;
        if (batch == null) {
            add(located, source, null, tables, children);
            return new WriteRequest(null, null, children);
        }
        batch.children()
                .forEach(place -> add(
                        texts.of(place.span().in(located.text().text()), located.keyspace()),
                        source,
                        place,
                        tables,
                        children));
        return new WriteRequest(batch.type(), batch.using(), children);
    }

    /** Those of the statements, routed or not, that the parser knows as writes. */
    List<Cql.Modification> modifications() {
        return children.stream()
                .map(child -> PhysicalCql.parsed(child.located().text()))
                .filter(Cql.Modification.class::isInstance)
                .map(Cql.Modification.class::cast)
                .toList();
    }

    private static void add(
            Located located,
            Statement<?> source,
            Cql.@Nullable Child place,
            TableDirectory tables,
            List<Child> children) {
        List<TableDirectory.Entry> entries = tables.find(located);
        entries.forEach(entry -> children.add(new Child(located, source, place, entry)));
        if (entries.isEmpty()) {
            children.add(new Child(located, source, place, null));
        }
    }

    private static Cql.@Nullable Batch batchIn(CqlText text) {
        try {
            return (Cql.Batch) text.parse();
        } catch (InvalidRequestException unknown) {
            return null;
        }
    }
}
