package io.dateline.benchmarks.indexed;

import java.time.Clock;
import java.time.ZoneOffset;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import io.dateline.benchmarks.app.Application;

@SpringBootApplication(proxyBeanMethods = false)
public class PermitOffice {

    @Bean
    Clock calendar() {
        return Clock.fixed(Application.NOW, ZoneOffset.UTC);
    }
}
