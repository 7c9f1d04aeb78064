package io.dateline.benchmarks.indexed;

import io.dateline.benchmarks.app.Application;
import java.time.Clock;
import java.time.ZoneOffset;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication(proxyBeanMethods = false)
public class PermitOffice {

    @Bean
    Clock calendar() {
        return Clock.fixed(Application.NOW, ZoneOffset.UTC);
    }
}
