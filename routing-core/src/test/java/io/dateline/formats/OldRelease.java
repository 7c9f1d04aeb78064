package io.dateline.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import javax.tools.ToolProvider;

/** Core as of commit 80cf3c7, compiled from the repository's history, in a class loader of its own. */
final class OldRelease {
    private static final String COMMIT = "80cf3c7";
    private static final Path DIRECTORY = Path.of("target", "release-" + COMMIT);

    private final ClassLoader loader;

    OldRelease() throws IOException, InterruptedException {
        Path classes = Files.createDirectories(DIRECTORY.resolve("classes"));
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-parameters", "-nowarn", "-encoding", "UTF-8"));
        arguments.addAll(List.of("-d", classes.toString(), "-cp", System.getProperty("java.class.path")));
        arguments.addAll(extractSources());
        try (InputStream bridge = OldRelease.class.getResourceAsStream("/format-1/Bridge.java")) {
            arguments.add(save(bridge, "Bridge.java"));
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));
        assertThat(status).as(errors.toString(UTF_8)).isZero();

        loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, new WithoutDateline());
    }

    OldInstance newInstance() throws ReflectiveOperationException {
        return (OldInstance) loader.loadClass("Bridge").getConstructor().newInstance();
    }

    private static List<String> extractSources() throws IOException, InterruptedException {
        Process git = new ProcessBuilder(
                        "git", "-C", "..", "archive", "--format=zip", COMMIT, "routing-core/src/main/java")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        List<String> sources = new ArrayList<>();
        try (InputStream out = git.getInputStream();
                ZipInputStream zip = new ZipInputStream(out)) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (entry.getName().endsWith(".java")) {
                    sources.add(save(zip, entry.getName()));
                }
            }
            out.readAllBytes();
        }
        assertThat(git.waitFor())
                .as("This test needs commit %s. In a shallow clone, run git fetch --unshallow", COMMIT)
                .isZero();
        return sources;
    }

    private static String save(InputStream content, String name) throws IOException {
        Path file = DIRECTORY.resolve("sources").resolve(name);
        Files.createDirectories(file.getParent());
        Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
        return file.toString();
    }

    /** Shares the driver and the other libraries with the old release, but none of today's Dateline. */
    private static final class WithoutDateline extends ClassLoader {
        WithoutDateline() {
            super(OldRelease.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("io.dateline.") && !name.equals(OldInstance.class.getName())) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }
    }
}
