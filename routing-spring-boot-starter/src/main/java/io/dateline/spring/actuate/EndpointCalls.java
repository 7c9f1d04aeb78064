package io.dateline.spring.actuate;

import static java.util.Objects.requireNonNull;

import io.dateline.ConfigurationException;
import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.StoreException;
import io.dateline.migration.MoveHeldException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationArgumentResolver;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/**
 * Stands between Actuator and the endpoint's operations. Actuator would drop a parameter that it does not know, which
 * could turn a misspelt dry run into a move, so operations are given all of them. It would also hide why a request
 * was refused.
 */
final class EndpointCalls implements OperationInvokerAdvisor {
    private static final int FORBIDDEN = 403;
    private static final int CONFLICT = 409;

    private final EndpointAccess access;

    EndpointCalls(EndpointAccess access) {
        this.access = access;
    }

    @Override
    public OperationInvoker apply(
            EndpointId id, OperationType type, OperationParameters parameters, OperationInvoker operation) {
        if (!id.equals(EndpointId.of(DatelineEndpoint.ID))) {
            return operation;
        }
        // From Spring Boot 3.4 on, Actuator offers no operation that is not allowed.
        if (access == EndpointAccess.NONE || (access == EndpointAccess.READ_ONLY && type != OperationType.READ)) {
            String needed = type == OperationType.READ ? "read-only" : "unrestricted";
            return context -> response(
                    FORBIDDEN,
                    Map.of("error", "Set %s to %s to allow this.".formatted(EndpointAccess.PROPERTY, needed)));
        }
        return context -> call(operation, context);
    }

    private static WebEndpointResponse<Map<String, Object>> call(
            OperationInvoker operation, InvocationContext context) {
        SecurityContext security = requireNonNull(context.resolveArgument(SecurityContext.class));
        Map<String, Object> given = new HashMap<>(context.getArguments());
        given.keySet().removeAll(Set.of("tableName", "operationName"));
        OperationArgumentResolver arguments =
                OperationArgumentResolver.of(Arguments.class, () -> new Arguments(given, security.getPrincipal()));
        try {
            Object body = operation.invoke(new InvocationContext(security, context.getArguments(), arguments));
            return response(WebEndpointResponse.STATUS_OK, (Map<?, ?>) requireNonNull(body));
        } catch (MoveHeldException e) {
            return response(CONFLICT, Map.of("error", String.valueOf(e.getMessage()), "hold", e.hold()));
        } catch (DatelineException e) {
            return response(statusOf(e), Map.of("error", String.valueOf(e.getMessage())));
        }
    }

    private static int statusOf(DatelineException error) {
        if (error instanceof NotFound) {
            return WebEndpointResponse.STATUS_NOT_FOUND;
        } else if (error instanceof InvalidRequestException) {
            return WebEndpointResponse.STATUS_BAD_REQUEST;
        } else if (error instanceof StoreException) {
            return WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE;
        }
        return error instanceof ConfigurationException ? CONFLICT : WebEndpointResponse.STATUS_INTERNAL_SERVER_ERROR;
    }

    /** Marked for Actuator's own JSON mapper, so that the application's JSON settings do not change it. */
    private static WebEndpointResponse<Map<String, Object>> response(int status, Map<?, ?> body) {
        Map<String, Object> sorted = new TreeMap<>();
        body.forEach((name, value) -> sorted.put(name.toString(), value));
        return new WebEndpointResponse<>(OperationResponseBody.of(sorted), status);
    }
}
