package io.dateline.internal.control.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.Layout;
import io.dateline.Split;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.store.StoredJson;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class DefinitionTest {
    private static final String FORMAT_1 = """
            {"table": "position", "time": "at", "zone": "Z", "account": "account",
             "legacy": {"split": "NONE", "buckets": 1, "slot": "NONE"},
             "target": {"split": "MONTH", "buckets": 4, "slot": "NONE"},
             "compressed": ["doc"], "createTables": false, "maxDecompressedBytes": 1024,
             "poll": 1000, "writeDeadline": 10000, "grace": 30000}""";

    @Test
    void anotherProcessGetsTheApplicationsLayoutAndItsBanOnDdl() throws IOException {
        TableConfig spec = TableConfig.of(
                StoredJson.read(FORMAT_1, Definition.class).spec().build());

        assertThat(spec.target()).isEqualTo(Layout.of(Split.MONTH).withBuckets(4));
        assertThat(spec.upkeep().createTables()).isFalse();
    }
}
