package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import io.dateline.ConfigurationException;
import io.dateline.InvalidRequestException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowSettings;
import io.dateline.spring.DateRouted;
import io.dateline.spring.autoconfigure.DatelineProperties.LayoutSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.LimitSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.RouteSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.TableSettings;
import io.dateline.sync.SyncOptions;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;

/** The application's {@code dateline.*} properties, checked and restated in core's terms. */
public final class Settings {
    private static final TableSettings NO_SETTINGS = new Binder().bindOrCreate("table", TableSettings.class);

    private final DatelineProperties properties;
    private final Object targetConnection;
    private final List<String> targetKeys;
    private final List<String> targetContactPoints;
    private final @Nullable String targetKeyspace;
    private final @Nullable DefaultConsistencyLevel targetRequestConsistency;

    Settings(ConfigurableEnvironment environment, @Nullable ClassLoader classLoader) {
        StrictBinder binder = new StrictBinder(environment);
        properties = binder.bind("dateline", DatelineProperties.class);
        targetConnection = binder.bind("dateline.target", Sessions.bootClass("CassandraProperties", classLoader));
        binder.refuseUnknown();
        targetKeys = binder.keysUnder("dateline.target");
        targetContactPoints = binder.find("dateline.target.contact-points", Bindable.listOf(String.class))
                .orElse(List.of());
        targetKeyspace = binder.find("dateline.target.keyspace-name", Bindable.of(String.class))
                .flatMap(Settings::text)
                .orElse(null);
        targetRequestConsistency = binder.find(
                        "dateline.target.request.consistency", Bindable.of(DefaultConsistencyLevel.class))
                .orElse(null);

        Set<String> sameCluster =
                Set.of("contact-points", "keyspace-name", "dialect", "consistency", "concurrency", "active-timeout");
        List<String> unused =
                targetKeys.stream().filter(key -> !sameCluster.contains(key)).toList();
        if (!hasTargetCluster() && !unused.isEmpty()) {
            throw new ConfigurationException(
                    ("dateline.target sets %s but no contact-points, so the target would be legacy's own cluster. "
                                    + "Set dateline.target.contact-points, or remove them.")
                            .formatted(unused));
        }
    }

    DatelineProperties properties() {
        return properties;
    }

    /** Boot's {@code CassandraProperties}, bound from {@code dateline.target}. */
    Object targetConnection() {
        return targetConnection;
    }

    boolean hasTargetCluster() {
        return !targetContactPoints.isEmpty();
    }

    /** Whether the target needs a store of its own, rather than being new tables beside legacy's. */
    boolean describesTarget() {
        return !targetKeys.isEmpty() || properties.tables().values().stream().anyMatch(TableSettings::legacyRetired);
    }

    @Nullable
    String targetKeyspace() {
        return targetKeyspace;
    }

    @Nullable
    ConsistencyLevel targetConsistency() {
        ConsistencyLevel stated = properties.target().consistency();
        return stated != null ? stated : targetRequestConsistency;
    }

    Limits limits() {
        LimitSettings limits = properties.limits();
        return new Limits(
                limits.maxPartitions(),
                limits.maxSortRows(),
                limits.maxGroups(),
                (int) Math.min(limits.maxDecompressedBytes().toBytes(), Integer.MAX_VALUE),
                limits.maxTables());
    }

    MigrationSettings migration() {
        DatelineProperties.ControlSettings control = properties.control();
        return new MigrationSettings(
                control.poll(),
                control.writeDeadline(),
                control.grace(),
                control.mirrorWait(),
                control.startupWait(),
                control.upkeep(),
                properties.journal().maxEntries(),
                properties.journal().maxAge(),
                control.verificationAge());
    }

    ShadowSettings shadowReads() {
        DatelineProperties.ShadowReadSettings shadow = properties.shadow();
        return new ShadowSettings(shadow.samplePercent(), shadow.concurrency(), shadow.recheck(), shadow.timeout());
    }

    SyncOptions sync() {
        DatelineProperties.SyncSettings sync = properties.sync();
        try {
            return new SyncOptions(
                    sync.rowsPerSecond(),
                    sync.yielding(),
                    sync.parallelism(),
                    sync.splits(),
                    sync.examples(),
                    sync.followInterval());
        } catch (InvalidRequestException e) {
            throw new ConfigurationException("dateline.sync." + e.getMessage(), e);
        }
    }

    void refuseOtherTables(Set<String> routed) {
        for (String name : properties.tables().keySet()) {
            List<String> named =
                    routed.stream().filter(table -> sameName(name, table)).toList();
            if (named.isEmpty()) {
                throw new ConfigurationException(
                        ("dateline.tables.%s is not the table of any @DateRouted repository. The routed tables are %s. "
                                        + "Correct the name, add the annotation, or list it in dateline.rollups.")
                                .formatted(name, routed));
            }
            if (named.size() > 1) {
                throw new ConfigurationException(
                        "dateline.tables.%s could mean any of %s, as property names ignore case and underscores. Rename one table."
                                .formatted(name, named));
            }
        }
    }

    TableSettings table(String table) {
        return properties.tables().entrySet().stream()
                .filter(entry -> sameName(entry.getKey(), table))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(NO_SETTINGS);
    }

    /** The tables that hold rollups. */
    List<String> rollups() {
        return RollupBeans.tables(properties.rollups());
    }

    /** Begins a table's description with its properties, over the layout that its annotation gives. */
    TableSpec.Builder spec(String table, DateRouted annotation) {
        if (rollups().contains(table) || table(table).rollup() != null) {
            throw new ConfigurationException(
                    table, "it has a @DateRouted repository, so it cannot be a rollup. Give the rollup its own table.");
        }
        return spec(table, annotation.split(), annotation.buckets());
    }

    TableSpec.Builder spec(String table, Split split, int buckets) {
        TableSettings settings = table(table);
        ZoneId zone = settings.zone() == null ? ZoneOffset.UTC : settings.zone();
        TableSpec.Builder spec = TableSpec.builder(table)
                .zone(zone)
                .legacy(layout(table, settings.legacy(), Split.NONE, 1))
                .target(layout(table, settings.target().layout(), split, buckets))
                .createTables(settings.createTables())
                .legacyRetired(settings.legacyRetired());
        Optional.ofNullable(settings.timeUnit()).ifPresent(spec::timeUnit);
        Optional.ofNullable(settings.ahead()).ifPresent(spec::ahead);
        Optional.ofNullable(settings.retention()).ifPresent(spec::retention);
        settings.target().options().forEach(spec::targetOption);
        text(settings.confirm()).ifPresent(spec::confirm);
        settings.acknowledge().forEach(name -> text(name).ifPresent(spec::acknowledge));
        String prefix = "dateline.tables." + table;
        if (settings.route() != null) {
            spec.route(route(prefix + ".route", settings.route(), zone));
        }
        settings.accounts()
                .forEach((account, route) ->
                        spec.route(account, route(prefix + ".accounts[" + account + "]", route, zone)));
        return spec;
    }

    private static Layout layout(String table, LayoutSettings layout, Split split, int buckets) {
        try {
            return new Layout(
                    Objects.requireNonNullElse(layout.split(), split),
                    Objects.requireNonNullElse(layout.buckets(), buckets),
                    text(layout.pattern()).orElse(null),
                    Objects.requireNonNullElse(layout.slot(), Layout.Slot.NONE));
        } catch (ConfigurationException e) {
            throw new ConfigurationException("Table " + table + ": " + e.getMessage(), e);
        }
    }

    private static Route route(String name, RouteSettings route, ZoneId zone) {
        if (route.phase() == null) {
            throw new ConfigurationException(
                    "%s has no phase. Set it to one of %s.".formatted(name, Arrays.toString(Phase.values())));
        }
        try {
            return new Route(
                    route.phase(),
                    text(route.cutover())
                            .map(text -> Route.parseCutover(text, zone))
                            .orElse(null));
        } catch (InvalidRequestException e) {
            throw new ConfigurationException(name + ".cutover: " + e.getMessage(), e);
        }
    }

    private static Optional<String> text(@Nullable String value) {
        return Optional.ofNullable(value).map(String::strip).filter(text -> !text.isEmpty());
    }

    /** As Boot compares property names, so that an environment variable can name any table. */
    private static boolean sameName(String key, String table) {
        return key.replaceAll("[-_]", "").equalsIgnoreCase(table.replace("_", ""));
    }
}
