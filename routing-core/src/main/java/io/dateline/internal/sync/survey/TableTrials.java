package io.dateline.internal.sync.survey;

import io.dateline.ConfigurationException;
import io.dateline.Limits;
import io.dateline.internal.catalog.ScratchSpace;
import io.dateline.internal.catalog.ScratchTable;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Table;
import io.dateline.internal.read.Reader;
import io.dateline.internal.sync.rows.LaterReadTrial;
import io.dateline.sync.Lifetime;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tries the statements of one logical table, in an order in which each finds what it needs. */
final class TableTrials {

    private final ScratchSpace space;
    private final ScratchTable scratch;
    private final Table table;
    private final MadeUpRows rows;
    private final AccessPathTrials paths;
    private final Reader reader;
    private final Lifetime stated;
    private final TrialLog log;

    TableTrials(TargetTrial.Subject subject, ScratchSpace space, Workers workers, TrialLog log) {
        this.space = space;
        this.scratch = new ScratchTable(subject.catalogs(), space);
        this.table = scratch.table();
        this.rows = new MadeUpRows(table);
        this.stated = subject.stated();
        this.paths = new AccessPathTrials(subject, scratch, log);
        this.reader = new Reader(subject.catalogs(), workers.clock(), Limits.DEFAULT, workers);
        this.log = log;
    }

    void tryAll() {
        Side bare = create();
        if (bare == null) {
            tryReadsAlone("no scratch table could be created");
            return;
        }
        // They come first, since a store may refuse a write only to a table that has them.
        Side side = paths.tryCreation() ? scratch.side(rows.period()) : bare;
        PhysicalTable physical = side.tables().tables().get(0);
        ReadTrials reads = new ReadTrials(side, rows, reader, log);
        WriteTrials writes = new WriteTrials(side, rows, reads, log);
        reads.tryEveryReplica();
        writes.tryInsertsAndUpdates();
        reads.tryAll();
        paths.tryReads(side, rows, reads);
        if (stated.equals(Lifetime.UNKNOWN) && LaterReadTrial.appliesTo(side.store(), physical)) {
            log.attempt(
                    "sync's read of a row's lifetime",
                    "It is a token range with ALLOW FILTERING, for rows with no cell that lasts. Allow it on the target, or state a lifetime.",
                    () -> LaterReadTrial.run(side.store(), physical, rows.keys(0)));
        }
        writes.tryDeletes();
        List<String> typeChange = scratch.typeChange();
        if (!typeChange.isEmpty()) {
            log.attempt(
                    "ALTER TYPE",
                    "A type in the target lacks a field that legacy's has. Define it there anew, with every field.",
                    () -> typeChange.forEach(ddl -> space.change(scratch.name(), ddl)));
        }
    }

    /** Makes do with one of the target's own tables. Takes why there is no scratch table. */
    void tryReadsAlone(String because) {
        Optional<Side> existing;
        try {
            existing = scratch.existingSide(rows.period());
        } catch (ConfigurationException misfit) {
            // The preview of the target reports it.
            existing = Optional.empty();
        }
        log.skip(existing.isPresent() ? "Writes of the table" : "Reads and writes of the table", because);
        existing.ifPresent(side -> {
            ReadTrials reads = new ReadTrials(side, rows, reader, log);
            reads.tryEveryReplica();
            reads.tryAll();
        });
    }

    private @Nullable Side create() {
        List<String> types = scratch.typeCreations();
        if (!types.isEmpty()
                && !log.attempt("CREATE TYPE", () -> types.forEach(type -> space.change(scratch.name(), type)))) {
            return null;
        }
        AtomicReference<Side> made = new AtomicReference<>();
        Consumer<Boolean> create = withOptions -> {
            scratch.create(withOptions);
            made.set(scratch.side(rows.period()));
        };
        String remedy =
                ("If that is about a table option, set or correct it in dateline.tables.%s.target.options, or with "
                                + "TableSpec.Builder.targetOption. Otherwise allow it on the target.")
                        .formatted(table.name());
        if (!log.attempt("CREATE TABLE", remedy, () -> create.accept(true))
                && !Futures.await(space.store().schema().tableNames()).contains(scratch.name())) {
            log.attempt("CREATE TABLE without options", remedy, () -> create.accept(false));
        }
        return made.get();
    }
}
