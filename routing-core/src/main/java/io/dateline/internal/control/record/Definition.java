package io.dateline.internal.control.record;

import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.TableSpec;
import io.dateline.internal.catalog.Catalogs;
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
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a process that is not the application needs to know of a table in order to sync it. Every instance stores its
 * own as it registers. A stored format, with durations in milliseconds.
 *
 * @param accountFunction null unless the account comes from a function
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
        long grace) {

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

    public static void store(Catalogs catalogs, MigrationSettings settings) {
        if (catalogs.legacy() == null) {
            return;
        }
        TableConfig spec = catalogs.table().spec();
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
                settings.grace().toMillis());
        documents(catalogs.legacy().store()).update(key(spec.name()), stored -> definition);
    }

    /** The table, but for its account function. */
    public TableSpec.Builder spec() {
        TableSpec.Builder spec = TableSpec.builder(table)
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
        return spec;
    }

    public Limits limits() {
        return Limits.DEFAULT.withMaxDecompressedBytes(maxDecompressedBytes);
    }

    public MigrationSettings settings() {
        return MigrationSettings.DEFAULT
                .withPoll(Duration.ofMillis(poll))
                .withDeadlineAndGrace(Duration.ofMillis(writeDeadline), Duration.ofMillis(grace));
    }

    private static SharedDocuments<Definition> documents(StoreClient store) {
        return new ControlTables(store).documents(Definition.class);
    }

    private static String key(String table) {
        return table + "/definition";
    }

    private static ConfigurationException missing(StoreClient legacy, String table) {
        return new ConfigurationException(
                table,
                ("legacy keyspace %s has no definition of it. Check both names. The application stores the definition "
                                + "when it starts with a target or a route, unless its legacy is supplied as code.")
                        .formatted(legacy.keyspace()));
    }
}
