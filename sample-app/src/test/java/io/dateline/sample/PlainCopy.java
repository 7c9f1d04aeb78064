package io.dateline.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * A copy of the fleet tracker with no split, buckets or compression, compiled from its sources and run in a JVM of its
 * own. It has neither the demo nor the reports, which call Dateline's own API.
 */
final class PlainCopy implements AutoCloseable {

    private static final Path SOURCES = Path.of("src/main/java/io/dateline/sample");
    private static final Pattern STARTED = Pattern.compile("Tomcat started on port (\\d+)");

    private final HttpClient http = HttpClient.newHttpClient();
    private final Process process;
    private final String address;

    /** Takes whether the copy has Dateline, as an annotation and on its class path, and its properties. */
    PlainCopy(Path directory, boolean withDateline, Map<String, Object> properties) throws IOException {
        String classPath = Stream.concat(
                        Stream.of(directory.toString()),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .filter(entry ->
                                        !Path.of(entry).getFileName().toString().contains("security"))
                                .filter(entry -> !has(entry, "io/dateline/sample/")
                                        && (withDateline || !has(entry, "io/dateline/"))))
                .collect(joining(File.pathSeparator));
        compile(directory, withDateline, classPath);
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-cp",
                classPath,
                FleetApplication.class.getName(),
                "--spring.config.location=file:src/main/resources/application.yaml"));
        properties.forEach((name, value) -> command.add("--" + name + "=" + value));
        Path log = directory.resolve("application.log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> STARTED.matcher(Files.readString(log)).find() || !process.isAlive());
            Matcher port = STARTED.matcher(Files.readString(log));
            assertThat(port.find()).as(Files.readString(log)).isTrue();
            address = "http://127.0.0.1:" + port.group(1);
        } catch (IOException | RuntimeException | AssertionError e) {
            process.destroyForcibly();
            throw e;
        }
    }

    /** Gives the body of an answer that has this status. */
    String send(String method, String path, String json, int status) throws IOException, InterruptedException {
        HttpResponse<String> answer = http.send(
                HttpRequest.newBuilder(URI.create(address + path))
                        .header("Content-Type", "application/json")
                        .method(method, HttpRequest.BodyPublishers.ofString(json))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode())
                .as("%s %s: %s", method, path, answer.body())
                .isEqualTo(status);
        return answer.body();
    }

    String get(String path) throws IOException, InterruptedException {
        return send("GET", path, "", 200);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private static void compile(Path directory, boolean withDateline, String classPath) throws IOException {
        Files.createDirectories(directory);
        List<String> arguments =
                new ArrayList<>(List.of("-proc:none", "-parameters", "-d", directory.toString(), "-cp", classPath));
        try (DirectoryStream<Path> sources = Files.newDirectoryStream(SOURCES, "*.java")) {
            for (Path source : sources) {
                if (!source.getFileName().toString().startsWith("Report")) {
                    String plain = plain(Files.readString(source));
                    Path copy = directory.resolve(source.getFileName());
                    Files.writeString(
                            copy,
                            withDateline ? plain : plain.replaceAll("(?m)^(import io.dateline|@DateRouted).*$", ""));
                    arguments.add(copy.toString());
                }
            }
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));
        assertThat(status).as(errors.toString(UTF_8)).isZero();
    }

    /** Telemetry is then the text that the table has. */
    private static String plain(String source) {
        return source.replace(", split = Split.MONTH, buckets = 4", "")
                .replace("@CompressedJson(versioned = false) @Nullable Telemetry", "@Nullable String")
                .replace("Position.@Nullable Telemetry", "@Nullable String");
    }

    /** Whether a directory or jar of the class path has a package. */
    private static boolean has(String entry, String directory) {
        try (URLClassLoader alone =
                new URLClassLoader(new URL[] {Path.of(entry).toUri().toURL()}, null)) {
            return alone.findResource(directory) != null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
