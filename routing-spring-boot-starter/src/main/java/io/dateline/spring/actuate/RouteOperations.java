package io.dateline.spring.actuate;

import io.dateline.InvalidRequestException;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.Scope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The endpoint's operations on one table's routes. */
record RouteOperations(ManagedTable table, Arguments arguments) {
    private static final int MOST_ACCOUNTS_SHOWN = 10_000;

    /** Every route or, for listed accounts, theirs as this instance serves them. */
    Map<String, ?> show() {
        List<String> accounts =
                Scope.split(arguments.only("accounts").text("accounts").orElse(""));
        if (accounts.isEmpty()) {
            return Map.of("routes", table.migration().status().routes());
        }
        if (accounts.size() > MOST_ACCOUNTS_SHOWN) {
            throw new InvalidRequestException("Ask for at most " + MOST_ACCOUNTS_SHOWN + " accounts' routes at once.");
        }
        Map<String, List<MigrationStatus.Stretch>> routes = new LinkedHashMap<>();
        accounts.forEach(account -> routes.put(account, table.migration().routeOf(account)));
        return Map.of("accounts", routes);
    }

    Map<String, ?> move(Move.Kind kind, boolean dryRun) {
        Move move = arguments.move(kind, Set.of(table.zone()));
        Migration migration = table.migration();
        return Map.of("dryRun", dryRun, "plan", dryRun ? migration.plan(move) : migration.move(move));
    }

    Map<String, ?> handBack() {
        table.migration().handBack(arguments.only().operator());
        return Map.of("next", table.migration().status().next());
    }

    Map<String, ?> evict(boolean dryRun) {
        String id = arguments.only("instance dryRun").required("instance");
        String summary = table.migration().planEviction(id);
        if (!dryRun) {
            table.migration().evict(id, arguments.operator());
        }
        return Map.of("dryRun", dryRun, "plan", new MovePlan(summary, List.of(), null, List.of(), List.of()));
    }
}
