package io.dateline.benchmarks;

import static java.time.temporal.ChronoUnit.DAYS;

import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.benchmarks.app.Position;
import io.dateline.rollup.Count;
import io.dateline.rollup.Rollup;
import io.dateline.rollup.Series;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** The daily counts of one series for a year: from the rows of three writers, and from its 1,000,000 events. */
final class RollupYear {
    private static final int WRITERS = 3;
    private static final int EVENTS = Integer.getInteger("bench.events", 1_000_000);
    private static final Series SERIES = Series.of("position").forAccount("1");

    private RollupYear() {}

    static Race race(Rig rig) {
        Rig.Deployment app = rig.deploy("TARGET", Rig.YEAR_START);
        app.legacy().session().execute(Rollup.ddl("position_counts"));
        // Monthly tables, as the events have.
        RoutedTable table = app.context()
                .getBean(Dateline.class)
                .open(Rollup.describe(TableSpec.builder("position_counts"))
                        .target(Layout.of(Split.MONTH))
                        .route(Route.of(Phase.TARGET, Rig.YEAR_START))
                        .build());
        List<Position> events = Position.spread(1, Rig.YEAR_START, Rig.YEAR_END, EVENTS);
        app.routed().saveAll(events);
        for (int writer = 0; writer < WRITERS; writer++) {
            try (Rollup rollup = Rollup.on(table).build()) {
                for (int i = writer; i < events.size(); i += WRITERS) {
                    rollup.track(SERIES, events.get(i).at(), 1);
                }
            }
        }
        Rollup rollup = Rollup.on(table).build();
        Query daily = Query.where(
                        Condition.eq("account", 1L),
                        Condition.ge("at", Rig.YEAR_START),
                        Condition.lt("at", Rig.YEAR_END))
                .select(Field.count())
                .groupBy(Field.window("at", DAYS));
        return new Race("rollup-year")
                .add(
                        "dateline",
                        () -> rollup.counts(SERIES, DAYS, Rig.YEAR_START, Rig.YEAR_END),
                        counts -> counts.stream().collect(Collectors.toMap(Count::start, Count::events)))
                .add(
                        "raw",
                        () -> app.routed().aggregate(daily),
                        rows -> rows.stream()
                                .collect(
                                        Collectors.toMap(row -> row.getInstant("window"), row -> row.getLong("count"))))
                .warmingUpFor(Duration.ofSeconds(12));
    }
}
