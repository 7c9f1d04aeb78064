package io.dateline.benchmarks;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Inserts grouped by partition, for rows that come account by account and in order of time. The statement's first
 * markers are the bucket, the account and the time.
 */
final class HandInserts {
    private static final List<ByteBuffer> BUCKETS = IntStream.range(0, HandWritten.BUCKETS)
            .mapToObj(bucket -> ByteBuffer.allocate(4).putInt(0, bucket))
            .toList();

    private final Function<YearMonth, PreparedStatement> inserts;
    private final List<List<BatchableStatement<?>>> partitions = new ArrayList<>();
    private @Nullable Run run;

    /** One account's month, whose buckets are the last of the partitions. */
    private record Run(long account, ByteBuffer accountBytes, long from, long to, PreparedStatement insert) {}

    HandInserts(Function<YearMonth, PreparedStatement> inserts) {
        this.inserts = inserts;
    }

    /** Takes the serialized values of the markers after the key. */
    void add(long account, ByteBuffer at, @Nullable ByteBuffer... others) {
        long millis = at.getLong(at.position());
        if (run == null || run.account() != account || millis < run.from() || millis >= run.to()) {
            YearMonth month = HandWritten.month(Instant.ofEpochMilli(millis));
            run = new Run(account, bigint(account), start(month), start(month.plusMonths(1)), inserts.apply(month));
            BUCKETS.forEach(bucket -> partitions.add(new ArrayList<>()));
        }
        int bucket = HandWritten.bucket(millis);
        BoundStatementBuilder insert = run.insert()
                .boundStatementBuilder()
                .setBytesUnsafe(0, BUCKETS.get(bucket))
                .setBytesUnsafe(1, run.accountBytes())
                .setBytesUnsafe(2, at);
        for (int i = 0; i < others.length; i++) {
            insert = insert.setBytesUnsafe(3 + i, others[i]);
        }
        partitions.get(partitions.size() - BUCKETS.size() + bucket).add(insert.build());
    }

    void send(CqlSession session) {
        HandWritten.sendInBatches(session, partitions);
    }

    static ByteBuffer bigint(long value) {
        return ByteBuffer.allocate(8).putLong(0, value);
    }

    private static long start(YearMonth month) {
        return TimeUnit.DAYS.toMillis(month.atDay(1).toEpochDay());
    }
}
