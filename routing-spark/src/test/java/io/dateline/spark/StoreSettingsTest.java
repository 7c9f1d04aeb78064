package io.dateline.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.dateline.ConfigurationException;
import io.dateline.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreSettingsTest {
    private static final String LEGACY =
            "legacy { contact-points = \"a, b:9142\", local-datacenter = dc1, keyspace-name = fleet }\n";

    @Test
    void takesContactPointsAsTextOrAsAList() {
        StoreSettings.Both both =
                StoreSettings.parse(LEGACY + "target { contact-points = [c, \"d:1\"], local-datacenter = dc1 }");

        assertThat(both.legacy().contactPoints()).containsExactly("a:9042", "b:9142");
        assertThat(both.target().contactPoints()).containsExactly("c:9042", "d:1");
    }

    @Test
    void aBundleTakesThePlaceOfContactPoints(@TempDir Path directory) throws IOException {
        Path bundle = directory.resolve("bundle.zip");
        StoreSettings.Both both = StoreSettings.parse(LEGACY + "target.secure-connect-bundle = \"" + bundle + "\"");

        assertThat(both.target().hasCluster()).isTrue();
        assertThatThrownBy(both.target()::connect).hasMessageContaining("send it with --files");
        new ZipOutputStream(Files.newOutputStream(bundle)).close();
        assertThatThrownBy(both.target()::connect).as("the driver reads it").hasMessageContaining("Invalid bundle");
    }

    @Test
    void eachStoreHasItsOwnLimitsOnIn() {
        StoreSettings.Both both =
                StoreSettings.parse(LEGACY + "legacy.max-in-partitions = 20, target.max-in-product = \" 25\"");

        assertThat(List.of(both.legacy().store(() -> null), both.target().store(() -> null)))
                .extracting(Store::maxInPartitions, Store::maxInProduct)
                .containsExactly(tuple(20, 100), tuple(100, 25));
    }

    @Test
    void neverFallsBackOnADefaultHost() {
        assertThatThrownBy(() -> StoreSettings.parse("")).hasMessageContaining("needs legacy.contact-points");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            legacy.password = hunter2@x                  | Line 2 of the configuration file is not as expected
            legacy.password = [hunter2]                  | Line 2 of the configuration file is not as expected
            legacy.password = ${DATELINE_NOT_SET}        | Line 2 of the configuration file names an environment variable
            legacy.password = hunter2                    | needs legacy.username
            legacy.passwd = hunter2                      | line 2 has another key
            legacy.contact-points = ""                   | legacy.contact-points is empty
            legacy.dialect = mongo                       | Choose cassandra, scylladb or keyspaces
            legacy.max-in-product = -1                   | legacy.max-in-product must be a whole number of at least 1
            legacy.secure-connect-bundle = b.zip         | has both contact-points and a secure-connect-bundle
            target.contact-points = c                    | needs target.local-datacenter
            target { username = u, password = hunter2 }  | Without contact-points, target takes only keyspace-name
            source.password = hunter2                    | takes only legacy, target
            """)
    void refusesWithoutRepeatingASecret(String line, String message) {
        assertThatThrownBy(() -> StoreSettings.parse(LEGACY + line))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }
}
