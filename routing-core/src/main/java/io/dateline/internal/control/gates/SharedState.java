package io.dateline.internal.control.gates;

import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.catalog.LegacyCatalog;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.membership.Registrations;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.control.record.RouteRecord;
import io.dateline.internal.control.record.RouteStore;
import io.dateline.internal.control.record.Stage;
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
public record SharedState(
        Catalogs catalogs,
        MigrationSettings settings,
        Clock clock,
        ControlTables tables,
        RouteStore records,
        Registrations members,
        CopyJobs copyJobs,
        Journal journal) {

    public static SharedState in(
            StoreClient store, Catalogs catalogs, MigrationSettings settings, Clock clock, PeriodicTasks tasks) {
        ControlTables tables = new ControlTables(catalogs.table(), store);
        return new SharedState(
                catalogs,
                settings,
                clock,
                tables,
                new RouteStore(tables, clock),
                new Registrations(tables, clock),
                new CopyJobs(tables, settings, tasks),
                new Journal(catalogs::table, store, settings.writeDeadline(), clock));
    }

    public Table table() {
        return catalogs.table();
    }

    public long now() {
        return clock.millis();
    }

    /** The stage without a verification that is too old to open a gate. */
    public Stage aged(Stage stage) {
        return stage.lapsedIf(
                proof -> now() - proof.at() > settings.verificationAge().toMillis());
    }

    /** How long an instance that found no control tables may acknowledge writes without looking again. */
    public Duration unregisteredLease() {
        return unregisteredPoll().multipliedBy(2);
    }

    /** How often such an instance looks. It is kept short, since a first start-up may have to wait out the lease. */
    public Duration unregisteredPoll() {
        return Collections.min(List.of(settings.poll(), Duration.ofSeconds(1)));
    }

    /** Gives the table a record if it has none. The first step waits until the leases of unregistered instances end. */
    public RouteRecord recorded(RouteRecord state) {
        long quietUntil = now() + settings.poll().multipliedBy(3).toMillis();
        return state.head().shape().isEmpty()
                ? state.shapedBy(table()).with(head -> head.withQuietUntil(quietUntil))
                : state;
    }

    /** Gives the target its tables from a row time on. */
    public RecordHead.Target provide(long from) {
        catalogs.target().provide(from);
        return new RecordHead.Target(catalogs.target().id().orElseThrow(), from);
    }

    /** Names what would go stale unnoticed past LEGACY, if there is any. */
    public Optional<String> unacknowledged() {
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
