package io.dateline.sample.demo;

import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sample.Position;
import io.dateline.sample.PositionRepository;
import io.dateline.sample.Reports;
import io.dateline.sample.Span;
import io.dateline.sync.MigrateReport;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Gives the fleet months of history in legacy, and leaves each of its accounts at another stage of a migration. */
@Component
@ConditionalOnBooleanProperty("demo.simulate")
class Story implements ApplicationRunner {
    static final Instant START = monthsAgo(2);
    static final Instant CUTOVER = monthsAgo(1);

    private static final String TABLE = "position";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Dateline dateline;
    private final PositionRepository positions;
    private final Reports reports;
    private final Traffic traffic;
    private final Logbook logbook;
    private final Environment environment;

    Story(
            Dateline dateline,
            PositionRepository positions,
            Reports reports,
            Traffic traffic,
            Logbook logbook,
            Environment environment) {
        this.logbook = logbook;
        this.dateline = dateline;
        this.positions = positions;
        this.reports = reports;
        this.traffic = traffic;
        this.environment = environment;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        System.out.println("Generating positions since " + START + "...");
        generateHistory();
        traffic.start();
        System.out.println(
                "Migrating the positions of three of the four accounts from " + CUTOVER + " on, under live traffic...");
        migrate();
        welcome();
    }

    private void generateHistory() {
        Instant now = Instant.now();
        for (Vehicle vehicle : Vehicle.FLEET) {
            List<Position> history = Stream.iterate(START, now::isAfter, time -> time.plus(Duration.ofHours(1)))
                    .map(vehicle::at)
                    .toList();
            positions.saveAll(history);
            history.stream()
                    .filter(position ->
                            position.recordedAt().atZone(ZoneOffset.UTC).getHour() == 12)
                    .forEach(logbook::note);
        }
    }

    /** Leaves alder in TARGET, birch in READ_TARGET and cedar in SHADOW_READ. Dogwood is for the visitor to move. */
    private void migrate() {
        MigrateReport report = dateline.sync(TABLE)
                .by("demo")
                .migrate(Scope.accounts("alder, birch, cedar").from(CUTOVER))
                .await();
        if (!report.complete()) {
            throw new IllegalStateException(report.stoppedBecause());
        }
        dateline.migration(TABLE)
                .move(Move.to(Phase.TARGET, Scope.accounts("alder")).by("demo"), PATIENCE);
        dateline.migration(TABLE)
                .move(Move.rollback(Phase.SHADOW_READ, Scope.accounts("cedar")).by("demo"), PATIENCE);
    }

    private void welcome() {
        Vehicle vehicle = Vehicle.FLEET.get(0);
        Span span = new Span(CUTOVER.minus(Duration.ofHours(1)), CUTOVER.plus(Duration.ofHours(1)));
        System.out.printf(
                """

                Ready. Open the track, and then migrate all tables in the console.

                  Track     %1$s/
                  Console   %1$s/actuator/dateline/console/

                This request crosses the cutover:

                  curl '%1$s/accounts/%2$s/vehicles/%3$s/positions?from=%4$s&to=%5$s'

                Its plan:

                %6$s
                Ctrl-C stops everything.
                """,
                "http://127.0.0.1:" + environment.getProperty("local.server.port"),
                vehicle.account(),
                vehicle.name(),
                span.from(),
                span.to(),
                reports.plan(vehicle.account(), vehicle.name(), span, 1000).indent(2));
    }

    private static Instant monthsAgo(int months) {
        return YearMonth.now(ZoneOffset.UTC)
                .minusMonths(months)
                .atDay(1)
                .atStartOfDay(ZoneOffset.UTC)
                .toInstant();
    }
}
