package io.dateline.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.testkit.CassandraExtension;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The whole life of a migration of two tables, from the overview alone, through a load balancer and never by force. */
@Tag("slow")
class ConsoleMigrationTest {
    private static final String LATEST_JOB = ".jobs .job";

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    private Browser browser;

    @Test
    void goesToTargetBackToLegacyAndOnToRetirement() throws IOException {
        Fleet.createLegacyTable(cassandra.legacy());
        Fleet.createDemoTables(cassandra.legacy());
        Instant now = Instant.now();
        cassandra
                .legacy()
                .session()
                .execute(
                        "INSERT INTO position (account, vehicle, recorded_at) VALUES ('ash', 'van', ?)",
                        now.minus(2, ChronoUnit.DAYS));
        cassandra.legacy().session().execute("INSERT INTO vehicle (account, name) VALUES ('ash', 'van')");
        Object[] settings = {
            Fleet.Unguarded.class,
            Fleet.WRITABLE,
            "dateline.tables.vehicle.account=account",
            "dateline.tables.position.ahead=1d"
        };
        try (Browser opened = new Browser();
                Fleet one = Fleet.start(cassandra, settings);
                Fleet other = Fleet.start(cassandra, settings);
                LoadBalancer balancer = new LoadBalancer(one, other)) {
            browser = opened;
            browser.open(balancer.address("/actuator/dateline/console/"));
            browser.sees(".tables", "position", "vehicle", "LEGACY");
            browser.confirm(".next [data-change=preflight]");
            browser.sees(LATEST_JOB, "Preflight", "no problems", "Found 1 row");
            browser.screenshot("preflight");

            migrateFrom(now.minus(1, ChronoUnit.DAYS));
            moveToTarget();
            browser.confirm(".next [data-change=check-retirement]");
            browser.sees(LATEST_JOB + " .title .chip.bad", "cannot be retired");
            browser.sees(LATEST_JOB, "1 rows dated before the cutover");
            browser.screenshot("retirement-refused");

            browser.click(".menu summary");
            browser.click(".menu [data-change=cutover]");
            browser.type("[name=cutover]", "2099-01-01");
            browser.click("#dry-run [data-change=rollback]");
            browser.sees("#dry-run", "roll all accounts until 2099-01-01T00:00:00Z back to READ_TARGET");
            assertThat(browser.find("[name=until]").isDisplayed()).isTrue();
            browser.click("#cancel");

            other.context()
                    .getBean(CqlSession.class)
                    .execute("INSERT INTO vehicle (account, name) VALUES ('ash', 'bus')");
            rollBackFromTarget();
            assertThat(names(cassandra.legacy().session())).containsExactly("bus", "van");

            migrateFrom("beginning");
            moveToTarget();
            browser.click(".next [data-change=retire]");
            assertThat(browser.find("#confirm").isEnabled())
                    .as("until the consequence is accepted")
                    .isFalse();
            browser.click("[name=understood]");
            browser.click("#confirm");
            browser.sees(LATEST_JOB + " .title .chip.good", "retired");
            browser.confirm(".next [data-change=hand-back]");
            browser.sees(".next", "Next step: Nothing", "handed back");
            browser.screenshot("retired");

            assertThat(names(cassandra.target().session())).containsExactly("bus", "van");
            assertThat(one.positions().count()).isEqualTo(1);
        }
    }

    private void migrateFrom(Object cutover) {
        browser.click(".next [data-change=migrate]");
        browser.type("[name=cutover]", cutover.toString().replaceFirst("T.*", ""));
        browser.click("#confirm");
        browser.sees("#overview", "needs nothing from you", " of 7: ");
        browser.sees(LATEST_JOB + " .title .chip.good", "complete");
    }

    private void moveToTarget() {
        browser.confirm(".next [data-change=move]");
        browser.sees(".next", "Next step: Retire legacy");
    }

    /** Asks for too much at first, and follows the way that each refusal offers. */
    private void rollBackFromTarget() throws IOException {
        browser.click(".next [data-change=rollback]");
        browser.find("[name=phase]").sendKeys("LEGACY");
        browser.sees("#dry-run", "Refused", "Only the target has the latest writes of all accounts");
        browser.screenshot("rollback-refused");
        browser.confirm("#dry-run [data-change=rollback][data-phase=READ_TARGET]");
        browser.sees(".next", "Next step: Reverse sync");
        browser.confirm(".next [data-change=reverse]");
        browser.sees(LATEST_JOB, "Reverse sync", "1 inserted", "can now be rolled back further");
        browser.click(".next [data-change=rollback]");
        browser.find("[name=phase]").sendKeys("LEGACY");
        browser.sees("#dry-run", "back to LEGACY");
        browser.click("#confirm");
        browser.sees(".next", "Every row is in LEGACY");
    }

    private static List<String> names(CqlSession store) {
        return store.execute("SELECT name FROM vehicle")
                .map(row -> row.getString(0))
                .all();
    }
}
