package io.dateline.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.ConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BootVersionCheckTest {

    @ParameterizedTest
    @CsvSource({"3.3.0,", "3.10.1,", "4.0.0-RC1,", "4.2.9,", "4.3.1, ' 4.3 '", "5.0.0-M1, 5.0.0"})
    void accepts(String version, String accepted) {
        assertThatNoException().isThrownBy(() -> BootVersionCheck.check(version, accepted));
    }

    @ParameterizedTest
    @CsvSource({
        "3.2.12, 3.2, Upgrade Spring Boot",
        ",, Upgrade Spring Boot",
        "4.10.0,, set dateline.accept-boot-version to 4.10",
        "4.4.0, 4.3, set dateline.accept-boot-version to 4.4",
        "5.0.0, true, set dateline.accept-boot-version to 5.0"
    })
    void refuses(String version, String accepted, String remedy) {
        assertThatThrownBy(() -> BootVersionCheck.check(version, accepted))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("Spring Boot 3.3 to 4.2", remedy);
    }

    @Test
    void refusesAnOldDriver() {
        assertThatNoException().isThrownBy(() -> DriverVersionCheck.check("com.datastax.oss", "4.17.0"));
        assertThatThrownBy(() -> DriverVersionCheck.check("com.datastax.oss", "4.9.0"))
                .hasMessageContainingAll("com.datastax.oss:4.9.0", "org.apache.cassandra");
    }
}
