package example;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.springframework.context.annotation.Bean;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** A small application that uses each way in which the starter touches Spring. */
@SpringBootApplication
public class Application {

    public static void main(String[] args) {
        SpringApplication.run(Application.class, args);
    }

    @Bean
    Clock calendar() {
        return Clock.fixed(Instant.parse("2024-01-20T00:00:00Z"), ZoneOffset.UTC);
    }
}
