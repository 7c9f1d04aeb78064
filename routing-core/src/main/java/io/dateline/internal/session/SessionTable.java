package io.dateline.internal.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.InvalidRequestException;
import io.dateline.Layout;
import io.dateline.Observer;
import io.dateline.Phase;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.SourceCatalog;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.gates.UnroutableStatements;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ReadRoutes;
import io.dateline.internal.store.Observation;
import io.dateline.internal.write.LeasedWriter;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One open table during one migration, as the session uses it. Thread-safe. */
public final class SessionTable {

    private final Catalogs catalogs;
    private final Analyzer analyzer;
    private final ReadRoutes routes;
    private final Queries queries;
    private final Function<Table, LeasedWriter> writers;
    private final UnroutableStatements unroutable;
    private final Consumer<CompletableFuture<?>> writesUnderWay;
    private volatile Version version;

    /** What is known of statements on one version of the table. A store checks each {@linkplain CqlText#shape shape} once. */
    private record Version(
            LeasedWriter writer,
            Cache<CqlText, TableStatement> statements,
            Cache<String, CompletableFuture<Definitions>> checks) {
        Version(LeasedWriter writer) {
            this(
                    writer,
                    Caffeine.newBuilder()
                            .maximumWeight(Texts.MOST_CHARACTERS)
                            .<CqlText, TableStatement>weigher((text, statement) -> Texts.weight(text.text()))
                            .executor(Runnable::run)
                            .build(),
                    Caffeine.newBuilder()
                            .maximumWeight(Texts.MOST_CHARACTERS)
                            .<String, CompletableFuture<Definitions>>weigher((shape, check) -> Texts.weight(shape))
                            .executor(Runnable::run)
                            .build());
        }
    }

    /** Takes what keeps the table's parts open until a write has ended. */
    public SessionTable(
            Analyzer analyzer,
            ReadRoutes routes,
            Queries queries,
            Function<Table, LeasedWriter> writers,
            UnroutableStatements unroutable,
            Consumer<CompletableFuture<?>> writesUnderWay) {
        this.catalogs = analyzer.catalogs();
        this.analyzer = analyzer;
        this.routes = routes;
        this.queries = queries;
        this.writers = writers;
        this.unroutable = unroutable;
        this.writesUnderWay = writesUnderWay;
        this.version = new Version(writers.apply(catalogs.table()));
    }

    Catalogs catalogs() {
        return catalogs;
    }

    Analyzer analyzer() {
        return analyzer;
    }

    ReadRoutes routes() {
        return routes;
    }

    Queries queries() {
        return queries;
    }

    Workers workers() {
        return version.writer().workers();
    }

    /** For the table as it is now. */
    LeasedWriter writer() {
        return present().writer();
    }

    LeasedWriter writer(Table table) {
        LeasedWriter present = version.writer();
        return present.table().equals(table) ? present : writers.apply(table);
    }

    void track(CompletableFuture<?> write) {
        writesUnderWay.accept(write);
    }

    /** For the table as it is now. */
    TableStatement statement(CqlText text) {
        Version present = present();
        TableStatement known = present.statements().getIfPresent(text);
        return known != null
                ? known
                : present.statements()
                        .get(
                                text,
                                absent -> new TableStatement(
                                        this, present.writer().table(), text));
    }

    /** Whether legacy is the application's own table, under its own name, so that a statement can go to it as it is. */
    boolean hasOwnTable() {
        return catalogs.ownTable() != null;
    }

    /** Whether this is another name than the logical one for a table of the application's own legacy. */
    boolean isLegacysPart(String name) {
        SourceCatalog legacy = catalogs.legacy();
        return legacy != null
                && legacy.side().isApplicationsOwn()
                && !legacy.table().spec().legacy().equals(Layout.PLAIN)
                && legacy.side().names().periodOf(name).isPresent();
    }

    Observation observeRead(Set<Phase> phases) {
        LeasedWriter any = version.writer();
        return Observation.begin(
                any.observer(), any.table().spec().qualifiedName(), Observer.Operation.READ, () -> phases);
    }

    /** Notes a statement that cannot be routed, given how it ended when it was run or prepared. A typing error holds no move. */
    void noteUnlessInvalid(Analysis analysis, @Nullable Throwable error) {
        Throwable failure = error == null ? null : Futures.unwrap(error);
        boolean invalid = failure instanceof QueryValidationException
                || (failure != null && failure.getCause() instanceof QueryValidationException);
        if (!invalid
                && analysis instanceof Analysis.Unroutable found
                && catalogs.table().legacyKind().hasRows()) {
            unroutable.note(found.statement());
        }
    }

    CompletableFuture<Definitions> check(Table table, CqlText text, Caller caller) {
        Version present = version;
        String shape = text.shape();
        CompletableFuture<Definitions> known =
                present.writer().table().equals(table) ? present.checks().getIfPresent(shape) : null;
        if (known != null && known.isDone() && !known.isCompletedExceptionally()) {
            return known;
        }
        // Another text's error may quote that text's values, so only a success is shared.
        CompletableFuture<Definitions> check = known == null || known.isDone()
                ? describe(table, text, caller)
                : known.exceptionallyCompose(other -> describe(table, text, caller));
        if (present.writer().table().equals(table)) {
            present.checks().put(shape, check);
        }
        return check;
    }

    /** Once rows are in TARGET, legacy may be down or gone. */
    private CompletableFuture<Definitions> describe(Table table, CqlText text, Caller caller) {
        Role role = catalogs.legacy() == null || routes.current().phases().contains(Phase.TARGET)
                ? Role.TARGET
                : Role.LEGACY;
        return workers().then(catalogs.side(role, table, new TimeRange(0, 0)), side -> {
            PhysicalTable physical = side.tables().tables().stream()
                    .max(Comparator.comparingLong(each -> each.period().from()))
                    .orElseThrow(() -> new InvalidRequestException(
                            table.name(), "the %s store has no table for it yet.".formatted(role)));
            return workers()
                    .then(
                            side.store().describe(physical.name(), PhysicalCql.toCheck(text, physical)),
                            checked -> completedFuture(Definitions.of(text, physical, checked, caller.columns(table))));
        });
    }

    private Version present() {
        Table table = catalogs.table();
        Version known = version;
        if (!known.writer().table().equals(table)) {
            known = new Version(writers.apply(table));
            version = known;
        }
        return known;
    }
}
