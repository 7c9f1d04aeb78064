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
import io.dateline.internal.layout.TableNames;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.KeyspaceSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.LayoutSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.LimitSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.RouteSettings;
import io.dateline.spring.autoconfigure.DatelineProperties.TableSettings;
import io.dateline.sync.SyncOptions;
import java.io.IOException;
import java.net.URL;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;

/** The application's {@code dateline.*} properties, checked and restated in core's terms. */
public final class Settings {
    static final TableSettings NO_SETTINGS = new Binder().bindOrCreate("table", TableSettings.class);

    private final DatelineProperties properties;
    private final List<TableEntry> tables = new ArrayList<>();
    private final Map<String, KeyspaceSettings> keyspaces = new TreeMap<>();
    private final Object targetConnection;
    private final List<String> targetKeys;
    private final List<String> targetContactPoints;
    private final @Nullable URL targetBundle;
    private final @Nullable String targetKeyspace;
    private final @Nullable DefaultConsistencyLevel targetRequestConsistency;

    Settings(ConfigurableEnvironment environment, @Nullable ClassLoader classLoader) {
        StrictBinder binder = new StrictBinder(environment);
        properties = binder.bind("dateline", DatelineProperties.class);
        targetConnection = binder.bind("dateline.target", Sessions.bootClass("CassandraProperties", classLoader));
        binder.refuseUnknown();
        Map<String, TableSettings> listed = new LinkedHashMap<>(properties.tables());
        binder.bareTables().forEach(key -> listed.putIfAbsent(key, NO_SETTINGS));
        merged(listed, NO_SETTINGS).forEach((key, table) -> tables.add(TableEntry.of(key, table)));
        merged(properties.keyspaces(), null)
                .forEach((key, keyspace) ->
                        keyspaces.put(TableName.exact("dateline.keyspaces", key.replace('-', '_')), keyspace));
        if (!exceptTables().isEmpty() && !routesWholeKeyspaces()) {
            throw new ConfigurationException(
                    "dateline.except-tables has no effect without dateline.all-tables. Set that, or remove it.");
        }
        targetKeys = binder.keysUnder("dateline.target");
        targetContactPoints = binder.find("dateline.target.contact-points", Bindable.listOf(String.class))
                .orElse(List.of());
        targetKeyspace = binder.find("dateline.target.keyspace-name", Bindable.of(String.class))
                .flatMap(Settings::text)
                .orElse(null);
        targetRequestConsistency = binder.find(
                        "dateline.target.request.consistency", Bindable.of(DefaultConsistencyLevel.class))
                .orElse(null);

        if (text(properties.legacy().secureConnectBundle()).isPresent()) {
            throw new ConfigurationException(
                    "dateline.legacy.secure-connect-bundle has no effect, since legacy is the application's own session. Remove it, and give that session its bundle as you would without Dateline.");
        }
        targetBundle = text(properties.target().secureConnectBundle())
                .map(location -> bundleAt(location, classLoader))
                .orElse(null);
        if (targetBundle != null && !targetContactPoints.isEmpty()) {
            throw new ConfigurationException(
                    "dateline.target has both contact-points and a secure-connect-bundle, which has addresses of its own. Remove one of them.");
        }
        Set<String> sameCluster = Set.of(
                "contact-points",
                "secure-connect-bundle",
                "keyspace-name",
                "dialect",
                "consistency",
                "concurrency",
                "active-timeout",
                "max-in-partitions",
                "max-in-product");
        List<String> unused =
                targetKeys.stream().filter(key -> !sameCluster.contains(key)).toList();
        if (!hasTargetCluster() && !unused.isEmpty()) {
            throw new ConfigurationException(
                    ("dateline.target sets %s but no contact-points, so the target would be legacy's own cluster. "
                                    + "Set dateline.target.contact-points or secure-connect-bundle, or remove them.")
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
        return !targetContactPoints.isEmpty() || targetBundle != null;
    }

    @Nullable
    URL targetBundle() {
        return targetBundle;
    }

    /** The target connects late, so a wrong location would otherwise show only at the first move. */
    private static URL bundleAt(String location, @Nullable ClassLoader classLoader) {
        Resource bundle = location.matches("(classpath|file):.*")
                ? new DefaultResourceLoader(classLoader).getResource(location)
                : new FileSystemResource(location);
        String problem =
                "dateline.target.secure-connect-bundle is '%s', where there is no file to read. Give the path of the zip file, or its classpath: location."
                        .formatted(location);
        if (!bundle.isReadable()) {
            throw new ConfigurationException(problem);
        }
        try {
            return bundle.getURL();
        } catch (IOException e) {
            throw new ConfigurationException(problem, e);
        }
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

    List<TableEntry> tables() {
        return tables;
    }

    /** By their exact names. */
    Map<String, KeyspaceSettings> keyspaces() {
        return keyspaces;
    }

    /** Exact names in the target, by those in legacy. */
    Map<String, String> targetKeyspaces() {
        Map<String, String> renamed = new TreeMap<>();
        keyspaces.forEach((name, keyspace) -> text(keyspace.target())
                .ifPresent(
                        typed -> renamed.put(name, TableName.exact("dateline.keyspaces." + name + ".target", typed))));
        return renamed;
    }

    List<String> exceptTables() {
        return properties.exceptTables().stream()
                .flatMap(name -> text(name).stream())
                .toList();
    }

    /** Whether any table is routed by the settings alone. */
    boolean routesTables() {
        return !tables.isEmpty() || !rollups().isEmpty() || routesWholeKeyspaces();
    }

    private boolean routesWholeKeyspaces() {
        return properties.allTables() || keyspaces.values().stream().anyMatch(KeyspaceSettings::allTables);
    }

    /** The tables that hold rollups. */
    List<String> rollups() {
        return RollupBeans.tables(properties.rollups());
    }

    /** Tells the names of the physical tables that the settings give a table in legacy. */
    static Predicate<String> partsOf(TableName table, TableSettings settings) {
        TableNames names =
                new TableNames(table.name(), layout(table, settings.legacy(), Split.NONE, 1), ZoneOffset.UTC);
        return name -> names.periodOf(name).isPresent();
    }

    /** Begins a table's description with its properties, over what its annotations give. */
    static TableSpec.Builder spec(TableName table, TableSettings settings, RoutedEntity.Shape annotated) {
        if (differ(settings.split(), settings.target().split())
                || differ(settings.buckets(), settings.target().buckets())) {
            throw new ConfigurationException(
                    table.toString(),
                    "split and buckets mean the same as target.split and target.buckets, but they differ. Keep one of each.");
        }
        Split split = Objects.requireNonNullElse(settings.split(), annotated.split());
        int buckets = Objects.requireNonNullElse(settings.buckets(), annotated.buckets());
        ZoneId zone = settings.zone() == null ? ZoneOffset.UTC : settings.zone();
        TableSpec.Builder spec = TableSpec.builder(table.name())
                .zone(zone)
                .legacy(layout(table, settings.legacy(), Split.NONE, 1))
                .target(layout(table, settings.target().layout(), split, buckets))
                .createTables(settings.createTables())
                .legacyRetired(settings.legacyRetired());
        Optional.ofNullable(table.keyspace()).ifPresent(spec::keyspace);
        text(settings.time()).or(annotated::time).ifPresent(spec::time);
        text(settings.account()).or(annotated::account).ifPresent(spec::account);
        annotated.compressed().forEach(spec::compressed);
        settings.compressed().forEach(column -> text(column).ifPresent(spec::compressed));
        Optional.ofNullable(settings.timeUnit()).ifPresent(spec::timeUnit);
        Optional.ofNullable(settings.ahead()).map(Settings::longest).ifPresent(spec::ahead);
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

    private static Duration longest(Period period) {
        return Duration.ofDays(period.getYears() * 366L + period.getMonths() * 31L + period.getDays());
    }

    private static boolean differ(@Nullable Object one, @Nullable Object other) {
        return one != null && other != null && !one.equals(other);
    }

    private static Layout layout(TableName table, LayoutSettings layout, Split split, int buckets) {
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

    static Optional<String> text(@Nullable String value) {
        return Optional.ofNullable(value).map(String::strip).filter(text -> !text.isEmpty());
    }

    /** The same for every spelling of a property's name. */
    static String letters(String key) {
        return key.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }

    /** Boot gives each spelling of a key an entry, all with the same settings. A variable's has lost its underscores. */
    private static <T> Map<String, T> merged(Map<String, T> entries, @Nullable T bare) {
        Map<String, T> merged = new TreeMap<>();
        for (List<Map.Entry<String, T>> same : entries.entrySet().stream()
                .collect(Collectors.groupingBy(entry -> letters(entry.getKey())))
                .values()) {
            merged.put(
                    Collections.max(
                                    same,
                                    Comparator.comparingInt(
                                            entry -> entry.getKey().length()))
                            .getKey(),
                    same.stream()
                            .filter(entry -> !entry.getValue().equals(bare))
                            .findFirst()
                            .orElse(same.get(0))
                            .getValue());
        }
        return merged;
    }
}
