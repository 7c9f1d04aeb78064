package io.dateline.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.ConfigurationException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetSettingsTest {

    @Test
    void givesTheTargetNoneOfLegacysSettings() {
        TargetSettings target = TargetSettings.of(Map.of(
                "spark.cassandra.auth.username",
                "legacy",
                "spark.dateline.target.connection.host",
                "scylla-1",
                "spark.dateline.target.auth.password",
                "secret",
                "spark.dateline.target.max-in-product",
                "25",
                "spark.dateline.legacy.max-in-partitions",
                "20",
                "spark.dateline.target.keyspace.Fleet",
                " \"Fleet2\" "));

        assertThat(target.connector())
                .isEqualTo(Map.of(
                        "spark.cassandra.connection.host", "scylla-1", "spark.cassandra.auth.password", "secret"));
        assertThat(target.keyspaces()).isEqualTo(Map.of("fleet", "Fleet2"));
        assertThat(target.limits()).isEqualTo(new InLimits(100, 25));
        assertThat(target.legacyLimits()).isEqualTo(new InLimits(20, 100));
        assertThat(target.toString()).doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource({
        "spark.dateline.target.auth.username, sync, no address",
        "spark.dateline.target.connection.host, ' ', no address",
        "spark.dateline.targt.connection.host, h, no setting spark.dateline.targt",
        "spark.dateline.target.keyspace, fleet, <its name in legacy>",
        "spark.dateline.target.keyspace.fleet, a b, keyspace's name"
    })
    void refuses(String key, String value, String message) {
        assertThatThrownBy(() -> TargetSettings.of(Map.of(key, value)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(message);
    }
}
