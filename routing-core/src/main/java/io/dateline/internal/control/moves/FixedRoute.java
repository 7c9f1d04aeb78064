package io.dateline.internal.control.moves;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.dateline.ConfigurationException;
import io.dateline.Phase;
import io.dateline.StoreException;
import io.dateline.internal.catalog.Side;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.control.record.Track;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the routes in a table's settings to its record. No gate stands in their way, so a token does. */
public final class FixedRoute {
    private static final Logger LOG = LoggerFactory.getLogger(FixedRoute.class);

    private final SharedState shared;
    private final Table table;
    private final Routes routes;
    private final String confirm;

    public FixedRoute(SharedState shared, TableConfig.FixedRoutes settings) {
        this.shared = shared;
        this.table = shared.table();
        this.routes = Routes.fixed(table, settings);
        this.confirm = Objects.toString(settings.confirm(), "").strip();
    }

    public Routes routes() {
        return routes;
    }

    /** The record's routes with these as their goals. */
    public RouteMap aim(RouteRecord state) {
        RouteMap aimed = state.map().aimedAt(routes);
        return aimed.routes(Stage::goal).equals(state.map().routes(Stage::goal)) ? state.map() : aimed;
    }

    /**
     * Records the move, if the routes differ. Where only an empty legacy table allows it, the move goes no further than
     * SHADOW_READ: until then another instance may write a row to legacy alone. {@link #finish} takes it from there.
     *
     * @param targetReached whether the target can be asked if it is empty
     * @throws ConfigurationException if the move could hide rows, and is not confirmed
     */
    public RouteRecord apply(RouteRecord state, boolean targetReached, String by) {
        RouteRecord shaped = state.shapedBy(table);
        RouteMap aimed = aim(state);
        if (aimed.equals(state.map())) {
            return state;
        }
        String token = token(state.map(), aimed);
        boolean confirmed = confirm.equalsIgnoreCase(token);
        List<String> hidden = hidden(aimed, targetReached, confirmed);
        if (hidden.isEmpty()) {
            aimed = aimed.withStages(stage -> {
                if (!leavesLegacy(stage)) {
                    return stage;
                }
                // Verified rows take the gates, which find out whether the verification still holds.
                return isProven(stage)
                        ? stage.headingFor(stage.goal(), false)
                        : stage.headingFor(Phase.SHADOW_READ, true);
            });
            // Instances that have yet to register can do no harm to such a move, so it need not wait for them.
            shaped = shaped.with(head -> head.withQuietUntil(0));
        } else if (!confirmed) {
            throw new ConfigurationException(
                    table.name(),
                    ("its fixed route takes reads off a store whose table is not empty, and nothing has checked that the other "
                                    + "store has these rows:\n%s\nRemove the fixed route and move at run time, where a "
                                    + "verification guards the step. Or, if you have checked that the other store has them, or no "
                                    + "one will read them again, set confirm: %s%s.")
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
        return shaped.changing(aimed, by, AuditEntry.Action.FIXED_ROUTE, detail);
    }

    /** Whether the record's goals are short of these routes, for rows whose reads they take off legacy. */
    public boolean isUnfinished(RouteRecord state) {
        RouteMap aimed = aim(state);
        return !aimed.equals(state.map()) && aimed.any(FixedRoute::leavesLegacy);
    }

    /**
     * Records the rest of the move, if legacy is still empty. Call it once the rows have settled in SHADOW_READ on every
     * instance, registered or not: any row that legacy takes from then on reaches the target too.
     */
    public RouteRecord finish(RouteRecord state, String by) {
        if (!isUnfinished(state)) {
            return state;
        }
        RouteMap aimed = aim(state);
        if (hidden(aimed, true, false).isEmpty()) {
            return state.changing(aimed, by, AuditEntry.Action.FIXED_ROUTE, "It goes on, since legacy is still empty");
        }
        String detail =
                "Its fixed route stops in SHADOW_READ, since another instance has written rows that only legacy "
                        + "may have. Backfill and verify them, and the next start-up goes on. Until then no instance with this route starts.";
        LOG.warn("Table {}: {}", table.name(), detail);
        return state.noting(by, AuditEntry.Action.MOVE_ENDED, detail);
    }

    private static boolean leavesLegacy(Stage stage) {
        return Role.primaryIn(stage.phase()) == Role.LEGACY && Role.primaryIn(stage.goal()) == Role.TARGET;
    }

    private boolean isProven(Stage stage) {
        return shared.aged(stage).proof() != null;
    }

    /** A line for each run of rows whose reads would leave a store that may be the only one to have them. */
    private List<String> hidden(RouteMap aimed, boolean targetReached, boolean evenIfProven) {
        Map<List<Object>, Boolean> occupied = new HashMap<>();
        List<String> lines = new ArrayList<>();
        for (RouteMap.Group group : aimed.groups()) {
            for (Track.Span span : group.track().spans()) {
                Stage stage = span.stage();
                Role from = Role.primaryIn(stage.phase());
                boolean atRisk = from != Role.primaryIn(stage.goal())
                        && (from == Role.LEGACY ? evenIfProven || !isProven(stage) : stage.wasTarget());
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
        if (role == Role.LEGACY && table.legacyKind().hasOwnWriters()) {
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
        return token(change);
    }

    /** What an operator sets {@code confirm} to, in order to accept this change and no other. */
    public static String token(String change) {
        // The letters keep YAML from reading it as a number.
        return "ok-" + UUID.nameUUIDFromBytes(change.getBytes(UTF_8)).toString().substring(24);
    }
}
