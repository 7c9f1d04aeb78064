package io.dateline.internal.control.gates;

import io.dateline.Phase;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.Generation;
import io.dateline.internal.catalog.SourceCatalog;
import io.dateline.internal.control.membership.Membership;
import io.dateline.internal.control.membership.Registrations;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.RouteStore;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.control.record.Track;
import io.dateline.internal.mirror.Journal;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.MigrationSettings;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What all instances of one table share, and the settings that they go by.
 *
 * @param owner the name under which the table's rows are kept in the control tables, and its news is announced
 * @param stays whether this instance's settings describe no other place for the rows than the one that they are in
 */
public record SharedState(
        Catalogs catalogs,
        ControlPlane plane,
        String owner,
        boolean stays,
        RouteStore records,
        Registrations members,
        CopyJobs copyJobs,
        UnroutableStatements unroutable,
        AccessPathUses uses,
        Journal journal) {

    private static final RouteMap ONLY_TARGET = RouteMap.of(Track.of(Stage.atRestIn(Phase.TARGET)));

    public static SharedState of(Catalogs catalogs, ControlPlane plane, boolean stays) {
        String name = catalogs.table().name();
        String owner = Generation.key(name, catalogs.migration());
        // Earlier releases served a retired table under a name of its own.
        List<String> owners = catalogs.migration() == 2 ? List.of(owner, name + "/retired") : List.of(owner);
        ControlTables tables = plane.tables();
        return new SharedState(
                catalogs,
                plane,
                owner,
                stays,
                new RouteStore(
                        tables, owner, plane.clock(), () -> plane.membership().announce(owner)),
                new Registrations(tables, owners, plane.membership(), plane.clock()),
                new CopyJobs(tables, owner, plane.settings(), plane.tasks()),
                new UnroutableStatements(catalogs::table, tables.list(owner, "unroutable")),
                new AccessPathUses(tables.list(owner, "index-uses")),
                new Journal(
                        catalogs::table, owner, tables.store(), plane.settings().writeDeadline(), plane.clock()));
    }

    public Table table() {
        return catalogs.table();
    }

    public MigrationSettings settings() {
        return plane.settings();
    }

    public ControlTables tables() {
        return plane.tables();
    }

    public Membership membership() {
        return plane.membership();
    }

    public Clock clock() {
        return plane.clock();
    }

    public long now() {
        return clock().millis();
    }

    /** The topic of news about the journal. */
    public String journalTopic() {
        return owner + "/journal";
    }

    public void createTables() {
        tables().create(table().spec());
    }

    /** The routes that this instance serves a record by. To a retired table, the next migration's legacy is the target. */
    public RouteMap served(RouteRecord record) {
        return table().legacyKind().hasRows() ? record.map() : ONLY_TARGET;
    }

    /** The stage without a verification that is too old to open a gate. */
    public Stage aged(Stage stage) {
        return stage.lapsedIf(
                proof -> now() - proof.at() > settings().verificationAge().toMillis());
    }

    /** Gives the table a record if it has none. The first step waits until the leases of unregistered instances end. */
    public RouteRecord recorded(RouteRecord record) {
        long quietUntil = now() + settings().poll().multipliedBy(3).toMillis();
        return record.head().shape().isEmpty()
                ? record.shapedBy(table()).with(head -> head.withQuietUntil(quietUntil))
                : record;
    }

    /** Adds an entry to the audit log. */
    public void audit(String by, AuditEntry.Action action, String detail) {
        records.update(current -> current.hasJustNoted(action, detail)
                ? current
                : recorded(current).noting(by, action, detail));
    }

    /** Gives the target its tables from a row time on. */
    public RecordHead.Target provide(long from) {
        Optional.ofNullable(catalogs.legacy()).ifPresent(SourceCatalog::checkForMoves);
        catalogs.target().provide(from);
        return new RecordHead.Target(catalogs.target().id().orElseThrow(), from);
    }

    /** Says of each index and view that the target cannot have why, and what depends on it.  */
    public List<String> unsupported() {
        return catalogs.target().pathStatus().unsupported().entrySet().stream()
                .map(path -> uses.explain(path.getKey(), path.getValue()))
                .toList();
    }

    /** Names what would go stale unnoticed past LEGACY, if there is any. */
    public Optional<String> unacknowledged() {
        TableConfig spec = table().spec();
        SourceCatalog legacy = catalogs.legacy();
        Set<String> names = new TreeSet<>(spec.bypasses());
        if (legacy != null) {
            if (!legacy.store().session().isSchemaMetadataEnabled()) {
                legacy.store().schema().refresh();
            }
            names.addAll(legacy.unroutedViews());
        }
        names.removeIf(spec::acknowledges);
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        ("These use the legacy table directly, so they would miss rows that only the target has, and "
                                        + "the target would miss their writes: %s. Move them onto the routed table, or list them "
                                        + "under 'acknowledge'.")
                                .formatted(String.join(", ", names)));
    }
}
