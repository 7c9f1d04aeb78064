package io.dateline.sync;

import io.dateline.testkit.CassandraVersion;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class Lifetimes41Test extends LifetimesTest {
    @Override
    CassandraVersion version() {
        return CassandraVersion.V4_1;
    }
}
