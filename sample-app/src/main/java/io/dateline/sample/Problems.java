package io.dateline.sample;

import static java.util.stream.Collectors.joining;

import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import tools.jackson.core.JacksonException;

/** Turns failures into problem details. */
@RestControllerAdvice(assignableTypes = {VehicleController.class, DriverController.class})
@Order(Ordered.HIGHEST_PRECEDENCE)
class Problems {

    @ExceptionHandler
    ProblemDetail refused(InvalidDataAccessApiUsageException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, error.getMessage());
    }

    @ExceptionHandler
    ProblemDetail failed(DataAccessException error) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, error.getMessage());
    }

    @ExceptionHandler
    ProblemDetail unreadable(HttpMessageNotReadableException error) {
        String field = error.getCause() instanceof JacksonException json
                ? json.getPath().stream()
                        .map(JacksonException.Reference::getPropertyName)
                        .collect(joining("."))
                : "";
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.BAD_REQUEST,
                (field.isEmpty()
                                ? "The body is not a JSON object."
                                : "'" + field + "' is missing or of the wrong type.")
                        + " Send one like {\"latitude\": 52.5, \"longitude\": 13.4, \"speed\": 40}.");
    }
}
