package io.dateline.internal.engine;

import io.dateline.oracle.Stores;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a table of its own. A class shares its keyspaces, and so its control tables. */
abstract class FleetTest {
    static Stores stores;

    Fleet fleet;

    @BeforeAll
    static void createKeyspaces() {
        stores = new Stores();
    }

    @AfterAll
    static void dropKeyspaces() {
        stores.close();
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
