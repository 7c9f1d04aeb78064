package io.dateline.internal.read;

import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlOrder;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.PartitionKey;
import io.dateline.internal.query.Ordering;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The time per row of merging ten buckets by timestamp. It is in this package to reach the merge itself. */
@State(Scope.Thread)
public class MergeBenchmark {
    private static final int ROWS = 10_000;

    private final Ordering order = new Ordering(
            List.of(new Ordering.Key(0, DataTypes.TIMESTAMP, CqlOrder.of(DataTypes.TIMESTAMP), false, true)));
    private final Collection<List<Cells>> buckets = LongStream.range(0, ROWS)
            .mapToObj(CqlValues::bigint)
            .collect(Collectors.groupingBy(
                    time -> CqlValues.hash(time, 10),
                    Collectors.mapping(time -> Cells.of(new PartitionKey(List.of(time))), Collectors.toList())))
            .values();

    @Benchmark
    @OperationsPerInvocation(ROWS)
    public int merge() {
        Source merged = new Merge(buckets.stream().map(BlockingOperator::rows).toList(), order);
        int rows = 0;
        while (merged.poll() != null) {
            rows++;
        }
        return rows;
    }
}
