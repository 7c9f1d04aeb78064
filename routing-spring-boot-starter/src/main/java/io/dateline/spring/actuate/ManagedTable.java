package io.dateline.spring.actuate;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.Dateline;
import io.dateline.RoutedTable;
import io.dateline.internal.model.RowShape;
import io.dateline.migration.Migration;
import io.dateline.sync.Sync;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** An open table, with what steers its migration. */
record ManagedTable(Dateline dateline, RoutedTable rows) {
    static ManagedTable named(Dateline dateline, String typed) {
        List<ManagedTable> all = all(dateline);
        List<String> names = all.stream().map(ManagedTable::name).toList();
        int found = RowShape.find(names, typed.strip());
        if (found < 0) {
            throw new NotFound("No table '%s' is routed. These are: %s.".formatted(typed, names));
        }
        return all.get(found);
    }

    static List<ManagedTable> all(Dateline dateline) {
        return dateline.tables().stream()
                .map(rows -> new ManagedTable(dateline, rows))
                .toList();
    }

    String name() {
        return rows.spec().qualifiedName();
    }

    /** Empty if neither the table nor the session names one. */
    String keyspace() {
        return Optional.ofNullable(rows.spec().keyspace())
                .or(() -> dateline.session().getKeyspace().map(CqlIdentifier::asInternal))
                .orElse("");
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
