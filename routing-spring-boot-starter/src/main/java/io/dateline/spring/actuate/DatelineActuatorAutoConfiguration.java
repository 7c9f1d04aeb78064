package io.dateline.spring.actuate;

import io.dateline.Dateline;
import io.dateline.spring.autoconfigure.DatelineAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Adds Dateline to whichever of Actuator and Micrometer the application has. */
@AutoConfiguration(after = DatelineAutoConfiguration.class)
@ConditionalOnBean(Dateline.class)
public class DatelineActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class ActuatorConfiguration {
        @Bean
        @ConditionalOnAvailableEndpoint
        DatelineEndpoint datelineEndpoint(Dateline dateline, BeanFactory beans, Environment environment) {
            return new DatelineEndpoint(dateline, EndpointAccess.of(beans, environment) == EndpointAccess.UNRESTRICTED);
        }

        @Bean
        EndpointCalls datelineEndpointCalls(BeanFactory beans, Environment environment) {
            return new EndpointCalls(EndpointAccess.of(beans, environment));
        }
    }

    /** Boot's own condition for indicators is in another package in each major version, like the indicator's type. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnExpression("${management.health.dateline.enabled:${management.health.defaults.enabled:true}}")
    @Conditional(HealthIndicatorFactory.IsPossible.class)
    static class HealthConfiguration {
        @Bean
        @ConditionalOnMissingBean(name = "datelineHealthIndicator")
        static HealthIndicatorFactory datelineHealthIndicator(ObjectProvider<Dateline> dateline) {
            return new HealthIndicatorFactory(dateline);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static class MetricsConfiguration {
        @Bean
        DatelineMetrics datelineMetrics() {
            return new DatelineMetrics();
        }
    }
}
