package io.dateline.internal.catalog;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.servererrors.ReadFailureException;
import io.dateline.Limits;
import io.dateline.Split;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Periods;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.store.StoreClient;
import io.dateline.internal.store.TokenSpan;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the first period to get a table when rows move from the beginning of time, or from as good as that. It goes
 * by a sample of legacy's row times, so that a few rows of 1970 do not bring a table for each month since. The choice
 * decides only where rows are stored: those before it go to the overflow table.
 *
 * @param legacy null if there is no legacy table to sample
 */
record FirstPeriod(
        Table table, TargetSchema target, @Nullable Side legacy, Limits limits, long now) {
    private static final Duration AS_GOOD_AS_THE_BEGINNING = Duration.ofDays(3653);
    private static final Duration LONGEST_HISTORY = Duration.ofDays(30 * 365);
    private static final int SPANS = 16;
    private static final int ROWS_PER_QUERY = 100;

    /** The start of that period; empty if every period from a row time on is to have a table, or has. Blocks. */
    OptionalLong from(long time) {
        Periods periods = target.names().periods();
        long longAgo = now - AS_GOOD_AS_THE_BEGINNING.toMillis();
        if (periods.split() == Split.NONE || time >= longAgo) {
            return OptionalLong.empty();
        }
        if (CatalogRecord.read(target.store(), target.key())
                .filter(record -> record.value().has(periods.containing(time)))
                .isPresent()) {
            return OptionalLong.empty();
        }
        // A quarter of the limit is left for the periods to come.
        List<TimeRange> candidates = Stream.iterate(
                        periods.containing(now),
                        period -> period.to() > Math.max(time, now - LONGEST_HISTORY.toMillis()),
                        period -> periods.containing(period.from() - 1))
                .limit(Math.max(1, limits.maxTables() * 3L / 4))
                .toList();
        long sampled = worthTables(
                candidates, sample(candidates.get(candidates.size() - 1).from()));
        long first = Futures.await(target.store().schema().tableNames()).stream()
                .flatMap(name -> target.names().periodOf(name).stream())
                .mapToLong(TimeRange::from)
                .reduce(sampled, Math::min);
        return first <= time ? OptionalLong.empty() : OptionalLong.of(first);
    }

    /** Goes back as far as the rows that are gained outweigh the tables that they need. Takes periods newest first. */
    private long worthTables(List<TimeRange> candidates, List<Long> times) {
        double priceOfTable = times.size() / (2.0 * limits.maxTables());
        long first = candidates.get(0).from();
        double gain = 0;
        for (TimeRange period : candidates.subList(1, candidates.size())) {
            gain += times.stream().filter(period::contains).count() - priceOfTable;
            if (gain > 0) {
                first = period.from();
                gain = 0;
            }
        }
        return first;
    }

    private List<Long> sample(long earliest) {
        List<Long> times = new ArrayList<>();
        if (legacy == null) {
            return times;
        }
        for (PhysicalTable physical : legacy.tables().periodsOverlapping(TimeRange.ALL)) {
            if (table.spec().legacy().split() != Split.NONE) {
                times.add(Math.max(earliest, physical.period().from()));
                continue;
            }
            List<TokenSpan> spans = legacy.store().topology().tokenSpans(SPANS);
            Lists.chunks(spans, Math.max(1, spans.size() / SPANS))
                    .forEach(run -> sample(
                            legacy.store(),
                            physical,
                            new TokenSpan(
                                    run.get(0).after(), run.get(run.size() - 1).upTo()),
                            earliest,
                            times));
        }
        return times;
    }

    /** A span's first rows may all be the newest of one wide partition, so that partition's oldest are read too. */
    private void sample(StoreClient store, PhysicalTable physical, TokenSpan span, long earliest, List<Long> times) {
        TimeAxis axis = requireNonNull(table.time());
        String time = physical.columnCql(axis.column());
        List<String> partition = physical.partitionCql();
        String select = "SELECT " + time + ", " + String.join(", ", partition) + " FROM " + physical.cql();
        List<@Nullable ByteBuffer> values = new ArrayList<>();
        List<String> inSpan = span.conditions(partition, values);
        List<Row> rows = read(
                store, physical, select + (inSpan.isEmpty() ? "" : " WHERE " + String.join(" AND ", inSpan)), values);
        if (!rows.isEmpty() && axis.column() == table.partitionSize()) {
            List<@Nullable ByteBuffer> oldest = new ArrayList<>();
            for (int i = 1; i <= partition.size(); i++) {
                oldest.add(rows.get(0).getBytesUnsafe(i));
            }
            oldest.add(axis.firstValueFrom(earliest));
            String where = " WHERE %s = ? AND %s >= ? ORDER BY %s ASC"
                    .formatted(String.join(" = ? AND ", partition), time, time);
            rows = Lists.concat(rows, read(store, physical, select + where, oldest));
        }
        rows.stream()
                .flatMap(row -> Stream.ofNullable(row.getBytesUnsafe(0)))
                .map(axis::millisOf)
                .forEach(times::add);
    }

    /** Gives no rows where a replica gives up, as on too many tombstones. The backfill names such a partition. */
    private static List<Row> read(
            StoreClient store, PhysicalTable physical, String cql, List<@Nullable ByteBuffer> values) {
        try {
            return Futures.await(store.bind(cql + " LIMIT " + ROWS_PER_QUERY, values)
                    .thenCompose(builder -> store.control(
                            physical.name(),
                            builder.setIdempotence(true)
                                    .setConsistencyLevel(store.readLevel(ConsistencyLevel.LOCAL_ONE))
                                    .setTimeout(Duration.ofSeconds(30))
                                    .build())));
        } catch (StoreException e) {
            if (e.getCause() instanceof ReadFailureException) {
                return List.of();
            }
            throw e;
        }
    }
}
