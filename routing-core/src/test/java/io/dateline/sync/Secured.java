package io.dateline.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.dateline.testkit.CassandraNode;
import io.dateline.testkit.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * Two real nodes with TLS, passwords and guardrails, and on each the session of a role that has rights on the keyspace
 * {@code fleet} alone. The target is reached as Astra is, through a secure connect bundle, with the node as its own proxy.
 */
final class Secured implements AutoCloseable {
    static final int PAGE_ROWS = 90;
    private static final String SECRET = "test-secret";

    final CqlSession legacy;
    final CqlSession target;
    private final Path keys;
    private final SSLContext tls;
    private final List<CassandraNode> nodes;
    private final HttpsServer metadata;

    Secured(Path directory) throws IOException, GeneralSecurityException, InterruptedException {
        keys = directory.resolve("keys.jks");
        tls = selfSigned();
        nodes = CassandraNode.builder()
                .setting(
                        "client_encryption_options",
                        "{enabled: true, optional: false, keystore: '%s', keystore_password: %s}"
                                .formatted(keys, SECRET))
                .setting("authenticator", "PasswordAuthenticator")
                .setting("authorizer", "CassandraAuthorizer")
                .setting("partition_keys_in_select_fail_threshold", 20)
                .setting("in_select_cartesian_product_fail_threshold", 25)
                .setting("page_size_fail_threshold", PAGE_ROWS)
                .setting("write_consistency_levels_disallowed", "[ANY, ONE, LOCAL_ONE]")
                .jvmOptions("-Dcassandra.auth_bcrypt_gensalt_log2_rounds=4")
                .startSeparate(2);
        nodes.forEach(this::addRole);
        legacy = asApplication(nodes.get(0).sessionBuilder().withSslContext(tls));
        metadata = metadataService(nodes.get(1));
        target = asApplication(CqlSession.builder().withCloudSecureConnectBundle(bundle(directory)));
    }

    private SSLContext selfSigned() throws IOException, GeneralSecurityException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", keys.toString()));
        command.addAll(List.of(
                ("-genkeypair -keyalg EC -storetype JKS -dname CN=localhost -ext san=dns:localhost,ip:127.0.0.1 "
                                + "-storepass %s -keypass %1$s")
                        .formatted(SECRET)
                        .split(" ")));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
        KeyStore store = KeyStore.getInstance(keys.toFile(), SECRET.toCharArray());
        KeyManagerFactory own = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        own.init(store, SECRET.toCharArray());
        TrustManagerFactory trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trusted.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
        return context;
    }

    /** A new node makes its first superuser a moment after it has begun to serve. */
    private void addRole(CassandraNode node) {
        await().ignoreExceptionsInstanceOf(AllNodesFailedException.class)
                .atMost(Fleet.WAIT)
                .until(() -> {
                    try (CqlSession admin = node.sessionBuilder()
                            .withSslContext(tls)
                            .withAuthCredentials("cassandra", "cassandra")
                            .build()) {
                        admin.execute(
                                "CREATE KEYSPACE fleet WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
                        admin.execute("CREATE ROLE app WITH LOGIN = true AND PASSWORD = '" + SECRET + "'");
                        for (String permission : List.of("CREATE", "ALTER", "DROP", "SELECT", "MODIFY")) {
                            admin.execute("GRANT " + permission + " ON KEYSPACE fleet TO app");
                        }
                        return true;
                    }
                });
    }

    /** The driver's own reads of the schema must keep to the guardrail too. Its other page size stays too large. */
    private static CqlSession asApplication(CqlSessionBuilder builder) {
        return builder.withAuthCredentials("app", SECRET)
                .withKeyspace("fleet")
                .withConfigLoader(Endpoint.driverConfig()
                        .withString(DefaultDriverOption.REQUEST_CONSISTENCY, "LOCAL_QUORUM")
                        .withInt(DefaultDriverOption.METADATA_SCHEMA_REQUEST_PAGE_SIZE, PAGE_ROWS)
                        .build())
                .build();
    }

    private HttpsServer metadataService(CassandraNode node) throws IOException {
        Object hostId;
        try (CqlSession direct = asApplication(node.sessionBuilder().withSslContext(tls))) {
            hostId = direct.getMetadata().getNodes().keySet().iterator().next();
        }
        byte[] answer =
                "{\"contact_info\": {\"local_dc\": \"%s\", \"contact_points\": [\"%s\"], \"sni_proxy_address\": \"%s\"}}"
                        .formatted(node.datacenter(), hostId, node.hostAndPort())
                        .getBytes(UTF_8);
        HttpsServer server =
                HttpsServer.create(new InetSocketAddress(node.contactPoint().getAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext("/metadata", exchange -> {
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        server.start();
        return server;
    }

    private Path bundle(Path directory) throws IOException {
        Path bundle = directory.resolve("secure-connect.zip");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(bundle))) {
            zip.putNextEntry(new ZipEntry("config.json"));
            zip.write(
                    "{\"host\": \"127.0.0.1\", \"port\": %d, \"keyStorePassword\": \"%s\", \"trustStorePassword\": \"%2$s\"}"
                            .formatted(metadata.getAddress().getPort(), SECRET)
                            .getBytes(UTF_8));
            for (String store : List.of("identity.jks", "trustStore.jks")) {
                zip.putNextEntry(new ZipEntry(store));
                Files.copy(keys, zip);
            }
        }
        return bundle;
    }

    @Override
    public void close() {
        legacy.close();
        target.close();
        metadata.stop(0);
        nodes.forEach(CassandraNode::close);
    }
}
