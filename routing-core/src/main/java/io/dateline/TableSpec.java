package io.dateline;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.internal.model.TableConfig;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What Dateline must be told about a table. Columns and keys are read from the store. Only its builder makes one. */
public interface TableSpec {

    String name();

    /** Null for the legacy store's own. */
    @Nullable
    String keyspace();

    /** What {@link Dateline} knows the table by: its name, after its keyspace and a dot if it was given one. */
    default String qualifiedName() {
        return keyspace() == null ? name() : keyspace() + "." + name();
    }

    /** The column that dates a row; null if there is none. */
    @Nullable
    String time();

    /** Where days and months begin. */
    ZoneId zone();

    /** Begins the description of the table with this exact, unquoted name. */
    static Builder builder(String name) {
        return new Builder(name);
    }

    final class Builder {
        private final String name;
        private @Nullable String keyspace;
        private @Nullable String time;
        private @Nullable TimeUnit timeUnit;
        private ZoneId zone = ZoneOffset.UTC;
        private @Nullable String account;
        private @Nullable Function<Row, String> accountFunction;
        private Layout legacy = Layout.PLAIN;
        private Layout target = Layout.PLAIN;
        private final Set<String> compressed = new LinkedHashSet<>();
        private boolean createTables = true;
        private Duration ahead = Duration.ofDays(30);
        private @Nullable Period retention;
        private final Map<String, String> targetOptions = new LinkedHashMap<>();
        private @Nullable Route route;
        private final Map<String, Route> accountRoutes = new LinkedHashMap<>();
        private @Nullable String confirm;
        private final Set<String> acknowledged = new LinkedHashSet<>();
        private final Set<String> bypasses = new LinkedHashSet<>();
        private final Map<String, String> statements = new LinkedHashMap<>();
        private boolean legacyRetired;
        private @Nullable Schema declaredSchema;
        private TableConfig.@Nullable Supplied<?> supplied;

        private Builder(String name) {
            this.name = name;
        }

        /** The exact, unquoted name of the table's keyspace, where that is not the legacy store's own. */
        public Builder keyspace(String keyspace) {
            this.keyspace = keyspace;
            return this;
        }

        /** The primary-key column that dates a row: a timestamp, date or timeuuid, or a bigint with a unit. */
        public Builder time(String column) {
            time = column;
            return this;
        }

        /** What a bigint time column counts since the epoch. */
        public Builder timeUnit(TimeUnit unit) {
            timeUnit = unit;
            return this;
        }

        /** Where days and months begin. UTC by default, whatever the JVM's zone. */
        public Builder zone(ZoneId zone) {
            this.zone = zone;
            return this;
        }

        /** The partition-key column whose value is the account. */
        public Builder account(String column) {
            account = column;
            return this;
        }

        /** Derives the account from a row that holds the partition key. Its answer for a key must never change. */
        public Builder account(Function<Row, String> ofPartitionKey) {
            accountFunction = ofPartitionKey;
            return this;
        }

        /** The layout that legacy already has. One plain table by default. */
        public Builder legacy(Layout layout) {
            legacy = layout;
            return this;
        }

        /** Takes legacy's rows from code, in place of a CQL table. The columns must be {@linkplain #schema declared}. */
        public <T> Builder legacy(LegacySource<T> source, Function<? super T, Map<String, @Nullable Object>> columns) {
            supplied = new TableConfig.Supplied<>(source, columns);
            return this;
        }

        /** The target's layout. One plain table by default. */
        public Builder target(Layout layout) {
            target = layout;
            return this;
        }

        /**
         * A CQL table option of new target tables, which otherwise get legacy's. The name takes any letter case and
         * hyphenation. One entry of a map is named as in {@code compaction.class}, or the value is the whole map.
         */
        public Builder targetOption(String name, String value) {
            targetOptions.put(name, value);
            return this;
        }

        /** A text column that new target tables hold as a zstd blob. */
        public Builder compressed(String column) {
            compressed.add(column);
            return this;
        }

        /** Whether Dateline creates the target's tables, as it does by default, or prints their DDL. */
        public Builder createTables(boolean create) {
            createTables = create;
            return this;
        }

        /** How far ahead tables are created: 30 days by default, and never less than the next period. */
        public Builder ahead(Duration ahead) {
            this.ahead = ahead;
            return this;
        }

        /** Drops each target table once its whole period is older than this. Nothing is dropped by default. */
        public Builder retention(Period retention) {
            this.retention = retention;
            return this;
        }

        /** Fixes the route of all accounts that have none of their own. Moves at run time are then refused. */
        public Builder route(Route route) {
            this.route = route;
            return this;
        }

        /** Fixes one account's route; without a cutover, it takes the table's. Keys match by value: 042 is 42. */
        public Builder route(String account, Route route) {
            accountRoutes.put(account, route);
            return this;
        }

        /** The token that start-up printed for a change of fixed routes, or a retirement, that could hide rows. */
        public Builder confirm(String token) {
            confirm = token;
            return this;
        }

        /** Names code that uses the legacy table directly. It goes stale past LEGACY. */
        public Builder bypassedBy(String name) {
            bypasses.add(name);
            return this;
        }

        /**
         * Names a statement that the application will send to the {@linkplain Dateline#session session}. If it cannot be
         * routed, it holds moves from the start, and not only once it has run.
         */
        public Builder statement(String name, String cql) {
            statements.put(name, cql);
            return this;
        }

        /**
         * Accepts that the named materialized view or bypassing code goes stale past LEGACY, that the named statement, or a
         * read that needs the named index, is refused there, that the named period table of legacy was dropped, or that the table named after {@code target.}
         * was restored by hand.
         */
        public Builder acknowledge(String name) {
            acknowledged.add(name);
            return this;
        }

        /**
         * States that legacy has been retired, so that the table opens without it. Start-up checks this against the record
         * that retiring left in the target. Any fixed route must be TARGET throughout.
         */
        public Builder legacyRetired(boolean retired) {
            legacyRetired = retired;
            return this;
        }

        /** The columns to use where no legacy table gives them. */
        public Builder schema(Schema schema) {
            declaredSchema = schema;
            return this;
        }

        public TableSpec build() {
            if (route == null && !accountRoutes.isEmpty()) {
                throw new ConfigurationException(
                        name,
                        "it has routes for accounts but none for the table. Set 'route' too; "
                                + "{phase: LEGACY} keeps all other accounts where they are.");
            }
            Route fixed = route == null && legacyRetired ? Route.of(Phase.TARGET, Route.BEGINNING) : route;
            return new TableConfig(
                    name,
                    keyspace,
                    time,
                    timeUnit,
                    zone,
                    account,
                    accountFunction,
                    legacy,
                    target,
                    Set.copyOf(compressed),
                    new TableConfig.Upkeep(createTables, ahead, retention, Map.copyOf(targetOptions)),
                    fixed == null ? null : new TableConfig.FixedRoutes(fixed, Map.copyOf(accountRoutes), confirm),
                    Set.copyOf(acknowledged),
                    Set.copyOf(bypasses),
                    Map.copyOf(statements),
                    legacyRetired,
                    declaredSchema,
                    legacyRetired ? null : supplied);
        }
    }
}
