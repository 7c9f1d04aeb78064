package io.dateline.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.StoreHealth;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds out what the routes need of each store, and whether it can give that. It never connects to one. */
final class StoreChecks {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final Set<Role> required = EnumSet.noneOf(Role.class);
    private final Set<Role> used = EnumSet.noneOf(Role.class);
    private final Map<Role, String> outOfStep = new EnumMap<>(Role.class);

    StoreChecks(Collection<ServedTable> tables) {
        for (ServedTable table : tables) {
            Role holder = table.catalogs().legacy() == null ? Role.TARGET : Role.LEGACY;
            used.add(holder);
            try {
                table.control().routes().current().distinct().stream()
                        .flatMap(timeline -> timeline.segments().stream())
                        .forEach(segment -> note(segment.phase(), holder == Role.LEGACY));
            } catch (DatelineException e) {
                // An evicted instance serves nothing until it has registered again.
                outOfStep.put(holder, String.valueOf(e.getMessage()));
            }
        }
    }

    List<StoreHealth> run(@Nullable Connector legacy, Connector target) {
        return List.of(check(Role.LEGACY, legacy), check(Role.TARGET, target)).stream()
                .map(Futures::await)
                .toList();
    }

    /** A legacy that is retired, or supplied as code, is not a store to check. */
    private void note(Phase phase, boolean legacyIsAStore) {
        if (legacyIsAStore && Role.LEGACY.acknowledgesIn(phase)) {
            required.add(Role.LEGACY);
        }
        if (Role.TARGET.acknowledgesIn(phase)) {
            required.add(Role.TARGET);
        }
        if (phase != Phase.LEGACY) {
            used.add(Role.TARGET);
        }
    }

    /** Only a store that requests need is sent a query, so no other can slow the check. */
    private CompletableFuture<StoreHealth> check(Role role, @Nullable Connector connector) {
        String name = role.toString();
        if (outOfStep.containsKey(role)) {
            return completedFuture(new StoreHealth(name, StoreHealth.Need.REQUIRED, outOfStep.get(role)));
        }
        boolean needed = required.contains(role);
        if (connector == null || !used.contains(role)) {
            return completedFuture(new StoreHealth(name, StoreHealth.Need.UNUSED, null));
        }
        StoreHealth.Need need = needed ? StoreHealth.Need.REQUIRED : StoreHealth.Need.OPTIONAL;
        CqlSession session = connector.connected().map(StoreClient::session).orElse(null);
        if (session == null
                || session.getMetadata().getNodes().values().stream()
                        .noneMatch(node -> node.getOpenConnections() > 0)) {
            return completedFuture(new StoreHealth(name, need, "No node is connected."));
        }
        CompletableFuture<?> answer = needed ? ping(session) : Futures.done();
        return answer.handle((rows, error) -> new StoreHealth(
                name, need, error == null ? null : Futures.unwrap(error).toString()));
    }

    private static CompletableFuture<?> ping(CqlSession session) {
        return session.executeAsync(SimpleStatement.newInstance("SELECT release_version FROM system.local")
                        .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE)
                        .setIdempotent(true)
                        .setTimeout(TIMEOUT))
                .toCompletableFuture();
    }
}
