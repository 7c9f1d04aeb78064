package io.dateline.internal.control;

import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.LegacyCatalog;
import io.dateline.internal.mirror.Journal;
import io.dateline.internal.model.Table;
import io.dateline.internal.store.StoreClient;
import io.dateline.migration.MigrationSettings;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** What all instances of one table share, and the settings that they go by. */
record Shared(
        Catalogs catalogs,
        MigrationSettings settings,
        Clock clock,
        ControlTables tables,
        RouteStore records,
        Members members,
        CopyJobs copyJobs,
        Journal journal) {

    static Shared in(StoreClient store, Catalogs catalogs, MigrationSettings settings, Clock clock, Chores chores) {
        ControlTables tables = new ControlTables(catalogs.table(), store);
        return new Shared(
                catalogs,
                settings,
                clock,
                tables,
                new RouteStore(tables, clock),
                new Members(tables, clock),
                new CopyJobs(tables, settings, chores),
                new Journal(catalogs::table, store, settings.writeDeadline(), clock));
    }

    Table table() {
        return catalogs.table();
    }

    long now() {
        return clock.millis();
    }

    /** The stage without a verification that is too old to open a gate. */
    Stage aged(Stage stage) {
        return stage.lapsedIf(
                proof -> now() - proof.at() > settings.verificationAge().toMillis());
    }

    /** How long an instance that found no control tables may acknowledge writes without looking again. */
    Duration unregisteredLease() {
        return unregisteredPoll().multipliedBy(2);
    }

    /** How often such an instance looks. It is kept short, since a first start-up may have to wait out the lease. */
    Duration unregisteredPoll() {
        return Collections.min(List.of(settings.poll(), Duration.ofSeconds(1)));
    }

    /** Gives the table a record if it has none. The first step waits until the leases of unregistered instances end. */
    State recorded(State state) {
        long quietUntil = now() + settings.poll().multipliedBy(3).toMillis();
        return state.head().shape().isEmpty()
                ? state.shapedBy(table()).with(head -> head.withQuietUntil(quietUntil))
                : state;
    }

    /** Gives the target its tables from a row time on. */
    Head.Target provide(long from) {
        catalogs.target().provide(from);
        return new Head.Target(catalogs.target().id().orElseThrow(), from);
    }

    /** Names what would go stale unnoticed past LEGACY, if there is any. */
    Optional<String> unacknowledged() {
        TableSpec spec = table().spec();
        LegacyCatalog legacy = catalogs.legacy();
        Set<String> names = new TreeSet<>(spec.bypasses());
        if (legacy != null) {
            if (!legacy.store().session().isSchemaMetadataEnabled()) {
                legacy.store().schema().refresh();
            }
            names.addAll(legacy.views());
        }
        names.removeIf(name ->
                spec.acknowledged().stream().anyMatch(typed -> typed.strip().equalsIgnoreCase(name)));
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        ("These use the legacy table directly, so they would miss rows that only the target has, and "
                                        + "the target would miss their writes: %s. Move them onto the routed table, or list them "
                                        + "under 'acknowledge'.")
                                .formatted(String.join(", ", names)));
    }
}
