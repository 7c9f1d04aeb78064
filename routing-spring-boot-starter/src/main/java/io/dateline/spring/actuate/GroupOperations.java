package io.dateline.spring.actuate;

import io.dateline.Dateline;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.RoutedTable;
import io.dateline.TableGroup;
import io.dateline.TableSpec;
import io.dateline.migration.GroupStatus;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.NextStep;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The endpoint's operations on several tables at once. They take the same parameters as those on one.
 *
 * @param zones in which the tables' dates are read
 */
record GroupOperations(Dateline dateline, TableGroup group, Set<ZoneId> zones, Arguments arguments) {

    /**
     * The tables that a path names by {@code all}, by {@code keyspace.*} or by a list; empty if it names one table. A table
     * called all wins.
     */
    static Optional<TableGroup> named(Dateline dateline, String typed) {
        String name = typed.strip();
        if (name.equals("*")
                || (name.equalsIgnoreCase("all")
                        && ManagedTable.all(dateline).stream()
                                .map(ManagedTable::name)
                                .noneMatch(name::equalsIgnoreCase))) {
            return Optional.of(dateline.group());
        } else if (name.matches("\\w+\\.\\*")) {
            return Optional.of(dateline.group(name));
        }
        String[] listed = Arguments.words(name).stream()
                .map(table -> ManagedTable.named(dateline, table).name())
                .toArray(String[]::new);
        return name.contains(",") && listed.length > 0 ? Optional.of(dateline.group(listed)) : Optional.empty();
    }

    /** A group may name its tables without their keyspace, so a namesake's zone counts too, and can only make a date need an offset. */
    static GroupOperations of(Dateline dateline, TableGroup group, Arguments arguments) {
        List<String> names = group.tables();
        Set<ZoneId> zones = dateline.tables().stream()
                .map(RoutedTable::spec)
                .filter(spec ->
                        spec.time() != null && (names.contains(spec.name()) || names.contains(spec.qualifiedName())))
                .map(TableSpec::zone)
                .collect(Collectors.toSet());
        return new GroupOperations(
                dateline, group.by(arguments.operator()), zones.isEmpty() ? Set.of(ZoneOffset.UTC) : zones, arguments);
    }

    Map<String, ?> view(String operation) {
        return switch (Arguments.plain(operation)) {
            case "jobs" -> jobs().show();
            case "move" -> move(Move.Kind.FORWARD, true);
            case "rollback" -> move(Move.Kind.ROLLBACK, true);
            case "cutover" -> move(Move.Kind.CUTOVER, true);
            case "migrate" -> migrate(true);
            default ->
                throw new NotFound(
                        "There is no '%s' to GET for several tables. Use jobs; or move, rollback, cutover or migrate for a dry run."
                                .formatted(operation));
        };
    }

    Map<String, ?> change(String operation) {
        boolean dryRun = arguments.flag("dryRun");
        return switch (Arguments.plain(operation)) {
            case "move" -> move(Move.Kind.FORWARD, dryRun);
            case "rollback" -> move(Move.Kind.ROLLBACK, dryRun);
            case "cutover" -> move(Move.Kind.CUTOVER, dryRun);
            case "migrate" -> migrate(dryRun);
            case "preflight" -> start(TableGroup::preflight);
            case "backfill" -> start(TableGroup::backfill);
            case "verify" -> start(TableGroup::verify);
            case "repair" -> start(TableGroup::repair);
            case "reverse" -> start(TableGroup::reverse);
            case "checkretirement" -> startOnAllRows(TableGroup::checkRetirement);
            case "retire" -> startOnAllRows(TableGroup::retire);
            case "handback" -> handBack();
            case "pause" -> jobs().steer(Job::pause);
            case "resume" -> jobs().steer(Job::resume);
            case "stop" -> jobs().steer(Job::stop);
            case "limitrate" -> jobs().limitRate();
            default ->
                throw new NotFound(
                        ("There is no '%s' to POST for several tables. Use move, rollback, cutover, migrate, preflight, "
                                        + "backfill, verify, repair, reverse, check-retirement, retire, hand-back, pause, resume, stop or limit-rate.")
                                .formatted(operation));
        };
    }

    private Map<String, ?> move(Move.Kind kind, boolean dryRun) {
        Move move = arguments.move(kind, zones);
        return Map.of("dryRun", dryRun, "plans", dryRun ? group.plan(move) : group.move(move));
    }

    private Map<String, ?> migrate(boolean dryRun) {
        arguments.only(Arguments.SCOPE, "batches dryRun", Arguments.OPTIONS);
        Scope scope = arguments.scope(zones, false);
        int[] batches = arguments.percents("batches");
        TableGroup tables = withOptions();
        if (!dryRun) {
            List<String> warnings = SyncOperations.namesAccounts(scope)
                    ? tables.plan(Move.to(Phase.DUAL_WRITE, scope))
                            .values()
                            .iterator()
                            .next()
                            .warnings()
                    : List.of();
            return JobView.started(tables.migrate(scope, batches), warnings);
        }
        Map<String, MovePlan> plans = new LinkedHashMap<>(tables.plan(Move.to(Phase.READ_TARGET, scope)));
        plans.replaceAll((table, move) -> SyncOperations.asMigration(move, scope, batches));
        return Map.of("dryRun", true, "plans", plans);
    }

    /** Leaves out the tables that are not ready for it, and names those that were. */
    private Map<String, ?> handBack() {
        String operator = arguments.only().operator();
        GroupStatus status = group.status();
        List<String> ready = status.tables().stream()
                .filter(table -> table.next().action() == NextStep.Action.HAND_BACK)
                .map(MigrationStatus::table)
                .toList();
        if (ready.isEmpty()) {
            throw new InvalidRequestException("None of the tables is retired, plain and yet to be handed back. "
                    + status.next().advice());
        }
        ready.forEach(table -> dateline.migration(table).handBack(operator));
        return Map.of("handedBack", ready, "next", group.status().next());
    }

    private Map<String, ?> start(BiFunction<TableGroup, Scope, Job<?>> kind) {
        arguments.only(Arguments.SCOPE, Arguments.OPTIONS);
        return JobView.started(kind.apply(withOptions(), arguments.scope(zones, true)));
    }

    private Map<String, ?> startOnAllRows(Function<TableGroup, Job<?>> kind) {
        arguments.only(Arguments.OPTIONS);
        return JobView.started(kind.apply(withOptions()));
    }

    private TableGroup withOptions() {
        return arguments.lifetime().map(group::stating).orElse(group).with(arguments.options(group.options()));
    }

    private JobOperations jobs() {
        return new JobOperations("the tables " + group.tables(), group::jobs, arguments);
    }
}
