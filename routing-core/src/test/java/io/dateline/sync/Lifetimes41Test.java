package io.dateline.sync;

import io.dateline.testkit.CassandraVersion;

class Lifetimes41Test extends LifetimesTest {
    @Override
    CassandraVersion version() {
        return CassandraVersion.V4_1;
    }
}
