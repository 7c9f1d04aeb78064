package io.dateline.testkit;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A throwaway keyspace on each of the {@link SharedNodes}, created on first use. In a static field they last for the
 * test class, and in an instance field for one test.
 *
 * <pre>{@code
 * @RegisterExtension
 * static final CassandraExtension cassandra = new CassandraExtension();
 * }</pre>
 */
public final class CassandraExtension implements BeforeAllCallback, AfterAllCallback, AfterEachCallback {
    private @Nullable TestKeyspace legacy;
    private @Nullable TestKeyspace target;
    private int openClasses;

    public synchronized TestKeyspace legacy() {
        if (legacy == null) {
            legacy = SharedNodes.legacy().newKeyspace();
        }
        return legacy;
    }

    public synchronized TestKeyspace target() {
        if (target == null) {
            target = SharedNodes.target().newKeyspace();
        }
        return target;
    }

    @Override
    public synchronized void beforeAll(ExtensionContext context) {
        openClasses++;
    }

    @Override
    public synchronized void afterEach(ExtensionContext context) {
        dropUnlessInsideClass();
    }

    @Override
    public synchronized void afterAll(ExtensionContext context) {
        // JUnit calls this even when an earlier extension's failure kept it from calling beforeAll.
        openClasses = Math.max(0, openClasses - 1);
        dropUnlessInsideClass();
    }

    private void dropUnlessInsideClass() {
        if (openClasses > 0) {
            return;
        }
        try (TestKeyspace unusedLegacy = legacy;
                TestKeyspace unusedTarget = target) {
            legacy = null;
            target = null;
        }
    }
}
