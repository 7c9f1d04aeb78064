package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.testkit.CassandraExtension;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Heavy rows come after thousands of light ones, and sync runs beside an application in a JVM with a small heap. */
@Tag("slow")
class HeavyRowsTest {
    private static final int LIGHT = 6_000;

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void rowsOf100KbAreMigrated() throws Exception {
        fill(1_500, 100_000);

        assertThat(migrate("plain")).contains("preflight []", "complete true", "failed reads 0");
        assertThat(Dump.of(cassandra.target().session(), "item", "k, c")).hasSize(LIGHT + 1_500);
    }

    /** The target's rows are tiny until they are expanded. */
    @Test
    void rowsOf1MbAreMigratedToACompressedColumn() throws Exception {
        fill(150, 1_000_000);

        assertThat(migrate("compressed")).contains("preflight []", "complete true", "failed reads 0");
        assertThat(Dump.of(cassandra.target().session(), "item", "k, c")).hasSize(LIGHT + 150);
    }

    @Test
    void aRowThatIsTooLargeToReadIsNamedAndTheRowsAfterItAreCopied() throws Exception {
        fill(1, 10_000_000);
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("UPDATE item SET other = ? WHERE k = 1 AND c = ?", "x".repeat(10_000_000), LIGHT);
        legacy.execute("INSERT INTO item (k, c) VALUES (1, ?)", LIGHT + 1);

        assertThat(migrate("plain"))
                .contains(
                        "preflight [(k=1, c=6000): It cannot be read",
                        "larger than",
                        "complete false",
                        "failed reads 0");
        assertThat(Dump.of(cassandra.target().session(), "item", "k, c")).hasSize(LIGHT + 1);
    }

    private void fill(int heavy, int bytes) {
        CqlSession legacy = cassandra.legacy().session();
        legacy.execute("CREATE TABLE item (k int, c int, doc text, other text, PRIMARY KEY (k, c))");
        PreparedStatement insert = legacy.prepare("INSERT INTO item (k, c, doc) VALUES (1, ?, ?) USING TIMESTAMP 1000");
        String doc = "x".repeat(bytes);
        Futures.await(Futures.forEach(
                IntStream.range(0, LIGHT + heavy).boxed().toList(),
                8,
                c -> legacy.executeAsync(insert.bind(c, c < LIGHT ? "x" : doc)).toCompletableFuture()));
    }

    private String migrate(String column) throws IOException, InterruptedException {
        Process process = ChildJvm.start(
                HeavyRowsTest.class,
                List.of(ChildJvm.address(cassandra.legacy()), ChildJvm.address(cassandra.target()), column));
        try {
            String output = String.join("\n", process.inputReader().lines().toList());
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    /** A compressed column is first copied by repair, which looks up by key every row that it writes. */
    public static void main(String[] arguments) {
        TableSpec.Builder spec = TableSpec.builder("item");
        try (CqlSession legacy = ChildJvm.connect(arguments[0]);
                CqlSession target = ChildJvm.connect(arguments[1]);
                Dateline dateline = Fleet.dateline(Fleet.PATIENT)
                        .legacy(Store.of(legacy))
                        .target(Store.of(target))
                        .build()) {
            dateline.open((arguments[2].equals("compressed") ? spec.compressed("doc") : spec).build());
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<Integer> failedReads = CompletableFuture.supplyAsync(() -> readUntil(done, legacy));
            Sync sync = dateline.sync("item").with(Fleet.OPTIONS);
            System.out.println(
                    "preflight " + sync.preflight(Scope.all()).await().problems());
            dateline.migration("item").move(Move.to(Phase.DUAL_WRITE, Scope.all()));
            if (arguments[2].equals("compressed")) {
                System.out.println("repair " + sync.repair(Scope.all()).await().verdict());
            }
            System.out.println("complete " + sync.migrate(Scope.all()).await().complete());
            done.set(true);
            System.out.println("failed reads " + failedReads.join());
        }
    }

    private static int readUntil(AtomicBoolean done, CqlSession session) {
        int failed = 0;
        while (!done.get()) {
            try {
                session.execute("SELECT doc FROM item WHERE k = 1 AND c = 1");
            } catch (RuntimeException e) {
                failed++;
            }
            Futures.pause(Duration.ofMillis(5));
        }
        return failed;
    }
}
