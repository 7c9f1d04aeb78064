package io.dateline.internal.control.upkeep;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dateline.Phase;
import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.route.ReadRoutes;
import io.dateline.internal.route.Routes;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The routes that reads go by. Rows in READ_TARGET are read from legacy while the target is known to differ from it, or
 * awaits the repair after a change of schema. That is HANDOVER, which is safe beside READ_TARGET.
 */
public final class DetouredRoutes implements ReadRoutes {
    private final TableAgent agent;
    private final SchemaRepairs repairs;
    private volatile Detour detour = new Detour(RouteMap.LEGACY, false, null);

    /** Has no routes if no row is read from elsewhere than its phase says. */
    private record Detour(
            RouteMap map, boolean repairOwed, @Nullable Routes routes) {}

    public DetouredRoutes(TableAgent agent, SchemaRepairs repairs) {
        this.agent = agent;
        this.repairs = repairs;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A map is replaced only when the routes change.
    public Routes current() {
        Routes served = agent.routes().current();
        RouteMap map = agent.state().map();
        boolean owed = repairs.isOwed();
        Detour known = detour;
        if (known.map() != map || known.repairOwed() != owed) {
            Predicate<Stage> leaves = stage -> leavesTarget(stage, owed);
            known = new Detour(
                    map,
                    owed,
                    map.any(leaves) ? map.routes(stage -> leaves.test(stage) ? Phase.HANDOVER : stage.phase()) : null);
            detour = known;
        }
        return Objects.requireNonNullElse(known.routes(), served);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Routes are replaced only when they change.
    public CompletableFuture<Routes> confirmed(Function<Routes, Set<Phase>> phases) {
        // The lease is looked at first, since one that is renewed later says nothing of routes that were taken before.
        if (agent.hasFreshLease()) {
            return completedFuture(current());
        }
        Routes seen = current();
        return agent.leaseToRead(phases.apply(seen))
                .thenCompose(leased -> current() == seen ? completedFuture(seen) : confirmed(phases));
    }

    /** Another instance may already have rows in TARGET that are heading there. */
    private static boolean leavesTarget(Stage stage, boolean repairOwed) {
        return stage.phase() == Phase.READ_TARGET
                && !stage.wasTarget()
                && stage.goal() != Phase.TARGET
                && (stage.refuted() || (repairOwed && !stage.unchecked()));
    }
}
