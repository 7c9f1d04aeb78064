package io.dateline.sample;

import static io.dateline.sample.VehicleController.checked;

import io.dateline.InvalidRequestException;
import io.dateline.StoreException;
import io.dateline.migration.MigrationStatus.Stretch;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Serves the {@link Reports}, which are the only part of the API that calls Dateline itself, and so meets its exceptions. */
@RestController
@RequestMapping("/accounts/{account}/vehicles/{vehicle}")
class ReportController {

    private final Reports reports;

    ReportController(Reports reports) {
        this.reports = reports;
    }

    @GetMapping(path = "/positions/plan", produces = MediaType.TEXT_PLAIN_VALUE)
    String plan(
            @PathVariable String account,
            @PathVariable String vehicle,
            @RequestParam String from,
            @RequestParam String to,
            @RequestParam(defaultValue = "1000") int limit) {
        return reports.plan(account, vehicle, Span.parse(from, to), checked(limit)) + "\n";
    }

    @GetMapping("/days")
    List<Reports.Day> days(
            @PathVariable String account,
            @PathVariable String vehicle,
            @RequestParam String from,
            @RequestParam String to) {
        return reports.days(account, vehicle, Span.parse(from, to));
    }

    @GetMapping("/route")
    List<Stretch> route(@PathVariable String account) {
        return reports.route(account);
    }

    @ExceptionHandler
    ProblemDetail refused(InvalidRequestException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, error.getMessage());
    }

    @ExceptionHandler
    ProblemDetail failed(StoreException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, error.getMessage());
    }
}
