package io.dateline;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.internal.control.membership.LeaseTerms;
import io.dateline.internal.engine.Engine;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.ShadowSettings;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One application instance's connection to a migration: a legacy store, a target store, and the tables routed between
 * them. Create one per application, and close it on shutdown, before its sessions.
 */
public interface Dateline extends AutoCloseable {

    static Builder builder() {
        return new Builder();
    }

    /**
     * Checks the table against the stores, applies its fixed routes if it has any, and begins to serve it. This
     * blocks, and belongs in start-up.
     *
     * @throws ConfigurationException if the settings are wrong, or the table is already open
     */
    default RoutedTable open(TableSpec spec) {
        return openAll(List.of(spec)).get(0);
    }

    /**
     * {@linkplain #open Opens} several tables side by side, which is much quicker than one after another. After a failure no
     * more are begun, and those that did open stay open.
     *
     * @return in the order of the specs
     */
    List<RoutedTable> openAll(List<TableSpec> specs);

    /**
     * The application's session, with the open tables routed. Statements on other tables go to the driver untouched. The
     * first call connects, and blocks. Closing the session closes Dateline, and then legacy's session.
     */
    CqlSession session();

    /** The tables opened so far. */
    List<RoutedTable> tables();

    /**
     * The routes of an open table, to look at and to move.
     *
     * @throws InvalidRequestException if no such table is open
     */
    Migration migration(String table);

    /**
     * The jobs that copy and verify an open table's rows.
     *
     * @throws InvalidRequestException if no such table is open
     */
    Sync sync(String table);

    /**
     * Several open tables, to move as one. They must be in one keyspace. With no names it is all of them, and with {@code
     * keyspace.*} all of that keyspace; its moves and jobs then leave out those that have finished their migration.
     *
     * @throws InvalidRequestException if no table has one of the names
     */
    TableGroup group(String... tables);

    /** Checks legacy and the target against what the open tables' routes need. Blocks for two seconds at most. */
    List<StoreHealth> health();

    /** Finishes the writes under way and their mirrors, and deregisters. Later requests fail. Its jobs go to another
     * instance, or are stopped if there is none. */
    @Override
    void close();

    final class Builder {
        private @Nullable Store legacy;
        private @Nullable Store target;
        private Clock calendar = Clock.systemUTC();
        private Limits limits = Limits.DEFAULT;
        private MigrationSettings migration = MigrationSettings.DEFAULT;
        private ShadowSettings shadowReads = ShadowSettings.DEFAULT;
        private SyncOptions sync = SyncOptions.DEFAULT;
        private Observer observer = Observer.NONE;
        private final Map<String, String> targetKeyspaces = new HashMap<>();

        private Builder() {}

        /** The store that holds the data today. It may be left out once every table's legacy is retired. */
        public Builder legacy(Store store) {
            legacy = store;
            return this;
        }

        /** The store that the data moves to. By default, new tables in legacy's own keyspace. */
        public Builder target(Store store) {
            target = store;
            return this;
        }

        /**
         * Where the tables of a {@linkplain TableSpec.Builder#keyspace further keyspace} move to. By default it is the target's
         * keyspace of the same name. Both names are exact and unquoted.
         */
        public Builder targetKeyspace(String inLegacy, String inTarget) {
            targetKeyspaces.put(inLegacy, inTarget);
            return this;
        }

        /** Decides which periods are current, ahead and expired. It never stamps writes. */
        public Builder calendar(Clock clock) {
            calendar = clock;
            return this;
        }

        public Builder limits(Limits limits) {
            this.limits = limits;
            return this;
        }

        /** The poll interval, write deadline, grace period, and the journal's caps. */
        public Builder migration(MigrationSettings settings) {
            migration = settings;
            return this;
        }

        /** How many reads are compared between the stores, and how. */
        public Builder shadowReads(ShadowSettings settings) {
            shadowReads = settings;
            return this;
        }

        /** The options of sync jobs that are given none of their own. */
        public Builder sync(SyncOptions options) {
            sync = options;
            return this;
        }

        /** What is told of each request, in place of any given before. */
        public Builder observer(Observer observer) {
            this.observer = observer;
            return this;
        }

        public Dateline build() {
            return new Engine(
                    legacy,
                    target,
                    new Engine.Options(
                            Clock.systemUTC(),
                            calendar,
                            limits,
                            migration,
                            LeaseTerms.of(migration),
                            shadowReads,
                            sync,
                            observer,
                            Map.copyOf(targetKeyspaces)));
        }
    }
}
