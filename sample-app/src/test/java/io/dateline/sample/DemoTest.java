package io.dateline.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.TestKeyspace;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DemoTest {
    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @BeforeEach
    void createLegacyTable() {
        Fleet.createLegacyTable(cassandra.legacy());
    }

    @Test
    @Tag("slow")
    void theTrackStaysTheSameThroughAMigrationThatLosesAnInstanceAndARollback() throws IOException {
        Fleet.createDemoTables(cassandra.legacy());
        try (Browser browser = new Browser();
                Fleet fleet = Fleet.start(
                        cassandra,
                        Fleet.Unguarded.class,
                        "spring.config.additional-location=classpath:demo.properties");
                LoadBalancer balancer = new LoadBalancer(fleet)) {
            String track = balancer.address("/");
            browser.open(track);
            browser.sees("#summary", " and 0 from the target");
            String checksum = browser.find("#checksum").getText();
            String console = browser.find("#console").getDomProperty("href");

            browser.open(console);
            browser.sees("#instances tr:nth-child(2)", "current");
            browser.click("#place a");
            browser.sees(".tables", "activity", "position", "vehicle");
            browser.confirm("#overview .next [data-change=migrate]");
            browser.sees("#alerts", "1 instance is silent", "There is nothing to do");
            browser.screenshot("overview");
            browser.sees(".jobs .job", "activity, position, vehicle: all accounts", "complete");
            browser.open(console);
            browser.sees(".route[data-accounts=dogwood]", "LEGACY", "READ_TARGET");
            browser.sees("#audit", "its lease has run out");
            browser.screenshot("table");
            browser.open(track);
            browser.sees("#days tr:first-child", "target");
            browser.sees("#days tr:last-child", "legacy");
            browser.sees("#plan", "target", "position_20", "legacy");
            assertThat(browser.find("#checksum").getText()).hasSize(16).isEqualTo(checksum);
            browser.screenshot("track");

            browser.open(console);
            browser.click(".route[data-accounts=dogwood] [data-change=rollback]");
            browser.click("#confirm");
            browser.sees("#audit", "roll account dogwood back to SHADOW_READ");
            browser.seesNo(".stretch.moving");
            browser.open(track);
            browser.sees("#summary", " and 0 from the target");
            assertThat(browser.find("#checksum").getText()).isEqualTo(checksum);
            assertThat(browser.sees("#traffic", ", 0 failed")).doesNotContain("Live: 0 ");

            balancer.hang();
            browser.sees("#traffic", "Not live");
        }
    }

    @Test
    void nothingIsGeneratedOrMovedUnlessAskedFor() {
        try (Fleet fleet = Fleet.start(cassandra)) {
            assertThat(fleet.migration().audit(10)).isEmpty();
        }

        assertThat(cassandra.legacy().session().execute("SELECT * FROM position"))
                .isEmpty();
        assertThat(tables(cassandra.target())).isEmpty();
    }

    private static List<String> tables(TestKeyspace store) {
        return store.session()
                .execute("SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?", store.name())
                .map(row -> row.getString(0))
                .all();
    }
}
