package io.dateline.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultProtocolVersion;
import com.datastax.oss.driver.api.core.auth.ProgrammaticPlainTextAuthProvider;
import com.datastax.oss.driver.api.core.metadata.EndPoint;
import io.dateline.internal.concurrent.Futures;
import io.dateline.testkit.SharedNodes;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BulkSessionsTest {

    @Test
    void aBulkSessionUsesTheApplicationsCredentialsAndLeavesThemOpen() {
        AtomicInteger connections = new AtomicInteger();
        AtomicBoolean closed = new AtomicBoolean();
        var credentials = new ProgrammaticPlainTextAuthProvider("user", "password") {
            @Override
            public void onMissingChallenge(EndPoint endPoint) {
                connections.incrementAndGet();
            }

            @Override
            public void close() {
                closed.set(true);
            }
        };
        try (CqlSession application = SharedNodes.legacy()
                .sessionBuilder()
                .withAuthProvider(credentials)
                .build()) {
            connections.set(0);

            CqlSession bulk = BulkSessions.beside(application).orElseThrow();

            assertThat(bulk.getContext().getProtocolVersion()).isEqualTo(DefaultProtocolVersion.V4);
            assertThat(connections).hasPositiveValue();
            assertThat(BulkSessions.beside(application)).containsSame(bulk);
            BulkSessions.discard(application, bulk);
            Futures.await(bulk.closeFuture());
            assertThat(closed).isFalse();
        }
    }

    @Test
    void aBulkSessionClosesWithTheApplications() {
        CqlSession application = SharedNodes.legacy().newSession();
        CqlSession bulk = BulkSessions.beside(application).orElseThrow();

        application.close();

        Futures.await(bulk.closeFuture());
        assertThat(bulk.isClosed()).isTrue();
    }
}
