package io.dateline.benchmarks.drill;

import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;

/** How the application uses one table. Its writes go through {@link Calls}, and its reads are for the caller to record. */
sealed interface Traffic permits Events, Permits, Cargoes, Tallies {
    /** Every account's rows are spread evenly from here to {@link #END}, over three months. */
    Instant BEGINNING = Instant.parse("2026-01-01T00:00:00Z");

    Duration SPAN = Duration.ofDays(88);
    Instant END = BEGINNING.plus(SPAN);

    /** Writes the rows that an account has before the migration, and gives whether that was acknowledged. */
    boolean fill(SplittableRandom random, int account);

    /** Sends one write of a random kind. */
    void write(SplittableRandom random, int account);

    /** Makes one read of a random kind. */
    default Answer read(SplittableRandom random, int account) {
        return readAll(account);
    }

    Answer readAll(int account);

    static Instant timeOf(Table table, int row) {
        return timeOfSlot(table, row % table.rowsPerAccount);
    }

    static Instant timeOfSlot(Table table, int slot) {
        return BEGINNING.plusMillis(slot * millisPerSlot(table));
    }

    static int rowOf(Table table, int account, Instant at) {
        return table.row(account, (int) ((at.toEpochMilli() - BEGINNING.toEpochMilli()) / millisPerSlot(table)));
    }

    private static long millisPerSlot(Table table) {
        return SPAN.toMillis() / table.rowsPerAccount;
    }
}
