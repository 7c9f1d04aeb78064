package io.dateline.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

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
import java.util.Map;
import java.util.stream.Collectors;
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
import org.openqa.selenium.Keys;
import org.springframework.context.annotation.Bean;
import org.springframework.data.cassandra.core.mapping.BasicMapId;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** The console in a browser, under a context path, a login and CSRF protection. Each test has accounts of its own. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final String CONSOLE = "/actuator/dateline/console";
    private static final String TABLE = "/#table=position";
    private static final LocalDate FIRST = firstOfThisMonth();
    private static final Instant CUTOVER = FIRST.atStartOfDay(ZoneOffset.UTC).toInstant();
    private static final String MANY_ACCOUNTS =
            IntStream.range(0, 700).mapToObj(i -> "customer-" + i).collect(Collectors.joining(";"));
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
                "dateline.limits.max-decompressed-bytes=2KB",
                "dateline.target.contact-points=" + target.hostAndPort());
        browser.open(fleet.address("/fleet" + CONSOLE));
        browser.signIn();
        browser.sees(".tables", "position");
    }

    @BeforeEach
    void openTheConsole() {
        browser.open(fleet.address("/fleet" + CONSOLE + TABLE));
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
        browser.type("#look-up textarea", "elm\n");
        browser.sees(".route[data-accounts=elm]", "LEGACY");
        openMove();
        browser.type("[name=cutover]", "01/02/2026");
        browser.type("#change [name=accounts]", "ash;\n elm, ash");
        browser.sees("#dry-run", "Refused", "Write the year first");
        assertThat(browser.find("#confirm").isEnabled()).isFalse();

        browser.type("[name=cutover]", FIRST.toString());
        browser.find("[name=phase]").sendKeys("TARGET");
        browser.sees("#dry-run", "Gate: verification", "No clean verification");
        assertThat(browser.find("#confirm").isEnabled()).isFalse();
        browser.sees("#dry-run .buttons", "Migrate first");
        browser.click("#options summary");
        browser.click("[name=force]");
        browser.sees("#dry-run", "Skips verification", "Legacy stops taking these writes");
        browser.screenshot("dry-run");
        browser.click("#cancel");

        openMove();
        browser.type("[name=cutover]", FIRST.toString());
        browser.type("#change [name=accounts]", "ash;\n elm, ash");
        browser.sees(
                "#dry-run",
                "Will move accounts ash, elm",
                "LEGACY → DUAL_WRITE",
                "no rows of the accounts 'ash', 'elm'");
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
        browser.sees("#next", "Statements that cannot be routed", "TRUNCATE position");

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
        browser.sees("#next", "Gate: verification", "A sampled read found that the stores differ");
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
    void aJobShowsItsTimeLeftAndIsSteeredByKeyboard() throws IOException {
        IntStream.range(0, 100).forEach(vehicle -> report("pine", "van-" + vehicle, 10));
        move(Move.to(Phase.DUAL_WRITE, scope("pine")));
        Sync sync = fleet.dateline().sync("position");
        Job<?> job = sync.with(sync.options().withSplits(64).withParallelism(1).withRowsPerSecond(40))
                .backfill(scope("pine"));

        browser.sees(
                "#jobs .job:first-child", "Backfill", "account pine", "Copy position", "%", " left", "limited to 40/s");
        browser.screenshot("job");
        browser.tabTo("[data-order=pause]");
        browser.press(Keys.ENTER);
        browser.sees("#jobs .job:first-child", "paused");
        browser.sees(":focus", "Resume");
        assertThat(Double.parseDouble(browser.find("progress").getDomAttribute("value")))
                .isLessThan(100);
        assertThat(job.status().state()).isEqualTo(JobStatus.State.PAUSED);
        browser.tabTo("[data-change=limit-rate]");
        browser.press(Keys.ENTER);
        browser.tabTo("[name=rowsPerSecond]");
        browser.press("0");
        browser.tabTo("#confirm");
        browser.press(Keys.ENTER);
        browser.sees("#audit", "freed of its rate limit");
        browser.sees(":focus", "Limit the rate");
        browser.tabTo("[data-order=resume]");
        browser.press(Keys.ENTER);
        browser.sees("#jobs .job:first-child", "1,000 copied");
        browser.sees("#audit", "job started", "was paused", "was resumed");
    }

    @Test
    void whatIsSafeIsRolledBackWhileTheTargetIsDown() throws IOException {
        move(Move.to(Phase.READ_TARGET, scope("fir")).forced());
        move(Move.to(Phase.TARGET, scope("cedar")).forced());
        browser.sees("#stores", "legacy up", "target up");
        target.cut();
        try {
            browser.sees("#alerts", "The target store is down, and requests that need it fail");
            assertThat(browser.find("#alerts").getText()).doesNotContain("Exception");
            browser.screenshot("target-down");
            browser.click("#alerts [data-change=rollback]");
            browser.sees(
                    "#dry-run",
                    "READ_TARGET → HANDOVER → SHADOW_READ",
                    "account cedar, which this rollback leaves alone");
            browser.click("#confirm");
            browser.sees(".route[data-accounts=fir] .SHADOW_READ:not(.moving)", "SHADOW_READ");
            assertThat(phasesOf("cedar")).endsWith(Phase.TARGET);
            report("fir", "van", 12);
            browser.sees("#journal .figure.warn", "12", "to replay");
            browser.screenshot("rolled-back");
        } finally {
            target.restore();
        }
        browser.sees("#stores", "target up");
        assertThat(browser.sees("#journal .figure:not(.warn)", "to replay")).startsWith("0");
        move(Move.rollback(Phase.LEGACY, scope("cedar")).forced());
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
                browser.sees("#next", "Gate: settling", id);
                browser.screenshot("silent-instance");
                browser.click("[data-change=evict]");
                browser.sees("#dry-run", id);
                browser.click("#confirm");
                browser.sees("#audit", "eviction");
                browser.seesNo(".stretch.moving");
                assertThat(phasesOf("yew")).endsWith(Phase.SHADOW_READ);

                browser.open(other.address(CONSOLE + TABLE));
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
            browser.open(other.managementAddress(CONSOLE + TABLE + "&accounts=teak"));
            browser.sees("#stores", "read-only");
            browser.click(".route[data-accounts=teak] [data-change=migrate]");
            browser.type("[name=cutover]", FIRST.toString());
            browser.sees("#dry-run", "account teak", "READ_TARGET", "This console is read-only");
            assertThat(browser.find("#confirm").isEnabled()).isFalse();
            browser.click("#cancel");
            browser.click(".menu summary");
            browser.click(".menu [data-change=verify]");
            browser.sees("#dry-run", "This console is read-only");
            assertThat(browser.find("#confirm").isEnabled()).isFalse();
            browser.click("#cancel");
            browser.open(other.managementAddress(CONSOLE + TABLE + "&accounts=" + MANY_ACCOUNTS));
            browser.sees("#routes", "too long for a read-only console");
        }
        browser.sees("#alerts", "The application did not answer", "What you see is from");
        browser.screenshot("stale");
    }

    @Test
    void changesPassCsrfProtectionThatUsesACookie() {
        try (Fleet other = Fleet.start(cassandra, CsrfByCookie.class, Fleet.WRITABLE)) {
            browser.open(other.address(CONSOLE + TABLE));
            openMove();
            browser.type("[name=cutover]", FIRST.toString());
            browser.type("#change [name=accounts]", "larch");
            browser.sees("#dry-run", "account larch");
            browser.click("#confirm");
            browser.sees(".route[data-accounts=larch]", "DUAL_WRITE");
        }
    }

    @Test
    void aDryRunKeepsUpWithTheRoutes() {
        openMove();
        browser.type("[name=cutover]", FIRST.toString());
        browser.type("#change [name=accounts]", "beech");
        browser.sees("#dry-run", "LEGACY → DUAL_WRITE");
        move(Move.to(Phase.DUAL_WRITE, scope("beech")));
        browser.sees("#dry-run", "Nothing need be done");
    }

    @Test
    void sevenHundredAccountsAreLookedUp() {
        browser.open(fleet.address("/fleet" + CONSOLE + TABLE + "&accounts=" + MANY_ACCOUNTS));
        browser.sees("#routes", "customer-0, customer-1 and 698 more");
    }

    @Test
    void parkedWritesAreRetriedAndDiscarded() throws IOException {
        move(Move.to(Phase.SHADOW_READ, scope("holly")));
        Position.Telemetry tooLarge = new Position.Telemetry("x".repeat(3000), Map.of());
        fleet.positions().insert(new Position("holly", "van", CUTOVER, 1, 2, 3, null, tooLarge));
        browser.sees("#alerts", "The target refused 1 write");
        browser.click("#journal summary");
        browser.sees("#journal", "holly");
        browser.screenshot("parked");

        browser.confirm("#alerts [data-change=retry-parked]");
        browser.sees("#audit tbody", "parked retried");
        await().until(() -> fleet.migration().parked(1).size() == 1);
        browser.click("#alerts [data-change=discard-parked]");
        browser.click("[name=understood]");
        browser.click("#confirm");
        browser.sees("#audit tbody tr", "parked discarded", Fleet.USER);
        browser.seesNo("[data-change=discard-parked]");
        fleet.positions()
                .deleteById(
                        BasicMapId.id("account", "holly").with("vehicle", "van").with("recordedAt", CUTOVER));
    }

    @Test
    void anExpiredSessionLeadsToTheLoginAndBackAndItsFailureCanBeDismissed() {
        report("rowan", "van", 100);
        move(Move.to(Phase.DUAL_WRITE, scope("rowan")));
        Job<?> job = fleet.dateline().sync("position").follow(scope("rowan"));
        browser.sees("#jobs", "Follow");
        browser.forgetCookies();
        browser.click("[data-order=stop]");
        browser.sees("#alerts", "You are no longer signed in", "Your last request failed");
        assertThat(job.status().state()).isEqualTo(JobStatus.State.RUNNING);
        browser.click("#dismiss");
        browser.seesNo("#dismiss");

        browser.click("#sign-in");
        browser.signIn();
        browser.sees("#freshness", "Live");
        browser.click("[data-order=stop]");
        job.await();
    }

    @Test
    void nothingIsOffTheScreenOfAPhone() throws IOException {
        String account = "a-customer-with-a-name-that-is-longer-than-the-screen-is-wide";
        move(Move.to(Phase.SHADOW_READ, scope(account)));
        fleet.dateline().sync("position").backfill(scope(account)).await();
        try (Browser phone = Browser.onAPhone()) {
            phone.open(fleet.address("/fleet" + CONSOLE));
            phone.signIn();
            phone.sees(".jobs", account, "with a warning");
            phone.screenshot("phone-overview");
            assertThat(phone.overflowing()).isEqualTo(List.of());

            phone.click(".tables a");
            phone.sees("#routes", account);
            phone.screenshot("phone-table");
            assertThat(phone.overflowing()).isEqualTo(List.of());

            phone.click(".route[data-accounts^=a-customer] [data-change=rollback]");
            phone.click("#options summary");
            phone.sees("#dry-run", "SHADOW_READ → DUAL_WRITE");
            phone.screenshot("phone-dialog");
            assertThat(phone.overflowing()).isEqualTo(List.of());
        }
    }

    private static void openMove() {
        browser.sees("#next", "Next step");
        if (browser.find(".menu").getDomAttribute("open") == null) {
            browser.click(".menu summary");
        }
        browser.click(".menu [data-change=move]");
        browser.find("[name=who]").sendKeys("Those");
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
