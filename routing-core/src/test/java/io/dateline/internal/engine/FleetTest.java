package io.dateline.internal.engine;

import io.dateline.oracle.Stores;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/** Gives each test a table of its own. A class shares its keyspaces, and so its control tables. */
abstract class FleetTest {
    private static final Map<Class<?>, Stores> STORES_BY_CLASS = new ConcurrentHashMap<>();

    final Stores stores = STORES_BY_CLASS.computeIfAbsent(getClass(), first -> new Stores());

    Fleet fleet;

    @AfterAll
    static void dropKeyspaces(TestInfo test) {
        Optional.ofNullable(STORES_BY_CLASS.remove(test.getTestClass().orElseThrow()))
                .ifPresent(Stores::close);
    }

    @BeforeEach
    void createTable() {
        fleet = new Fleet(stores);
    }

    @AfterEach
    void stopInstances() {
        fleet.close();
    }
}
