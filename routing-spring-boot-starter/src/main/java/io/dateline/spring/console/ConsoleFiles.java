package io.dateline.spring.console;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.MediaTypeFactory;
import org.springframework.web.HttpRequestHandler;

/** The console's page, its files, and the CSRF token that its changes carry. */
final class ConsoleFiles {
    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    private static final String CSRF_ATTRIBUTE = "org.springframework.security.web.csrf.CsrfToken";

    private ConsoleFiles() {}

    /** Every file's name has a dot, so none hides an operation on a table that is called "console". */
    static Map<String, HttpRequestHandler> handlers(String root) {
        return Map.of(
                root,
                readOnly((request, response) -> redirect(response)),
                root + "/",
                readOnly((request, response) -> send("index.html", response)),
                root + "/csrf.txt",
                readOnly(ConsoleFiles::sendToken),
                root + "/*.*",
                readOnly((request, response) -> send(request.getRequestURI().replaceFirst(".*/", ""), response)));
    }

    private static HttpRequestHandler readOnly(HttpRequestHandler handler) {
        return (request, response) -> {
            if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
                response.setHeader(HttpHeaders.ALLOW, "GET, HEAD");
                response.sendError(HttpServletResponse.SC_METHOD_NOT_ALLOWED);
                return;
            }
            response.setHeader("Content-Security-Policy", POLICY);
            response.setHeader("X-Content-Type-Options", "nosniff");
            response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
            handler.handleRequest(request, response);
        };
    }

    /** The location is relative, like every address in the page, so that it holds behind a proxy that moves paths. */
    private static void redirect(HttpServletResponse response) {
        response.setStatus(HttpServletResponse.SC_FOUND);
        response.setHeader(HttpHeaders.LOCATION, "console/");
    }

    private static void send(String name, HttpServletResponse response) throws IOException {
        Resource file = new ClassPathResource(name, ConsoleFiles.class);
        if (!name.matches("[a-z]+\\.(html|css|js|svg)") || !file.exists()) {
            response.sendError(HttpServletResponse.SC_NOT_FOUND);
            return;
        }
        response.setContentType(MediaTypeFactory.getMediaType(file).orElseThrow() + ";charset=UTF-8");
        response.getOutputStream().write(file.getContentAsByteArray());
    }

    /** The header's name and its value on a line each, or nothing where Spring Security asks for no token. */
    private static void sendToken(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType(MediaType.TEXT_PLAIN_VALUE);
        Object token = request.getAttribute(CSRF_ATTRIBUTE);
        if (token != null) {
            BeanWrapper csrf = PropertyAccessorFactory.forBeanPropertyAccess(token);
            response.getWriter().print(csrf.getPropertyValue("headerName") + "\n" + csrf.getPropertyValue("token"));
        }
    }
}
