package io.dateline.spring.console;

import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.handler.SimpleUrlHandlerMapping;

/**
 * Maps the console below the endpoint's own path, in whichever context serves the endpoint. So it exists exactly where
 * the endpoint does, and a security rule for the endpoint covers it too.
 */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(DispatcherServlet.class)
public class ConsoleConfiguration {
    /** Actuator's mapping, at -100, would take "console" for a table's name. */
    private static final int ORDER = -101;

    @Bean
    SimpleUrlHandlerMapping datelineConsoleMapping(ObjectProvider<PathMappedEndpoints> exposed) {
        PathMappedEndpoints endpoints = exposed.getIfAvailable();
        String endpoint = endpoints == null ? null : endpoints.getPath(EndpointId.of("dateline"));
        return new SimpleUrlHandlerMapping(
                endpoint == null ? Map.of() : ConsoleFiles.handlers(endpoint + "/console"), ORDER);
    }
}
