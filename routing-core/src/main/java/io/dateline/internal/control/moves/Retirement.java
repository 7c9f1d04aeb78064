package io.dateline.internal.control.moves;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.catalog.Generation;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Hold;
import io.dateline.migration.MoveHeldException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The end of a migration. It is decided in the route record, after which the routes never change. Each instance then
 * opens the retired table, and only when all have done so do the two stores get the {@link Generation} from which the
 * next migration can begin. Methods block.
 */
public record Retirement(SharedState shared) {

    /** What keeps the table from being retired now. */
    public Optional<Hold> hold() {
        Optional<Hold> shortage = shared.tables().shortage().map(reason -> new Hold(Hold.Gate.REPLICAS, reason));
        return shortage.or(() -> hold(Gates.of(shared, shared.records().read())));
    }

    /** Gives the target its control tables, which may fail, so that a group does it for all before it retires any. */
    public void prepare() {
        shared.catalogs().refresh();
        new ControlTables(shared.catalogs().target().store())
                .create(shared.table().spec());
    }

    public void decide(String by) {
        Generation generation = shared.catalogs().target().asGeneration();
        shared.records().update(current -> {
            if (current.head().retired() != null) {
                return current;
            }
            hold(Gates.of(shared, current)).ifPresent(hold -> {
                throw new MoveHeldException(shared.table().name(), "legacy cannot be retired", hold);
            });
            return current.with(head -> head.retiredTo(generation))
                    .noting(
                            by,
                            AuditEntry.Action.RETIRED,
                            "The target is generation %d, and legacy takes no more writes"
                                    .formatted(generation.number()));
        });
    }

    public boolean isDecided() {
        return shared.records().read().head().retired() != null;
    }

    /** Records the generation in both stores, if every instance serves the retired table. Says whether it has. */
    public boolean complete() {
        RouteRecord record = shared.records().read();
        Generation generation = record.head().retired();
        if (generation == null || record.head().settledVersion() < record.version()) {
            return false;
        }
        StoreClient target = shared.catalogs().target().store();
        StoreClient home = shared.tables().store();
        generation.recordIn(target, shared.table().name());
        if (!home.schema().isSameKeyspaceAs(target)) {
            generation.elsewhere().recordIn(home, shared.table().name());
        }
        return true;
    }

    void handBack(String by) {
        String name = shared.table().name();
        Generation generation = Generation.read(shared.tables().store(), name)
                .filter(found ->
                        found.here() && found.number() + 1 == shared.catalogs().migration())
                .orElseThrow(() -> new InvalidRequestException(
                        name, "only a table whose legacy has been retired can be handed back. Retire it first."));
        if (generation.handedBack()) {
            return;
        }
        Optional<String> obstacle = shared.records().read().map().any(Stage::routed)
                ? Optional.of("its next migration has begun")
                : whyNotPlain(shared);
        if (obstacle.isPresent()) {
            throw new InvalidRequestException(
                    name,
                    ("it cannot be handed back, since %s. The application can use it without Dateline only once it has been migrated to one "
                                    + "table of its own name, with no buckets or compression.")
                            .formatted(obstacle.get()));
        }
        generation.handingBack().recordIn(shared.tables().store(), name);
        shared.audit(by, AuditEntry.Action.HANDED_BACK, "The table may be used without Dateline");
    }

    /** Why the last generation's rows cannot be read without Dateline, as a clause. Makes no request. */
    static Optional<String> whyNotPlain(SharedState shared) {
        List<PhysicalTable> tables = shared.catalogs()
                .lastGenerationsTables()
                .flatMap(TargetCatalog::loaded)
                .map(side -> side.tables().tables())
                .orElse(List.of());
        if (tables.size() != 1 || !tables.get(0).name().equals(shared.table().name())) {
            return Optional.of(
                    tables.size() == 1
                            ? "its rows are in the table " + tables.get(0).name()
                            : "it is split into periods");
        }
        PhysicalTable only = tables.get(0);
        Table table = only.logical();
        if (only.partitionCql().size() > table.partitionSize()) {
            return Optional.of("it has buckets");
        }
        return IntStream.range(0, table.size())
                .filter(column ->
                        CqlValues.isText(table.column(column).type()) && !CqlValues.isText(only.storedType(column)))
                .mapToObj(column -> "its column %s is compressed"
                        .formatted(table.column(column).name()))
                .findFirst();
    }

    private Optional<Hold> hold(Gates gates) {
        RouteMap map = gates.state().map();
        if (map.any(stage -> stage.phase() != Phase.TARGET || stage.moves())) {
            return Optional.of(new Hold(Hold.Gate.PHASE, "Some rows are not in TARGET, or are being rolled back."));
        }
        return gates.settling(map.stages(stage -> true)).or(gates::silence).or(gates::unfitInstances);
    }
}
