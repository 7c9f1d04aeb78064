package io.dateline.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Phase;
import io.dateline.migration.MigrationStatus;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.JobStatus;
import io.dateline.sync.Sync;
import io.dateline.testkit.CassandraExtension;
import io.dateline.testkit.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** The console in a browser, under a context path, a login and CSRF protection. Each test has accounts of its own. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final String CONSOLE = "/actuator/dateline/console";
    private static final LocalDate FIRST = firstOfThisMonth();
    private static final Instant CUTOVER = FIRST.atStartOfDay(ZoneOffset.UTC).toInstant();
    private static final Duration PATIENCE = Duration.ofSeconds(40);

    private static Browser browser;
    private static FaultProxy target;
    private static Fleet fleet;

    static class CsrfByCookie {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) {
            return http.csrf(csrf -> csrf.spa()).build();
        }
    }

    @BeforeAll
    static void start() throws IOException {
        browser = new Browser();
        Fleet.createLegacyTable(cassandra.legacy());
        target = FaultProxy.to(cassandra.target().node());
        fleet = Fleet.start(
                cassandra,
                Fleet.WRITABLE,
                "server.servlet.context-path=/fleet",
                "dateline.shadow.recheck=200ms",
                "dateline.target.contact-points=" + target.hostAndPort());
        browser.open(fleet.address("/fleet" + CONSOLE));
        browser.signIn();
        browser.sees("#tables", "position");
    }

    @BeforeEach
    void openTheConsole() {
        browser.open(fleet.address("/fleet" + CONSOLE));
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable started : Arrays.asList(browser, fleet, target)) {
            if (started != null) {
                started.close();
            }
        }
    }

    @Test
    void aMoveShowsItsDryRunAndWaitsToBeConfirmed() throws IOException {
        browser.type("#look-up input", "elm\n");
        browser.sees(".route[data-accounts=elm]", "LEGACY");
        browser.click(".heading [data-change=move]");
        browser.type("[name=cutover]", "01/02/2026");
        browser.type("#change [name=accounts]", "ash;\n elm, ash");
        browser.sees("#dry-run", "Refused", "Write the year first");
        assertThat(browser.find("#confirm").isEnabled()).isFalse();

        browser.type("[name=cutover]", FIRST.toString());
        browser.find("[name=phase]").sendKeys("TARGET");
        browser.sees("#dry-run", "Gate: verification", "No clean verification");
        assertThat(browser.find("#confirm").isEnabled()).isFalse();
        browser.click("[name=force]");
        browser.sees("#dry-run", "Skips verification", "Legacy stops taking these writes");
        browser.screenshot("dry-run");
        browser.click("#cancel");

        browser.click(".heading [data-change=move]");
        browser.type("[name=cutover]", FIRST.toString());
        browser.type("#change [name=accounts]", "ash;\n elm, ash");
        browser.sees("#dry-run", "Will move accounts ash, elm", "LEGACY → DUAL_WRITE");
        assertThat(phasesOf("ash")).containsExactly(Phase.LEGACY);
        browser.click("#confirm");

        browser.sees(".route[data-accounts=elm]", "LEGACY", "DUAL_WRITE");
        browser.sees(".picture", FIRST.toString());
        browser.sees("#audit", Fleet.USER, "move accounts ash, elm");
        browser.seesNo(".stretch.moving");
        assertThat(phasesOf("ash")).containsExactly(Phase.LEGACY, Phase.DUAL_WRITE);
    }

    /** It comes first, since a statement is recorded only while every row is in LEGACY. */
    @Test
    @Order(1)
    void aStatementThatCannotBeRoutedIsShownUntilItIsDismissed() {
        fleet.context().getBean(CqlSession.class).prepare("TRUNCATE position");
        browser.sees("#gate", "Statements that cannot be routed", "TRUNCATE position");

        browser.click("[data-order=dismiss-unroutable]");

        browser.seesNo("[data-order=dismiss-unroutable]");
        assertThat(fleet.migration().unroutable()).isEmpty();
    }

    @Test
    void showsLatencyTheGateAndAMismatchWithItsNamesAsText() throws IOException {
        String account = "<b>oak</b> & 'sons'";
        String vehicle = "<img src=x>";
        move(Move.to(Phase.SHADOW_READ, scope(account)));
        report(account, vehicle, 1);
        fleet.positions().findFirstByAccountAndVehicleOrderByRecordedAtDesc(account, vehicle);
        browser.sees("#shadow", "p50", "p99", " ms", "matched");

        cassandra
                .legacy()
                .session()
                .execute(
                        "UPDATE position SET speed = 7654321 WHERE account = ? AND vehicle = ? AND recorded_at = ?",
                        account,
                        vehicle,
                        CUTOVER);
        fleet.positions().findFirstByAccountAndVehicleOrderByRecordedAtDesc(account, vehicle);

        browser.sees("#mismatches", "changed row", vehicle, "speed");
        browser.sees("#alerts", "The stores disagreed");
        browser.sees("#routes", account);
        browser.sees("#audit", account);
        browser.sees("#gate", "Gate: verification", "A sampled read found that the stores differ");
        fleet.dateline().sync("position").verify(scope(account)).await();
        browser.sees("#jobs", "different", "1 row differs");
        browser.click("#jobs summary");
        browser.sees("#jobs details", vehicle);
        browser.screenshot("mismatch");
        assertThat(browser.find("main").getText()).doesNotContain("7654321");
        browser.seesNo("main img, main .who b, main td b");

        browser.click(".route[data-accounts^='<b>'] [data-change=rollback]");
        browser.sees("#dry-run", "roll account " + account + " back to DUAL_WRITE");
    }

    @Test
    void aJobShowsItsTimeLeftAndCanBePaused() throws IOException {
        IntStream.range(0, 100).forEach(vehicle -> report("pine", "van-" + vehicle, 10));
        move(Move.to(Phase.DUAL_WRITE, scope("pine")));
        Sync sync = fleet.dateline().sync("position");
        Job<?> job = sync.with(sync.options().withSplits(64).withParallelism(1).withRowsPerSecond(40))
                .backfill(scope("pine"));

        browser.sees("#jobs .job:first-child", "Backfill", "account pine", "%", " left");
        browser.screenshot("job");
        browser.click("[data-order=pause]");
        browser.sees("#jobs .job:first-child", "paused");
        assertThat(job.status().state()).isEqualTo(JobStatus.State.PAUSED);
        job.limitRate(0);
        browser.click("[data-order=resume]");
        browser.sees("#jobs .job:first-child", "1,000 copied");
    }

    @Test
    void anAccountIsRolledBackWhileTheTargetIsDown() throws IOException {
        move(Move.to(Phase.READ_TARGET, scope("fir")).forced());
        browser.sees("#stores", "legacy up", "target up");
        target.cut();
        try {
            browser.sees("#alerts", "The target store is down, and requests that need it fail");
            browser.screenshot("target-down");
            browser.click("#alerts [data-change=rollback]");
            browser.sees("#dry-run", "READ_TARGET → HANDOVER → SHADOW_READ");
            browser.click("#confirm");
            browser.sees("#alerts", "The target store is down. No request needs it.");
            report("fir", "van", 12);
            browser.sees("#journal .figure.warn", "12", "to replay");
            browser.screenshot("rolled-back");
        } finally {
            target.restore();
        }
        browser.sees("#stores", "target up");
        assertThat(browser.sees("#journal .figure:not(.warn)", "to replay")).startsWith("0");
    }

    @Test
    void aSilentInstanceHoldsAMoveUntilItIsEvicted() throws IOException {
        move(Move.to(Phase.DUAL_WRITE, scope("yew")));
        try (FaultProxy legacy = FaultProxy.to(cassandra.legacy().node());
                Fleet other = Fleet.start(
                        cassandra, Fleet.Unguarded.class, "spring.cassandra.contact-points=" + legacy.hostAndPort())) {
            String id = other.migration().status().instances().stream()
                    .filter(MigrationStatus.Instance::self)
                    .findFirst()
                    .orElseThrow()
                    .id();
            legacy.cut();
            try {
                browser.sees("#alerts", "1 instance is silent");
                fleet.migration().move(Move.to(Phase.SHADOW_READ, scope("yew")));
                browser.sees("#gate", "Gate: settling", id);
                browser.screenshot("silent-instance");
                browser.click("[data-change=evict]");
                browser.sees("#dry-run", id);
                browser.click("#confirm");
                browser.sees("#audit", "eviction");
                browser.seesNo(".stretch.moving");
                assertThat(phasesOf("yew")).endsWith(Phase.SHADOW_READ);

                browser.open(other.address(CONSOLE));
                browser.sees("#alerts", "The legacy store is down", "The routes cannot be read");
                browser.screenshot("legacy-down");
            } finally {
                legacy.restore();
            }
        }
    }

    @Test
    void explainsAQuery() {
        move(Move.to(Phase.READ_TARGET, scope("lime")).forced());
        browser.type("[name=cql]", "SELECT * FROM position WHERE account = 'lime' AND vehicle = 'van' LIMIT 5\n");
        browser.sees("#plan", "limit 5", "target", "4 buckets", "legacy");
        browser.type("[name=cql]", "SELECT * FROM position WHERE colour = 1\n");
        browser.sees("#plan", "no column \"colour\"");
        move(Move.rollback(Phase.LEGACY, scope("lime")));
    }

    @Test
    void isReadOnlyByDefaultAndSaysWhenItHasLostTheApplication() throws IOException {
        try (Fleet other = Fleet.start(
                cassandra, Fleet.Unguarded.class, "management.server.port=0", "management.server.address=127.0.0.1")) {
            browser.open(other.managementAddress(CONSOLE + "/#accounts=teak"));
            browser.sees("#stores", "read-only");
            browser.click(".route[data-accounts=teak] [data-change=migrate]");
            browser.type("[name=cutover]", FIRST.toString());
            browser.sees("#dry-run", "account teak", "READ_TARGET", "This console is read-only");
            assertThat(browser.find("#confirm").isEnabled()).isFalse();
            browser.click("#cancel");
        }
        browser.sees("#alerts", "The application did not answer", "What you see is from");
        browser.screenshot("stale");
    }

    @Test
    void changesPassCsrfProtectionThatUsesACookie() {
        try (Fleet other = Fleet.start(cassandra, CsrfByCookie.class, Fleet.WRITABLE)) {
            browser.open(other.address(CONSOLE));
            browser.click(".heading [data-change=move]");
            browser.type("[name=cutover]", FIRST.toString());
            browser.type("#change [name=accounts]", "larch");
            browser.sees("#dry-run", "account larch");
            browser.click("#confirm");
            browser.sees(".route[data-accounts=larch]", "DUAL_WRITE");
        }
    }

    private static LocalDate firstOfThisMonth() {
        return LocalDate.now(ZoneOffset.UTC).withDayOfMonth(1);
    }

    private static Scope scope(String account) {
        return Scope.accounts(List.of(account)).from(CUTOVER);
    }

    private static void move(Move move) {
        fleet.migration().move(move, PATIENCE);
    }

    private static List<Phase> phasesOf(String account) {
        return fleet.migration().routeOf(account).stream()
                .map(MigrationStatus.Stretch::phase)
                .toList();
    }

    private static void report(String account, String vehicle, int positions) {
        fleet.positions()
                .saveAll(IntStream.range(0, positions)
                        .mapToObj(i -> new Position(account, vehicle, CUTOVER.plusMillis(i), 1, 2, 3, null, null))
                        .toList());
    }
}
