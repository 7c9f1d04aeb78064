package io.dateline.sync;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Dateline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.Scope;
import io.dateline.testkit.TestKeyspace;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A process that backfills slowly, to be killed. It prints the number of finished units as it goes. */
public final class Copier {
    static final int SPLITS = 48;

    private Copier() {}

    public static void main(String[] arguments) {
        try (CqlSession legacy = ChildJvm.connect(arguments[0]);
                CqlSession target = ChildJvm.connect(arguments[1]);
                Dateline dateline = Fleet.open(legacy, target, Fleet.PATIENT)) {
            Job<SyncReport> job = dateline.sync("position")
                    .with(Fleet.OPTIONS.withSplits(SPLITS).withRowsPerSecond(500))
                    .backfill(Scope.all());
            while (!job.result().isDone()) {
                JobStatus status = job.status();
                System.out.println("units " + status.unitsDone());
                Futures.pause(Duration.ofMillis(50));
            }
        }
    }

    /** Starts a copier, kills it once this many units are done, and gives their number by then. */
    static int runAndKill(TestKeyspace legacy, TestKeyspace target, int units)
            throws IOException, InterruptedException {
        Process process = ChildJvm.start(Copier.class, List.of(ChildJvm.address(legacy), ChildJvm.address(target)));
        try {
            List<String> output = new ArrayList<>();
            return process.inputReader()
                    .lines()
                    .peek(output::add)
                    .filter(line -> line.startsWith("units "))
                    .map(line -> Integer.parseInt(line.substring("units ".length())))
                    .filter(done -> done >= units)
                    .findFirst()
                    .orElseThrow(() -> new AssertionError("The copier ended by itself:\n" + String.join("\n", output)));
        } finally {
            process.destroyForcibly().waitFor();
        }
    }
}
