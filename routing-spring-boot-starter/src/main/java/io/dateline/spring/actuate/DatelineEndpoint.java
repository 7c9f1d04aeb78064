package io.dateline.spring.actuate;

import static java.util.Objects.requireNonNull;

import io.dateline.Dateline;
import io.dateline.TableGroup;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.GroupStatus;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.sync.Job;
import io.dateline.sync.Sync;
import java.util.List;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** Shows and steers the migration of one table, or of several. It is read-only until the application grants more. */
@WebEndpoint(id = DatelineEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class DatelineEndpoint {
    public static final String ID = "dateline";

    private static final int TABLES_AT_ONCE = 16;
    private static final int LISTED = 100;
    private static final int MOST_LISTED = 10_000;

    private final Dateline dateline;
    private final boolean writable;
    private final SimpleAsyncTaskExecutor readers = new SimpleAsyncTaskExecutor("dateline-status-");

    DatelineEndpoint(Dateline dateline, boolean writable) {
        this.dateline = dateline;
        this.writable = writable;
        readers.setConcurrencyLimit(TABLES_AT_ONCE);
    }

    /** A table whose record cannot be read is listed with the reason, so that the stores' health still shows. */
    @ReadOperation
    public Map<String, ?> overview() {
        List<TableView> tables = Futures.sideBySide(ManagedTable.all(dateline), readers, TableView::orError);
        return Map.of(
                "writable", writable, "stores", dateline.health(), "tables", tables, "groups", GroupView.of(tables));
    }

    @ReadOperation
    public Map<String, ?> status(@Selector String tableName) {
        TableGroup group = GroupOperations.named(dateline, tableName).orElse(null);
        if (group == null) {
            TableView table = TableView.of(ManagedTable.named(dateline, tableName));
            return Map.of(
                    "table",
                    table.table(),
                    "zone",
                    table.zone(),
                    "status",
                    requireNonNull(table.status()),
                    "jobs",
                    table.jobs());
        }
        GroupStatus status = group.status();
        return Map.of(
                "next",
                status.next(),
                "tables",
                status.tables(),
                "jobs",
                group.jobs().stream().map(Job::status).toList());
    }

    /** A change that is asked for with GET is a dry run. */
    @ReadOperation
    public Map<String, ?> view(@Selector String tableName, @Selector String operationName, Arguments arguments) {
        TableGroup group = GroupOperations.named(dateline, tableName).orElse(null);
        return group == null
                ? viewTable(ManagedTable.named(dateline, tableName), operationName, arguments)
                : GroupOperations.of(dateline, group, arguments).view(operationName);
    }

    @WriteOperation
    public Map<String, ?> change(@Selector String tableName, @Selector String operationName, Arguments arguments) {
        TableGroup group = GroupOperations.named(dateline, tableName).orElse(null);
        return group == null
                ? changeTable(ManagedTable.named(dateline, tableName), operationName, arguments)
                : GroupOperations.of(dateline, group, arguments).change(operationName);
    }

    private static Map<String, ?> viewTable(ManagedTable table, String operationName, Arguments arguments) {
        Migration migration = table.migration();
        RouteOperations routes = new RouteOperations(table, arguments);
        return switch (Arguments.plain(operationName)) {
            case "routes" -> routes.show();
            case "explain" ->
                Map.of(
                        "plan",
                        table.rows()
                                .explain(CqlQueries.of(
                                        table, arguments.only("cql").required("cql"))));
            case "audit" -> Map.of("audit", migration.audit(limit(arguments)));
            case "parked" -> Map.of("parked", migration.parked(limit(arguments)));
            case "unroutable" ->
                Map.of(
                        "unroutable",
                        migration.unroutable().stream().limit(limit(arguments)).toList());
            case "shadow" -> Map.of("shadow", migration.status().shadow());
            case "jobs" -> table.jobs(arguments).show();
            case "move" -> routes.move(Move.Kind.FORWARD, true);
            case "rollback" -> routes.move(Move.Kind.ROLLBACK, true);
            case "cutover" -> routes.move(Move.Kind.CUTOVER, true);
            case "evict" -> routes.evict(true);
            case "migrate" -> new SyncOperations(table, arguments).migrate(true);
            default ->
                throw new NotFound(
                        ("There is no '%s' to GET. Use routes, explain, audit, parked, unroutable, shadow or jobs; or move, rollback, "
                                        + "cutover, evict or migrate for a dry run.")
                                .formatted(operationName));
        };
    }

    private static Map<String, ?> changeTable(ManagedTable table, String operationName, Arguments arguments) {
        RouteOperations routes = new RouteOperations(table, arguments);
        SyncOperations jobs = new SyncOperations(table, arguments);
        boolean dryRun = arguments.flag("dryRun");
        return switch (Arguments.plain(operationName)) {
            case "move" -> routes.move(Move.Kind.FORWARD, dryRun);
            case "rollback" -> routes.move(Move.Kind.ROLLBACK, dryRun);
            case "cutover" -> routes.move(Move.Kind.CUTOVER, dryRun);
            case "evict" -> routes.evict(dryRun);
            case "retryparked" ->
                Map.of("retried", table.migration().retryParked(arguments.only().operator()));
            case "discardparked" ->
                Map.of(
                        "discarded",
                        table.migration().discardParked(arguments.only().operator()));
            case "dismissunroutable" ->
                Map.of(
                        "dismissed",
                        table.migration().dismissUnroutable(arguments.only().operator()));
            case "migrate" -> jobs.migrate(dryRun);
            case "preflight" -> jobs.start(Sync::preflight);
            case "backfill" -> jobs.start(Sync::backfill);
            case "verify" -> jobs.start(Sync::verify);
            case "repair" -> jobs.start(Sync::repair);
            case "reverse" -> jobs.start(Sync::reverse);
            case "follow" -> jobs.start(Sync::follow);
            case "checkretirement" -> jobs.startOnAllRows(Sync::checkRetirement);
            case "retire" -> jobs.startOnAllRows(Sync::retire);
            case "routes" -> routes.show();
            case "handback" -> routes.handBack();
            case "pause" -> table.jobs(arguments).steer(Job::pause);
            case "resume" -> table.jobs(arguments).steer(Job::resume);
            case "stop" -> table.jobs(arguments).steer(Job::stop);
            case "limitrate" -> table.jobs(arguments).limitRate();
            default ->
                throw new NotFound(
                        ("There is no '%s' to POST. Use move, rollback, cutover, evict, retry-parked, discard-parked, "
                                        + "dismiss-unroutable, migrate, preflight, backfill, verify, repair, reverse, follow, check-retirement, "
                                        + "retire, hand-back, pause, resume, stop, limit-rate or routes.")
                                .formatted(operationName));
        };
    }

    private static int limit(Arguments arguments) {
        return arguments.only("limit").number("limit", 1, MOST_LISTED).orElse(LISTED);
    }
}
