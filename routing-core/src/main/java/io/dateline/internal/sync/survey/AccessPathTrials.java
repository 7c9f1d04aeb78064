package io.dateline.internal.sync.survey;

import com.datastax.oss.driver.api.core.servererrors.ReadFailureException;
import com.datastax.oss.driver.api.core.type.CustomType;
import com.datastax.oss.driver.api.core.type.DataType;
import io.dateline.Condition;
import io.dateline.Query;
import io.dateline.StoreException;
import io.dateline.internal.catalog.ScratchTable;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Serialized;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.View;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tries a table's indexes and views on its scratch table: that the target makes each, and answers through it. */
final class AccessPathTrials {

    private static final int READ_ATTEMPTS = 10;
    private static final Duration BUILD_PAUSE = Duration.ofMillis(500);

    private final TargetTrial.Subject subject;
    private final ScratchTable scratch;
    private final TrialLog log;
    private final List<AccessPath> made = new ArrayList<>();

    AccessPathTrials(TargetTrial.Subject subject, ScratchTable scratch, TrialLog log) {
        this.subject = subject;
        this.scratch = scratch;
        this.log = log;
    }

    /** Says whether it made any. Leaves out those that the target is known not to have, which the report names anyway. */
    boolean tryCreation() {
        TargetCatalog target = subject.catalogs().target();
        Set<AccessPath> known = target.pathStatus().unsupported().keySet();
        for (AccessPath path : target.paths().carried()) {
            if (!known.contains(path)
                    && log.attempt(
                            "the creation of the " + path,
                            message -> subject.uses().explain(path, "it refused the statement (" + message + ")"),
                            () -> scratch.create(path))) {
                made.add(path);
            }
        }
        return !made.isEmpty();
    }

    /** Takes the scratch table as it is with what was made. */
    void tryReads(Side side, MadeUpRows rows, ReadTrials reads) {
        Table table = side.tables().tables().get(0).logical();
        for (AccessPath path : made) {
            String kind = "a read through the " + path;
            Table view = path instanceof View ? table.view(path.name()) : null;
            Query query = view != null
                    ? ofPartition(table, view, rows)
                    : path instanceof Index index ? answeredBy(table, index, rows) : null;
            if (query == null) {
                log.skip("A read through the " + path, "Dateline does not know which conditions it answers");
                continue;
            }
            Side read = view == null
                    ? side
                    : new Side(side.store(), side.names(), side.tables().map(physical -> physical.view(view)));
            log.attempt(
                    kind,
                    message -> subject.uses().explain(path, "it refused a read (" + message + ")"),
                    () -> onceBuilt(() -> reads.read(read, query)));
        }
    }

    /** A replica fails a read until it has built the index, which takes a moment even for an empty table. */
    private static void onceBuilt(Runnable read) {
        for (int attempt = 1; ; attempt++) {
            try {
                read.run();
                return;
            } catch (StoreException e) {
                if (!(e.getCause() instanceof ReadFailureException) || attempt == READ_ATTEMPTS) {
                    throw e;
                }
                Futures.pause(BUILD_PAUSE);
            }
        }
    }

    private static Query ofPartition(Table table, Table view, MadeUpRows rows) {
        return Query.where(view.schema().partitionKey().stream()
                .map(column ->
                        Condition.eq(column.name(), new Serialized.Value(rows.value(table.indexOf(column.name()), 0))))
                .toArray(Condition[]::new));
    }

    private static @Nullable Query answeredBy(Table table, Index index, MadeUpRows rows) {
        if (!index.className().isEmpty() && !index.isSai() && !index.isSasi()) {
            return null;
        }
        String name = index.column();
        DataType type = table.column(table.indexOf(name)).type();
        Object whole = new Serialized.Value(rows.value(table.indexOf(name), 0));
        List<Object> parts =
                Lists.lazily(CqlValues.partTypes(type), part -> new Serialized.Value(MadeUpRows.valueOf(part, 0)));
        if (type instanceof CustomType && index.isSai()) {
            return Query.all().nearestTo(name, whole).limit(1);
        }
        return Query.where(
                switch (index.part()) {
                    case SIMPLE, FULL ->
                        index.isSasi() && CqlValues.isText(type)
                                // An index that splits texts into words, and finds their middles, takes no prefix.
                                ? Condition.of(
                                        name, Condition.Operator.LIKE, index.findsSuffixes() ? "%made%" : "made%")
                                : Condition.eq(name, whole);
                    case KEYS -> Condition.of(name, Condition.Operator.CONTAINS_KEY, parts.get(0));
                    case VALUES -> Condition.of(name, Condition.Operator.CONTAINS, parts.get(parts.size() - 1));
                    case ENTRIES -> new Condition(name, Condition.Operator.CONTAINS_ENTRY, parts);
                });
    }
}
