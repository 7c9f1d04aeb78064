package io.dateline.internal.control.record;

import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.layout.TableNames;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import io.dateline.migration.MigrationSettings;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a process that is not the application needs to know of a table in order to sync it or write to it. Every
 * instance of the application stores its own as it registers. A stored format, with durations in milliseconds.
 *
 * @param accountFunction null unless the account comes from a function
 * @param upkeep null if an earlier release stored it
 */
public record Definition(
        String table,
        @Nullable String time,
        @Nullable TimeUnit timeUnit,
        String zone,
        @Nullable String account,
        @Nullable Code accountFunction,
        Layout legacy,
        Layout target,
        List<String> compressed,
        boolean createTables,
        int maxDecompressedBytes,
        long poll,
        long writeDeadline,
        long grace,
        @Nullable Upkeep upkeep) {

    /** Among the names that a spec acknowledges, it says that the spec was made from a definition. No table has this name. */
    private static final String COPY = "(stored definition)";

    private static final String KEY_SUFFIX = "/definition";

    /**
     * What an instance needs in order to take steps and create tables as the application would. Retention is left out, so
     * that only the application drops a table.
     */
    public record Upkeep(
            List<String> acknowledged,
            long ahead,
            Map<String, String> targetOptions,
            int maxTables,
            long mirrorWait,
            long interval,
            long journalEntries,
            long journalAge,
            long verificationAge) {}

    /**
     * Code cannot be stored, only named.
     *
     * @param className null unless a new instance of the class is sure to behave as the application's does
     */
    public record Code(@Nullable String className) {
        static Code of(Object function) {
            Class<?> type = function.getClass();
            boolean stateless = type.getSuperclass() == Object.class
                    && Arrays.stream(type.getDeclaredFields())
                            .allMatch(field -> Modifier.isStatic(field.getModifiers()));
            boolean constructible = Modifier.isPublic(type.getModifiers())
                    && Arrays.stream(type.getConstructors()).anyMatch(made -> made.getParameterCount() == 0);
            return new Code(stateless && constructible ? type.getName() : null);
        }
    }

    /** Blocks. Takes the table's name as typed. */
    public static Definition read(StoreClient legacy, String table) {
        SharedDocuments<Definition> documents = documents(legacy);
        String name = table.strip();
        if (!documents.tableExists()) {
            throw missing(legacy, name);
        }
        return documents
                .read(key(name))
                .or(() -> documents.read(key(name.toLowerCase(Locale.ROOT))))
                .orElseThrow(() -> missing(legacy, name))
                .value();
    }

    /** The definition of the table with this exact name, or of the one that it is a period table of. Blocks. */
    public static Optional<Definition> covering(StoreClient legacy, String table) {
        SharedDocuments<Definition> documents = documents(legacy);
        if (!documents.tableExists()) {
            return Optional.empty();
        }
        Optional<Definition> own = documents.read(key(table)).map(SharedDocuments.Versioned::value);
        // The name of a period table has its date.
        if (own.isPresent() || table.chars().noneMatch(Character::isDigit)) {
            return own;
        }
        return documents.names().stream()
                .filter(name -> name.endsWith(KEY_SUFFIX))
                .flatMap(name -> documents.read(name).stream())
                .map(SharedDocuments.Versioned::value)
                .filter(other -> new TableNames(other.table, other.legacy, ZoneId.of(other.zone))
                        .periodOf(table)
                        .isPresent())
                .findFirst();
    }

    /** Does nothing for a spec that was made from a definition, which the application may have replaced since. */
    public static void store(Catalogs catalogs, MigrationSettings settings) {
        TableConfig spec = catalogs.table().spec();
        if (catalogs.legacy() == null || spec.acknowledges(COPY)) {
            return;
        }
        Definition definition = new Definition(
                spec.name(),
                spec.time(),
                spec.timeUnit(),
                spec.zone().getId(),
                spec.account(),
                spec.accountFunction() == null ? null : Code.of(spec.accountFunction()),
                spec.legacy(),
                spec.target(),
                spec.compressed().stream().sorted().toList(),
                spec.upkeep().createTables(),
                catalogs.target().limits().maxDecompressedBytes(),
                settings.poll().toMillis(),
                settings.writeDeadline().toMillis(),
                settings.grace().toMillis(),
                new Upkeep(
                        spec.acknowledged().stream().sorted().toList(),
                        spec.upkeep().ahead().toMillis(),
                        new TreeMap<>(spec.upkeep().options()),
                        catalogs.target().limits().maxTables(),
                        settings.mirrorWait().toMillis(),
                        settings.upkeep().toMillis(),
                        settings.journalEntries(),
                        settings.journalAge().toMillis(),
                        settings.verificationAge().toMillis()));
        documents(catalogs.legacy().store()).update(key(spec.name()), stored -> definition);
    }

    /** A table of which nothing is known but its name. Opening it stores no definition. */
    public static TableSpec.Builder undefined(String table) {
        return TableSpec.builder(table).acknowledge(COPY);
    }

    /** The table, but for its account function. */
    public TableSpec.Builder spec() {
        TableSpec.Builder spec = undefined(table)
                .zone(ZoneId.of(zone))
                .legacy(legacy)
                .target(target)
                .createTables(createTables);
        if (time != null) {
            spec.time(time);
        }
        if (timeUnit != null) {
            spec.timeUnit(timeUnit);
        }
        if (account != null) {
            spec.account(account);
        }
        compressed.forEach(spec::compressed);
        if (upkeep != null) {
            spec.ahead(Duration.ofMillis(upkeep.ahead()));
            upkeep.acknowledged().forEach(spec::acknowledge);
            upkeep.targetOptions().forEach(spec::targetOption);
        }
        return spec;
    }

    public Limits limits() {
        Limits limits = Limits.DEFAULT.withMaxDecompressedBytes(maxDecompressedBytes);
        return upkeep == null ? limits : limits.withMaxTables(upkeep.maxTables());
    }

    public MigrationSettings settings() {
        MigrationSettings settings = MigrationSettings.DEFAULT
                .withPoll(Duration.ofMillis(poll))
                .withDeadlineAndGrace(Duration.ofMillis(writeDeadline), Duration.ofMillis(grace));
        return upkeep == null
                ? settings
                : settings.withMirrorWait(Duration.ofMillis(upkeep.mirrorWait()))
                        .withUpkeep(Duration.ofMillis(upkeep.interval()))
                        .withJournalCaps(upkeep.journalEntries(), Duration.ofMillis(upkeep.journalAge()))
                        .withVerificationAge(Duration.ofMillis(upkeep.verificationAge()));
    }

    private static SharedDocuments<Definition> documents(StoreClient store) {
        return new ControlTables(store).documents(Definition.class);
    }

    private static String key(String table) {
        return table + KEY_SUFFIX;
    }

    private static ConfigurationException missing(StoreClient legacy, String table) {
        return new ConfigurationException(
                table,
                ("legacy keyspace %s has no definition of it. Check both names. The application stores the definition "
                                + "when it starts with a target or a route, unless its legacy is supplied as code.")
                        .formatted(legacy.keyspace()));
    }
}
