package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.TableSpec;
import io.dateline.migration.AuditEntry;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What dry runs, reports and the audit log say of the accounts that an operator names. */
@Tag("slow")
class NamedAccountsTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static Dateline dateline;

    @BeforeAll
    static void open() {
        Fleet.create(cassandra.legacy(), 100);
        for (String cql : List.of(
                "CREATE TABLE van (owner text, plate int, colour text, PRIMARY KEY ((owner, plate)))",
                "CREATE TABLE depot (owner text PRIMARY KEY, town text)",
                "INSERT INTO van (owner, plate, colour) VALUES ('dogwood', 1, 'red')",
                "INSERT INTO van (owner, plate, colour) VALUES ('alder', 2, 'blue')",
                "INSERT INTO depot (owner, town) VALUES ('birch', 'Ulm')")) {
            cassandra.legacy().session().execute(cql);
        }
        dateline = Fleet.open(cassandra.legacy().session(), cassandra.target().session(), Fleet.QUICK);
        dateline.open(TableSpec.builder("van").account("owner").build());
        dateline.open(TableSpec.builder("depot").account("owner").build());
    }

    @AfterAll
    static void close() {
        dateline.close();
    }

    @Test
    void aDryRunNamesThoseThatHaveNoRows() {
        assertThat(warningsOf("van", Scope.accounts("owner\nDogwood\nalder")))
                .singleElement()
                .asString()
                .startsWith("Legacy has no rows of the accounts 'owner', 'Dogwood'.");
        assertThat(warningsOf("van", Scope.all().except(List.of("Alder"))))
                .singleElement()
                .asString()
                .contains("the account 'Alder'");
        assertThat(warningsOf("van", Scope.accounts("dogwood\u200B, alder"))).isEmpty();
        assertThat(warningsOf("position", Scope.accounts("007, 7000").from(Route.BEGINNING)))
                .singleElement()
                .asString()
                .contains("the account '7000'");
    }

    @Test
    void aReportNamesThoseThatHaveRowsInNoneOfItsTables() {
        Scope scope = Scope.accounts("Dogwood, alder, birch");
        var group = dateline.group("van", "depot").with(Fleet.OPTIONS);
        List<String> warnings =
                group.plan(Move.to(Phase.DUAL_WRITE, scope)).get("depot").warnings();

        assertThat(warnings).singleElement().asString().startsWith("Legacy has no rows of the account 'Dogwood'.");
        assertThat(group.migrate(scope).await().warnings()).isEqualTo(warnings);
        assertThat(group.verify(scope).await().get("van").warnings()).isEqualTo(warnings);
        assertThat(dateline.migration("van").audit(1).get(0).detail()).contains(warnings);
    }

    @Test
    void aRollbackNamesThoseThatNeedAReverseSyncAndAPartialOneLeavesThem() {
        Migration migration = dateline.migration("position");
        migration.move(
                Move.to(Phase.READ_TARGET, Scope.accounts("1, 2").from(Fleet.JANUARY))
                        .forced(),
                Fleet.WAIT);
        migration.move(Move.to(Phase.TARGET, Scope.accounts("2")).forced(), Fleet.WAIT);
        Move all = Move.rollback(Phase.SHADOW_READ, Scope.all());

        assertThatThrownBy(() -> migration.move(all)).hasMessageContaining("the latest writes of account 2.");
        assertThat(Fleet.phases(migration, 1)).containsExactly(Phase.READ_TARGET);

        MovePlan plan = migration.move(all.partially(), Fleet.WAIT);

        assertThat(plan.warnings()).singleElement().asString().contains("account 2, which this rollback leaves alone");
        assertThat(Fleet.phases(migration, 1)).containsExactly(Phase.SHADOW_READ);
        assertThat(Fleet.phases(migration, 2)).containsExactly(Phase.TARGET);
        assertThat(dateline.sync("position")
                        .with(Fleet.OPTIONS)
                        .backfill(Scope.all())
                        .await()
                        .warnings())
                .satisfiesExactly(
                        first -> assertThat(first).contains("are in LEGACY"),
                        second -> assertThat(second).contains("are in TARGET"));
    }

    @Test
    void theAuditLogListsEachOfSevenHundred() {
        List<String> accounts =
                IntStream.range(1000, 1700).mapToObj(String::valueOf).toList();
        Migration migration = dateline.migration("position");
        migration.move(Move.to(Phase.DUAL_WRITE, Scope.accounts(accounts).from(Fleet.JANUARY)), Fleet.WAIT);

        assertThat(migration.audit(10))
                .filteredOn(entry -> entry.action() == AuditEntry.Action.MOVE)
                .first()
                .extracting(AuditEntry::detail)
                .asString()
                .contains(String.join(", ", accounts));
    }

    @Test
    void aPartialRollbackNamesTheExceptionsOfWhatItLeaves() {
        cassandra.legacy().session().execute("CREATE TABLE yard (owner text PRIMARY KEY)");
        dateline.open(TableSpec.builder("yard").account("owner").build());
        Migration migration = dateline.migration("yard");
        migration.move(Move.to(Phase.READ_TARGET, Scope.all()).forced(), Fleet.WAIT);
        migration.move(
                Move.to(Phase.TARGET, Scope.all().except(List.of("birch"))).forced(), Fleet.WAIT);
        Move back = Move.rollback(Phase.SHADOW_READ, Scope.all()).partially();

        assertThat(migration.move(back, Fleet.WAIT).warnings())
                .singleElement()
                .asString()
                .contains("writes of all accounts except account birch,");
        assertThat(migration.plan(back).summary()).isEqualTo("No row can be rolled back safely.");
    }

    private static List<String> warningsOf(String table, Scope scope) {
        return dateline.migration(table).plan(Move.to(Phase.DUAL_WRITE, scope)).warnings();
    }
}
