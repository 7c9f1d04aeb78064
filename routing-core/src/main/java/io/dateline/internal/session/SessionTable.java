package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.CqlSession;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.Layout;
import io.dateline.Observer;
import io.dateline.Phase;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.SourceCatalog;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.gates.AccessPathUses;
import io.dateline.internal.control.gates.UnroutableStatements;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.model.Table;
import io.dateline.internal.route.ReadRoutes;
import io.dateline.internal.store.Observation;
import io.dateline.internal.write.LeasedWriter;
import io.dateline.migration.UnroutableStatement;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One open table during one migration, as the session uses it. Thread-safe. */
public final class SessionTable {

    private final Catalogs catalogs;
    private final Analyzer analyzer;
    private final ReadRoutes routes;
    private final Queries queries;
    private final Function<Table, LeasedWriter> writers;
    private final UnroutableStatements unroutable;
    private final AccessPathUses uses;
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
            AccessPathUses uses,
            Consumer<CompletableFuture<?>> writesUnderWay) {
        this.catalogs = analyzer.catalogs();
        this.analyzer = analyzer;
        this.routes = routes;
        this.queries = queries;
        this.writers = writers;
        this.unroutable = unroutable;
        this.uses = uses;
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
                                        this,
                                        Analyzer.subjectOf(present.writer().table(), text),
                                        text));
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

    /** Whether a table that a session reaches is one of this one's physical tables. */
    boolean hasRowsIn(CqlSession session, TableDirectory.Name table) {
        return Stream.concat(
                        Stream.ofNullable(catalogs.legacy()).map(SourceCatalog::side),
                        catalogs.target().loaded().stream())
                .filter(side -> side.store().schema().isKeyspaceOf(session, table.keyspace()))
                .flatMap(side -> side.tables().tables().stream())
                .anyMatch(physical -> physical.name().equals(table.table()));
    }

    boolean hasView(String name) {
        return catalogs.table().view(name) != null;
    }

    Observation observeRead(Set<Phase> phases) {
        LeasedWriter any = version.writer();
        return Observation.begin(
                any.observer(), any.table().spec().qualifiedName(), Observer.Operation.READ, () -> phases);
    }

    /** Notes a statement that needs an index or a view. */
    void noteUse(Analysis analysis) {
        if (analysis instanceof Analysis.Bound bound && bound.use() != null) {
            uses.note(bound.use());
        }
    }

    /** Notes a statement that cannot be routed, given how it ended when it was run or prepared. A typing error holds no move. */
    void noteUnlessInvalid(Analysis analysis, @Nullable Throwable error) {
        noteUse(analysis);
        UnroutableStatement found = analysis instanceof Analysis.Unroutable known && !DriverErrors.isInvalid(error)
                ? known.statement()
                : analysis instanceof Analysis.Invalid doubted && error == null ? doubted.ifAccepted() : null;
        if (found != null && catalogs.table().legacyKind().hasRows()) {
            unroutable.note(found);
        }
    }

    CompletableFuture<Definitions> check(Table table, CqlText text, Caller caller) {
        Version present = version;
        String shape = text.shape();
        CompletableFuture<Definitions> known =
                present.writer().table().equals(table.base()) ? present.checks().getIfPresent(shape) : null;
        if (known != null && known.isDone() && !known.isCompletedExceptionally()) {
            return known;
        }
        StoreCheck asking = new StoreCheck(this, table, text, caller);
        // Another text's error may quote that text's values, so only a success is shared.
        CompletableFuture<Definitions> check =
                known == null || known.isDone() ? asking.run() : known.exceptionallyCompose(other -> asking.run());
        if (present.writer().table().equals(table.base())) {
            present.checks().put(shape, check);
        }
        return check;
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
