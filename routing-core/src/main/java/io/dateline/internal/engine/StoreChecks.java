package io.dateline.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.StoreHealth;
import io.dateline.internal.catalog.SourceCatalog;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.concurrent.Workers;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.model.Role;
import io.dateline.internal.store.Connector;
import io.dateline.internal.store.StoreClient;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out what the routes need of each store, and whether it can give that. It never connects to one. */
final class StoreChecks {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final Workers workers;
    private final Set<Role> required = EnumSet.noneOf(Role.class);
    private final Set<Role> used = EnumSet.noneOf(Role.class);
    private final Map<Role, String> outOfStep = new EnumMap<>(Role.class);
    private final Map<Role, ControlTables> holders = new EnumMap<>(Role.class);

    StoreChecks(Collection<ServedTable> tables, Workers workers) {
        this.workers = workers;
        for (ServedTable table : tables) {
            SourceCatalog legacy = table.catalogs().legacy();
            Role holder = legacy == null ? Role.TARGET : Role.LEGACY;
            used.add(holder);
            holders.put(holder, table.control().shared().tables());

            try {
                table.control().routes().current().distinct().stream()
                        .flatMap(timeline -> timeline.segments().stream())
                        .forEach(segment -> note(segment.phase(), legacy != null));
            } catch (DatelineException e) {
                // An instance that was passed over serves nothing until it has registered again.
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

    /** Only a store that requests need is waited for, so no other can slow the check. */
    private CompletableFuture<StoreHealth> check(Role role, @Nullable Connector connector) {
        String name = role.toString();
        if (outOfStep.containsKey(role)) {
            return completedFuture(new StoreHealth(name, StoreHealth.Need.REQUIRED, outOfStep.get(role), null));
        }
        if (connector == null || !used.contains(role)) {
            return completedFuture(new StoreHealth(name, StoreHealth.Need.UNUSED, null, null));
        }
        StoreHealth.Need need = required.contains(role) ? StoreHealth.Need.REQUIRED : StoreHealth.Need.OPTIONAL;
        StoreClient store = connector.connected().orElse(null);
        if (store == null
                || store.session().getMetadata().getNodes().values().stream()
                        .noneMatch(node -> node.getOpenConnections() > 0)) {
            return completedFuture(new StoreHealth(name, need, "No node is connected.", null));
        }
        if (need == StoreHealth.Need.OPTIONAL) {
            return completedFuture(new StoreHealth(name, need, null, null));
        }
        return ping(store)
                .handle((rows, error) -> Optional.ofNullable(error)
                        .map(failure -> Futures.unwrap(failure).toString()))
                .thenCombine(
                        limitation(role),
                        (problem, limitation) ->
                                new StoreHealth(name, need, problem.orElse(null), limitation.orElse(null)));
    }

    /** Reads one of Dateline's own rows at the level of the application's requests, where the store has such a table. */
    private static CompletableFuture<?> ping(StoreClient store) {
        Optional<String> own = Stream.of(ControlTables.ROUTES, TargetCatalog.TABLE)
                .filter(table -> store.schema()
                        .cached()
                        .flatMap(keyspace -> keyspace.getTable(table))
                        .isPresent())
                .findFirst();
        SimpleStatement select = own.map(table -> SimpleStatement.newInstance("SELECT version FROM "
                                + Ddl.qualified(store.keyspace(), table) + " WHERE name = '/' LIMIT 1")
                        .setConsistencyLevel(store.readLevel(null)))
                .orElseGet(() -> SimpleStatement.newInstance("SELECT release_version FROM system.local LIMIT 1")
                        .setConsistencyLevel(ConsistencyLevel.LOCAL_ONE));
        return store.session()
                .executeAsync(select.setIdempotent(true).setTimeout(TIMEOUT))
                .toCompletableFuture();
    }

    private CompletableFuture<Optional<String>> limitation(Role role) {
        ControlTables tables = holders.get(role);
        if (tables == null) {
            return completedFuture(Optional.empty());
        }
        Optional<String> unanswered =
                Optional.of("The routes could not be read in every datacenter just now, as moves and jobs need.");
        return CompletableFuture.supplyAsync(tables::shortage, workers.blocking())
                .exceptionally(failure -> unanswered)
                .completeOnTimeout(unanswered, TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
    }
}
