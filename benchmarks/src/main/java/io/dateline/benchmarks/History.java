package io.dateline.benchmarks;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.benchmarks.app.Position;
import java.util.List;
import java.util.stream.LongStream;

/** A year in legacy's plain table, at 5,000 rows for each account. */
record History(int accounts) {
    private static final int ROWS_EACH = 5_000;

    /** {@code -Dbench.shrink=100} tries a benchmark out on a hundredth of the rows. */
    static History of(int rows) {
        return new History(Math.max(1, rows / ROWS_EACH / Integer.getInteger("bench.shrink", 1)));
    }

    long rows() {
        return (long) accounts * ROWS_EACH;
    }

    List<Long> ids() {
        return LongStream.rangeClosed(1, accounts).boxed().toList();
    }

    double sumOfSpeeds() {
        return ids().stream()
                .flatMap(account -> rowsOf(account).stream())
                .mapToDouble(Position::speed)
                .sum();
    }

    void load(CqlSession legacy) {
        ids().parallelStream().forEach(account -> HandWritten.load(legacy, "position", rowsOf(account)));
    }

    private static List<Position> rowsOf(long account) {
        return Position.spread(account, Rig.YEAR_START, Rig.YEAR_END, ROWS_EACH);
    }
}
