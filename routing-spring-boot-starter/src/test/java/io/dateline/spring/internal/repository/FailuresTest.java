package io.dateline.spring.internal.repository;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.StoreException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.QueryTimeoutException;

class FailuresTest {

    @Test
    void cancellingAFutureCancelsItsRead() {
        CompletableFuture<String> read = new CompletableFuture<>();

        Failures.map(read, String::length).cancel(true);

        assertThat(read).isCancelled();
    }

    @Test
    void closingAStreamClosesItsRead() {
        AtomicBoolean closed = new AtomicBoolean();

        Failures.map(Stream.<Row>empty().onClose(() -> closed.set(true)), Row::size)
                .close();

        assertThat(closed).isTrue();
    }

    @Test
    void aTimeoutKeepsItsTypeAndNamesItsStore() {
        StoreException failure = new StoreException("target table fix_2024_01", new DriverTimeoutException("2s"));

        assertThat(Failures.translate(failure))
                .isInstanceOf(QueryTimeoutException.class)
                .hasMessageContaining("target table fix_2024_01");
    }
}
