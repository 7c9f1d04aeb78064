package io.dateline.spring.actuate;

import io.dateline.Dateline;
import io.dateline.InvalidRequestException;
import io.dateline.RoutedTable;
import io.dateline.migration.Migration;
import io.dateline.sync.Sync;
import java.time.ZoneId;
import java.util.List;

/** An open table, with what steers its migration. */
record ManagedTable(Dateline dateline, RoutedTable rows) {
    static ManagedTable named(Dateline dateline, String typed) {
        String name;
        try {
            name = dateline.migration(typed).table();
        } catch (InvalidRequestException e) {
            throw new NotFound(String.valueOf(e.getMessage()));
        }
        return all(dateline).stream()
                .filter(table -> table.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static List<ManagedTable> all(Dateline dateline) {
        return dateline.tables().stream()
                .map(rows -> new ManagedTable(dateline, rows))
                .toList();
    }

    String name() {
        return rows.spec().name();
    }

    ZoneId zone() {
        return rows.spec().zone();
    }

    Migration migration() {
        return dateline.migration(name());
    }

    Sync sync() {
        return dateline.sync(name());
    }

    JobOperations jobs(Arguments arguments) {
        return new JobOperations("table " + name(), sync().by(arguments.operator())::jobs, arguments);
    }
}
