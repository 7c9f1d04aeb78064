package io.dateline.spring.autoconfigure;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.ConfigurationException;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.model.TableConfig;
import io.dateline.rollup.Rollup;
import io.dateline.spring.DatelineCustomizer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The tables that {@code dateline.rollups} lists: described first, and opened once every table's settings are checked. */
final class RollupTables {
    private final Settings settings;
    private final Sessions sessions;
    private final List<TableSpec> specs = new ArrayList<>();
    private final Map<String, RoutedTable> tables = new HashMap<>();

    RollupTables(Settings settings, Sessions sessions, List<DatelineCustomizer> customizers) {
        this.settings = settings;
        this.sessions = sessions;
        for (String table : settings.rollups()) {
            TableSpec.Builder spec = Rollup.describe(settings.spec(table, Split.NONE, 1));
            customizers.forEach(customizer -> customizer.customizeTable(table, spec));
            specs.add(spec.build());
        }
    }

    void open(Dateline dateline) {
        specs.forEach(spec -> tables.put(spec.name(), open(dateline, spec)));
    }

    Rollup start(String table, Clock clock) {
        RoutedTable rows = tables.get(table);
        if (rows == null) {
            throw new ConfigurationException(table, "dateline.rollups listed it at build time, and must list it now.");
        }
        return RollupBeans.start(rows, settings.table(table).rollup(), clock);
    }

    private RoutedTable open(Dateline dateline, TableSpec spec) {
        try {
            return dateline.open(spec);
        } catch (ConfigurationException e) {
            TableConfig config = TableConfig.of(spec);
            if (config.legacyRetired() || !config.legacy().equals(Layout.PLAIN) || legacyHas(spec.name())) {
                throw e;
            }
            throw new ConfigurationException(e.getMessage() + " A rollup's table is: " + Rollup.ddl(spec.name()), e);
        }
    }

    private boolean legacyHas(String table) {
        return sessions.legacy()
                .getKeyspace()
                .flatMap(sessions.legacy().getMetadata()::getKeyspace)
                .flatMap(keyspace -> keyspace.getTable(CqlIdentifier.fromInternal(table)))
                .isPresent();
    }
}
