package io.dateline.sample;

import static io.dateline.sample.BadRequest.check;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Limit;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
@RequestMapping("/accounts/{account}/vehicles/{vehicle}")
class VehicleController {
    private static final int MAX_LIMIT = 10_000;

    /** What a vehicle sends. Without a time, it is dated on arrival. */
    record Report(
            @Nullable String recordedAt,
            @JsonProperty(required = true) double latitude,
            @JsonProperty(required = true) double longitude,
            @JsonProperty(required = true) int speed,
            Position.@Nullable Telemetry telemetry) {}

    private final PositionRepository positions;
    private final SpeedRepository speeds;

    VehicleController(PositionRepository positions, SpeedRepository speeds) {
        this.positions = positions;
        this.speeds = speeds;
    }

    @PostMapping("/positions")
    @ResponseStatus(HttpStatus.CREATED)
    Position add(@PathVariable String account, @PathVariable String vehicle, @RequestBody Report report) {
        Instant now = Instant.now();
        Instant time = report.recordedAt() == null ? now : Span.time("recordedAt", report.recordedAt());
        check(time.isBefore(now.plus(Duration.ofDays(1))), "'recordedAt' is more than a day in the future.");
        check(Math.abs(report.latitude()) <= 90, "'latitude' must be from -90 to 90.");
        check(Math.abs(report.longitude()) <= 180, "'longitude' must be from -180 to 180.");
        check(report.speed() >= 0, "'speed' cannot be negative.");
        return positions.insert(new Position(
                account,
                vehicle,
                time.truncatedTo(ChronoUnit.MILLIS),
                report.latitude(),
                report.longitude(),
                report.speed(),
                null,
                report.telemetry()));
    }

    /** Newest first. */
    @GetMapping("/positions")
    List<Position> track(
            @PathVariable String account,
            @PathVariable String vehicle,
            @RequestParam String from,
            @RequestParam String to,
            @RequestParam(defaultValue = "1000") int limit) {
        return positions.findByAccountAndVehicleAndRecordedAtBetween(
                account, vehicle, Span.parse(from, to).range(), Limit.of(checked(limit)));
    }

    @GetMapping("/positions/latest")
    Position latest(@PathVariable String account, @PathVariable String vehicle) {
        return positions
                .findFirstByAccountAndVehicleOrderByRecordedAtDesc(account, vehicle)
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "This vehicle has no position."));
    }

    @GetMapping("/positions/fastest")
    List<Speed> fastest(
            @PathVariable String account, @PathVariable String vehicle, @RequestParam(defaultValue = "10") int limit) {
        return speeds.findByAccountAndVehicle(account, vehicle, Limit.of(checked(limit)));
    }

    static int checked(int limit) {
        check(limit >= 1 && limit <= MAX_LIMIT, "'limit' must be from 1 to " + MAX_LIMIT + ".");
        return limit;
    }
}
