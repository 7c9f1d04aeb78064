package io.dateline.sample.demo;

import io.dateline.sample.PositionRepository;
import io.dateline.sample.Reports;
import io.dateline.sample.Span;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Gives the fleet a history on both sides of a cutover. */
@Component
@ConditionalOnBooleanProperty("demo.simulate")
class Story implements ApplicationRunner {
    static final Instant START = monthsAgo(3);
    static final Instant CUTOVER = monthsAgo(1);

    private final PositionRepository positions;
    private final Reports reports;
    private final Environment environment;

    Story(PositionRepository positions, Reports reports, Environment environment) {
        this.positions = positions;
        this.reports = reports;
        this.environment = environment;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        System.out.println("Generating positions since " + START + "...");
        Instant now = Instant.now();
        for (Vehicle vehicle : Vehicle.FLEET) {
            positions.saveAll(Stream.iterate(START, now::isAfter, time -> time.plus(Duration.ofHours(1)))
                    .map(vehicle::at)
                    .toList());
        }
        Vehicle vehicle = Vehicle.FLEET.get(0);
        Span span = new Span(CUTOVER.minus(Duration.ofHours(1)), CUTOVER.plus(Duration.ofHours(1)));
        System.out.printf(
                """

                Ready. This request crosses the cutover:

                  curl 'http://127.0.0.1:%s/accounts/%s/vehicles/%s/positions?from=%s&to=%s'

                Its plan:

                %s
                Ctrl-C stops everything.
                """,
                environment.getProperty("local.server.port"),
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
