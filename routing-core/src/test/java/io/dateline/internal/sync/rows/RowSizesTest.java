package io.dateline.internal.sync.rows;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RowSizesTest {
    private final RowSizes sizes = new RowSizes();

    @Test
    void aFewLightRowsDoNotMakeTheNextScanStartLarge() {
        sizes.observe(0, 0);
        sizes.observe(32, 32 * 100);

        assertThat(sizes.forNewScan().rows()).isEqualTo(PageSize.FIRST_ROWS);
    }

    @Test
    void aScanStartsAtWhatSuitedTheHeaviestRows() {
        sizes.observe(500, 500 * 100);
        assertThat(sizes.forNewScan().rows()).isEqualTo(BulkReader.MOST_ROWS);

        sizes.observe(3, 3 * 50_000);
        sizes.observe(500, 500 * 100);
        assertThat(sizes.forNewScan().rows()).isEqualTo(20);
    }

    @Test
    void afterAReadThatCoveredTooMuchEveryScanStartsSmall() {
        sizes.observe(500, 500 * 100);
        sizes.observeExcess();
        sizes.observe(500, 500 * 100);

        assertThat(sizes.forNewScan().rows()).isEqualTo(PageSize.FIRST_ROWS);
    }
}
