package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Layout;
import io.dateline.LegacySource;
import io.dateline.Route;
import io.dateline.Schema;
import io.dateline.TableSpec;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All that a {@link TableSpec.Builder} was given. */
public record TableConfig(
        String name,
        @Nullable String keyspace,
        @Nullable String time,
        @Nullable TimeUnit timeUnit,
        ZoneId zone,
        @Nullable String account,
        @Nullable Function<Row, String> accountFunction,
        Layout legacy,
        Layout target,
        Set<String> compressed,
        Upkeep upkeep,
        @Nullable FixedRoutes fixedRoutes,
        Set<String> acknowledged,
        Set<String> bypasses,
        Map<String, String> statements,
        boolean legacyRetired,
        @Nullable Schema declaredSchema,
        @Nullable Supplied<?> supplied)
        implements TableSpec {

    /** How the target's tables come and go, and the table options that they are created with, as typed. */
    public record Upkeep(
            boolean createTables, Duration ahead, @Nullable Period retention, Map<String, String> options) {}

    /** Routes that start-up applies, in place of moves at run time. */
    public record FixedRoutes(
            Route route,
            Map<String, Route> accounts,
            @Nullable String confirm) {}

    /** A legacy side that is code, and how its rows become column values. */
    public record Supplied<T>(LegacySource<T> source, Function<? super T, Map<String, @Nullable Object>> columns) {}

    public boolean acknowledges(String name) {
        return acknowledged.stream().anyMatch(typed -> typed.strip().equalsIgnoreCase(name));
    }

    /** The settings of a view of this table. Its partitions have no slots or buckets, and belong to no one account. */
    TableConfig ofView(String view, Set<String> itsCompressed) {
        return new TableConfig(
                view,
                keyspace,
                time,
                timeUnit,
                zone,
                null,
                null,
                Layout.of(legacy.split()),
                Layout.of(target.split()),
                itsCompressed,
                upkeep,
                null,
                Set.of(),
                Set.of(),
                Map.of(),
                legacyRetired,
                null,
                null);
    }

    /** Only the builder makes a spec. */
    public static TableConfig of(TableSpec spec) {
        return (TableConfig) spec;
    }
}
