package io.dateline.internal.sync.survey;

import io.dateline.sync.PreflightReport;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The widest partitions seen, by how many buckets each would need. Thread-safe. */
final class Widest {
    private static final int KEPT = 10;
    private static final double ROWS_PER_BUCKET = 100_000;
    private static final double BYTES_PER_BUCKET = 100e6;
    private static final int MOST_BUCKETS = 4096;

    private final Queue<PreflightReport.Partition> widest =
            new PriorityQueue<>(Comparator.comparingDouble(partition -> width(partition.rows(), partition.bytes())));

    synchronized void offer(Supplier<String> key, @Nullable Instant from, long rows, long bytes) {
        if (widest.size() < KEPT || width(rows, bytes) > width(widest.element())) {
            widest.add(new PreflightReport.Partition(key.get(), from, rows, bytes));
            if (widest.size() > KEPT) {
                widest.remove();
            }
        }
    }

    synchronized List<PreflightReport.Partition> partitions() {
        return widest.stream()
                .sorted(Comparator.comparingDouble((PreflightReport.Partition partition) -> width(partition))
                        .reversed())
                .toList();
    }

    synchronized int suggestedBuckets() {
        double most = widest.stream().mapToDouble(Widest::width).max().orElse(1);
        return (int) Math.min(MOST_BUCKETS, Math.ceil(most));
    }

    private static double width(PreflightReport.Partition partition) {
        return width(partition.rows(), partition.bytes());
    }

    private static double width(long rows, long bytes) {
        return Math.max(rows / ROWS_PER_BUCKET, bytes / BYTES_PER_BUCKET);
    }
}
