package io.dateline.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.dateline.ConfigurationException;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
import io.dateline.internal.store.Futures;
import io.dateline.internal.store.StoreClient;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Applies the routes in a table's settings to its record. No gate stands in their way, so a token does. */
final class FixedRoute {
    private final Shared shared;
    private final Table table;
    private final Routes routes;
    private final String confirm;

    FixedRoute(Shared shared, TableSpec.FixedRoutes settings) {
        this.shared = shared;
        this.table = shared.table();
        this.routes = Routes.fixed(table, settings);
        this.confirm = Objects.toString(settings.confirm(), "").strip();
    }

    Routes routes() {
        return routes;
    }

    /** The record's routes with these as their goals. */
    RouteMap aim(State state) {
        RouteMap aimed = state.map().aimedAt(routes);
        return aimed.routes(Stage::goal).equals(state.map().routes(Stage::goal)) ? state.map() : aimed;
    }

    /**
     * Records the move, if the routes differ.
     *
     * @param targetReached whether the target can be asked if it is empty
     * @throws ConfigurationException if the move could hide rows, and is not confirmed
     */
    State apply(State state, boolean targetReached, String by) {
        State moved = state.shapedBy(table).withMap(aim(state));
        if (moved.version() == state.version()) {
            return state;
        }
        List<String> hidden = hidden(moved.map(), targetReached);
        String token = token(state.map(), moved.map());
        if (hidden.isEmpty()) {
            // Instances that have yet to register can do no harm to such a move, so it need not wait for them.
            moved = moved.with(head -> head.withQuietUntil(0));
        } else if (!confirm.equalsIgnoreCase(token)) {
            throw new ConfigurationException(
                    table.name(),
                    ("its fixed route takes reads off a store whose table is not empty, and nothing has checked that the other "
                                    + "store has these rows:\n%s\nIf it has them, or they may be hidden, set confirm: %s%s. "
                                    + "Otherwise remove the fixed route and move at run time, where a verification guards the step.")
                            .formatted(
                                    String.join("\n", hidden),
                                    token,
                                    confirm.isEmpty() ? "" : " (the token now set is for another change)"));
        }
        String detail = routes.cohorts().get(0)
                + (routes.overrides().isEmpty()
                        ? ""
                        : ", and %d accounts with their own"
                                .formatted(routes.overrides().size()))
                + (hidden.isEmpty() ? "" : ", confirmed by " + token);
        return moved.noting(by, AuditEntry.Action.FIXED_ROUTE, detail);
    }

    /** A line for each run of rows whose reads would leave a store that may be the only one to have them. */
    private List<String> hidden(RouteMap aimed, boolean targetReached) {
        Map<List<Object>, Boolean> occupied = new HashMap<>();
        List<String> lines = new ArrayList<>();
        for (RouteMap.Group group : aimed.groups()) {
            for (Track.Span span : group.track().spans()) {
                Stage stage = span.stage();
                Role from = Role.primaryIn(stage.phase());
                boolean atRisk = from != Role.primaryIn(stage.goal())
                        && (from == Role.LEGACY || (stage.wasTarget() && !stage.verified()));
                if (atRisk
                        && occupied.computeIfAbsent(
                                List.of(from, span.times()),
                                absent -> (from == Role.TARGET && !targetReached) || mayHaveRows(from, span.times()))) {
                    lines.add("  rows of %s%s that only %s has"
                            .formatted(
                                    describe(group),
                                    table.time() == null ? "" : " dated " + span.times(),
                                    from == Role.LEGACY ? "legacy" : "the target"));
                }
            }
        }
        return lines;
    }

    private boolean mayHaveRows(Role role, TimeRange times) {
        if (role == Role.LEGACY && table.spec().supplied() != null) {
            return true;
        }
        try {
            Side side = Futures.await(shared.catalogs().side(role, shared.table(), times));
            StoreClient store = side.store();
            return side.tables().overlapping(times).stream().anyMatch(physical -> {
                String select = "SELECT " + physical.columnCql(0) + " FROM " + physical.cql() + " LIMIT 1";
                return !Futures.await(store.control(
                                physical.name(), store.controlStatement(select).setIdempotent(true)))
                        .isEmpty();
            });
        } catch (StoreException tooManyTombstonesOrDown) {
            return true;
        }
    }

    private static String describe(RouteMap.Group group) {
        if (!group.cohorts().isEmpty()) {
            return (group.cohorts().size() == Routes.COHORTS
                            ? "all accounts"
                            : group.cohorts().size() + "% of accounts")
                    + " (bar any with a route of their own)"
                    + (group.accounts().isEmpty() ? "" : " and " + Scope.accounts(group.accounts()));
        }
        return Scope.accounts(group.accounts()).toString();
    }

    /** Depends on the goals alone, so that it holds while an earlier move finishes. */
    private String token(RouteMap before, RouteMap after) {
        String change = Stream.of(before, after)
                .map(map -> map.routes(Stage::goal))
                .map(goals -> goals.cohorts() + " " + new TreeMap<>(goals.overrides()))
                .collect(joining("\n", table.name() + "\n", ""));
        // The letters keep YAML from reading it as a number.
        return "ok-" + UUID.nameUUIDFromBytes(change.getBytes(UTF_8)).toString().substring(24);
    }
}
