package io.dateline.internal.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.servererrors.SyntaxError;
import io.dateline.InvalidRequestException;
import io.dateline.internal.bind.SelectBinder;
import io.dateline.internal.bind.Selectors;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Table;
import io.dateline.migration.UnroutableStatement;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One text on one version of a table, with what has been worked out for it. Thread-safe. */
final class TableStatement {
    private final SessionTable owner;
    private final Table table;
    private final CqlText text;
    private final Map<String, DirectRead> reads = new ConcurrentHashMap<>();
    private volatile @Nullable CompletableFuture<Analysis> analysis;
    private volatile @Nullable CompletableFuture<Definitions> definitions;
    private volatile @Nullable Selectors selectors;

    TableStatement(SessionTable owner, Table table, CqlText text) {
        this.owner = owner;
        this.table = table;
        this.text = text;
    }

    SessionTable owner() {
        return owner;
    }

    Table table() {
        return table;
    }

    CqlText text() {
        return text;
    }

    CompletableFuture<Analysis> analysis(Caller caller) {
        CompletableFuture<Analysis> known = analysis;
        if (known == null || known.isCompletedExceptionally()) {
            known = owner.workers()
                    .then(
                            text.mayHaveLocalTime() ? caller.zone().isUtc() : completedFuture(true),
                            utc -> completedFuture(owner.analyzer().analyze(table, text, utc)));
            analysis = known;
        }
        return known;
    }

    /** Fails with a store's own error if the statement is not valid. */
    CompletableFuture<Definitions> definitions(Caller caller) {
        CompletableFuture<Definitions> known = definitions;
        if (known == null || known.isCompletedExceptionally()) {
            known = owner.check(table, text, caller);
            definitions = known;
        }
        return known;
    }

    /** Fails with the reason why the statement cannot run. A store's own error comes first, where it is about the statement as it was given. */
    <T> CompletableFuture<T> refuse(Analysis why, Caller caller) {
        return definitions(caller).handle((valid, error) -> {
            Throwable failure = error == null ? null : Futures.unwrap(error);
            if (why instanceof Analysis.Unroutable unroutable) {
                Throwable cause = failure == null ? null : failure.getCause();
                throw cause instanceof SyntaxError ? new CompletionException(cause) : refusal(unroutable.statement());
            }
            throw new CompletionException(failure != null ? failure : ((Analysis.Invalid) why).error());
        });
    }

    InvalidRequestException refusal(UnroutableStatement statement) {
        return new InvalidRequestException(
                table.name(),
                "this statement is refused, since it would reach one store or table alone. " + statement.reason());
    }

    Selectors selectors(SelectBinder binder, Definitions checked) {
        Selectors known = selectors;
        if (known == null) {
            known = binder.selectors(
                    selector -> checked.selected().get(selector).getType());
            selectors = known;
        }
        return known;
    }

    DirectRead directRead(PhysicalTable physical, Caller caller) {
        DirectRead known = reads.get(physical.cql());
        if (known == null || !known.table().equals(physical)) {
            known = new DirectRead(text, physical, caller.columns(table));
            reads.put(physical.cql(), known);
        }
        return known;
    }
}
