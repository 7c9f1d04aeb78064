package io.dateline.sample;

import static io.dateline.Condition.eq;
import static io.dateline.Condition.ge;
import static io.dateline.Condition.lt;
import static java.util.Objects.requireNonNull;

import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.migration.MigrationStatus.Stretch;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.springframework.stereotype.Service;

/** What a plain repository has no method for, through Dateline's own query objects. */
@Service
public class Reports {
    public record Day(LocalDate date, long positions, double averageSpeed, int topSpeed) {}

    private final Dateline dateline;

    Reports(Dateline dateline) {
        this.dateline = dateline;
    }

    /** One aggregation, however many stores, month tables and buckets hold the rows. */
    public List<Day> days(String account, String vehicle, Span span) {
        Query query = track(account, vehicle, span)
                .select(Field.count(), Field.avg("speed"), Field.max("speed"))
                .groupBy(Field.window("recorded_at", ChronoUnit.DAYS));
        return table().list(query).stream()
                .map(row -> new Day(
                        LocalDate.ofInstant(requireNonNull(row.getInstant(3)), ZoneOffset.UTC),
                        row.getLong(0),
                        requireNonNull(row.getBigDecimal(1)).doubleValue(),
                        row.getInt(2)))
                .toList();
    }

    /** The stores, tables and buckets that a vehicle's track would be read from now. */
    public String plan(String account, String vehicle, Span span, int limit) {
        return table().explain(track(account, vehicle, span).limit(limit));
    }

    /** The phase, and so the store, of each range of an account's rows. */
    public List<Stretch> route(String account) {
        return dateline.migration("position").routeOf(account);
    }

    private static Query track(String account, String vehicle, Span span) {
        return Query.where(
                eq("account", account),
                eq("vehicle", vehicle),
                ge("recorded_at", span.from()),
                lt("recorded_at", span.to()));
    }

    private RoutedTable table() {
        return dateline.tables().stream()
                .filter(table -> table.spec().name().equals("position"))
                .findFirst()
                .orElseThrow();
    }
}
