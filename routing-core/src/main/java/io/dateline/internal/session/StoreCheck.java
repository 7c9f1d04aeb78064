package io.dateline.internal.session;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import java.time.Duration;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Has a store check a statement and describe it. Where each store serves some rows, neither needs the other for this. */
record StoreCheck(SessionTable owner, Table table, CqlText text, Caller caller) {
    private static final Duration BEFORE_ASKING_THE_OTHER = Duration.ofMillis(250);

    CompletableFuture<Definitions> run() {
        Set<Phase> phases = owner.routes().current().phases();
        boolean hasLegacy = owner.catalogs().legacy() != null;
        // Once rows are in TARGET, legacy may be down or gone. But Keyspaces refuses much CQL that can be routed to it.
        boolean limited = owner.catalogs()
                .target()
                .loaded()
                .filter(side -> side.store().capabilities().isKeyspaces())
                .isPresent();
        Role usual = !hasLegacy || (phases.contains(Phase.TARGET) && !limited) ? Role.TARGET : Role.LEGACY;
        CompletableFuture<Definitions> first = ask(usual);
        if (!hasLegacy || phases.stream().allMatch(phase -> Role.primaryIn(phase) == usual)) {
            return first;
        }
        CompletableFuture<Definitions> answer = new CompletableFuture<>();
        first.handle((checked, error) -> error == null
                        ? answer.complete(checked)
                        : DriverErrors.isInvalid(error) && answer.completeExceptionally(error))
                .completeOnTimeout(false, BEFORE_ASKING_THE_OTHER.toMillis(), TimeUnit.MILLISECONDS)
                .thenRunAsync(
                        () -> {
                            if (!answer.isDone()) {
                                askInstead(usual.other(), first).whenComplete(Futures.completing(answer));
                            }
                        },
                        owner.workers().compute());
        return answer;
    }

    /** The stores may differ in the CQL that they know, so this one's refusal counts only if the first gives no answer. */
    private CompletableFuture<Definitions> askInstead(Role role, CompletableFuture<Definitions> first) {
        return ask(role)
                .exceptionallyCompose(error -> first.exceptionallyCompose(
                        firstError -> failedFuture(DriverErrors.isInvalid(error) ? error : firstError)));
    }

    private CompletableFuture<Definitions> ask(Role role) {
        return owner.workers()
                .then(Futures.attempt(() -> owner.catalogs().side(role, table, new TimeRange(0, 0))), side -> {
                    PhysicalTable physical = side.tables().tables().stream()
                            .max(Comparator.comparingLong(each -> each.period().from()))
                            .orElseThrow(() -> new InvalidRequestException(
                                    table.name(), "the %s store has no table for it yet.".formatted(role)));
                    return owner.workers()
                            .then(
                                    side.store().describe(physical.name(), PhysicalCql.toCheck(text, physical)),
                                    checked -> completedFuture(
                                            Definitions.of(text, physical, checked, caller.columns(table))));
                });
    }
}
