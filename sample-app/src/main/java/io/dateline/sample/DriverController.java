package io.dateline.sample;

import static io.dateline.sample.BadRequest.check;
import static org.springframework.data.cassandra.core.query.Criteria.where;

import java.util.Comparator;
import java.util.List;
import org.springframework.data.cassandra.core.CassandraOperations;
import org.springframework.data.cassandra.core.UpdateOptions;
import org.springframework.data.cassandra.core.query.Query;
import org.springframework.data.cassandra.core.query.Update;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Who was driving, which is learnt after a position has been reported. */
@RestController
class DriverController {

    private final PositionRepository positions;
    private final CassandraOperations template;

    DriverController(PositionRepository positions, CassandraOperations template) {
        this.positions = positions;
        this.template = template;
    }

    /** Writes the one column, and only to a position that exists. */
    @PutMapping("/accounts/{account}/vehicles/{vehicle}/positions/{recordedAt}/driver")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void assign(
            @PathVariable String account,
            @PathVariable String vehicle,
            @PathVariable String recordedAt,
            @RequestParam String name) {
        check(!name.isBlank() && name.length() <= 100, "'name' must have from 1 to 100 characters.");
        Query position = Query.query(
                        where("account").is(account),
                        where("vehicle").is(vehicle),
                        where("recordedAt").is(Span.time("recordedAt", recordedAt)))
                .queryOptions(UpdateOptions.builder().withIfExists().build());
        if (!template.update(position, Update.update("driver", name.strip()), Position.class)) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "This vehicle has no position at that time.");
        }
    }

    /** Newest first, in whichever vehicles. An index gives its rows in no useful order. */
    @GetMapping("/drivers/{name}/positions")
    List<Position> positionsOf(@PathVariable String name) {
        return positions.findByDriver(name.strip()).stream()
                .sorted(Comparator.comparing(Position::recordedAt)
                        .reversed()
                        .thenComparing(Position::account)
                        .thenComparing(Position::vehicle))
                .toList();
    }
}
