package io.dateline.internal.sync.survey;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.sync.PreflightReport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WidestTest {
    @Test
    void suggestsBucketsForWhicheverOfRowsAndBytesNeedsMore() {
        Widest widest = new Widest();
        assertThat(widest.suggestedBuckets()).isEqualTo(1);

        widest.offer(() -> "rows", null, 250_000, 1_000);
        IntStream.range(0, 50).forEach(i -> widest.offer(() -> "small", null, i, i));
        assertThat(widest.suggestedBuckets()).isEqualTo(3);

        widest.offer(() -> "bytes", null, 10, 750_000_000);
        assertThat(widest.suggestedBuckets()).isEqualTo(8);
        assertThat(widest.partitions())
                .hasSize(10)
                .extracting(PreflightReport.Partition::key)
                .startsWith("bytes", "rows");
    }
}
