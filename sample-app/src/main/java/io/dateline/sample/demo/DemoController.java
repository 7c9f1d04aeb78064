package io.dateline.sample.demo;

import java.time.Instant;
import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Tells the track page about the simulated fleet. */
@RestController
@ConditionalOnBooleanProperty("demo.simulate")
class DemoController {
    record Fleet(List<Vehicle> vehicles, Instant since, Instant now, Traffic.Counts traffic) {}

    private final Traffic traffic;

    DemoController(Traffic traffic) {
        this.traffic = traffic;
    }

    @GetMapping("/demo")
    Fleet fleet() {
        return new Fleet(Vehicle.FLEET, Story.START, Instant.now(), traffic.counts());
    }
}
