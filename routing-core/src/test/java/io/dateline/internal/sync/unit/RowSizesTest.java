package io.dateline.internal.sync.unit;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Schema;
import io.dateline.internal.model.Role;
import io.dateline.internal.sync.rows.Part;
import io.dateline.internal.sync.rows.StoredRow;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowSizesTest {
    private static final int MOST = 5_000;
    private static final int SMALL_START = new PageSize(MOST).rows();

    private final RowSizes sizes = new RowSizes(schemaWith(DataTypes.TEXT), column -> false);

    @Test
    void aUnitStartsWithThePageThatAnotherOfItsTableHasLearnt() {
        pagesOf("a").observe(page(SMALL_START, 40));

        assertThat(pagesOf("a").rows()).isEqualTo(MOST);
        assertThat(pagesOf("b").rows()).isEqualTo(SMALL_START);
    }

    @Test
    void aFewLightRowsTeachNothing() {
        pagesOf("a").observe(page(3, 40));
        pagesOf("a").observe(List.of());

        assertThat(pagesOf("a").rows()).isEqualTo(SMALL_START);
    }

    @Test
    void theHeaviestRowsSeenDecideEveryLaterStart() {
        pagesOf("a").observe(page(SMALL_START, 40));
        pagesOf("a").observe(page(1, 100_000));
        pagesOf("a").observe(page(MOST, 40));

        assertThat(pagesOf("a").rows()).isEqualTo(10);
    }

    @Test
    void aPageThatFailedShrinksLaterStarts() {
        pagesOf("a").observe(page(SMALL_START, 40));
        pagesOf("a").shrink();

        assertThat(pagesOf("a").rows()).isEqualTo(MOST / 4);
    }

    @Test
    void everyUnitOfATableWithDocumentsStartsSmall() {
        Unit unit = new Unit(Task.COPY, Role.LEGACY, Role.LEGACY, new Part("a", "", ""));
        for (RowSizes documents : List.of(
                new RowSizes(schemaWith(DataTypes.TEXT), column -> column == 1),
                new RowSizes(schemaWith(DataTypes.BLOB), column -> false),
                new RowSizes(schemaWith(DataTypes.listOf(DataTypes.INT)), column -> false))) {
            documents.pagesOf(unit, MOST).observe(page(SMALL_START, 40));

            assertThat(documents.pagesOf(unit, MOST).rows()).isEqualTo(SMALL_START);
            assertThat(documents.mostRows()).isEqualTo(2_500);
        }
    }

    private static Schema schemaWith(DataType cell) {
        return new Schema(
                List.of(
                        new Schema.Column("k", DataTypes.INT, Schema.Kind.PARTITION_KEY),
                        new Schema.Column("v", cell, Schema.Kind.REGULAR)),
                0);
    }

    private PageSize pagesOf(String table) {
        return sizes.pagesOf(new Unit(Task.COPY, Role.LEGACY, Role.LEGACY, new Part(table, "", "")), MOST);
    }

    private static List<StoredRow> page(int rows, int bytesEach) {
        return Collections.nCopies(rows, new StoredRow(List.of(ByteBuffer.allocate(bytesEach)), List.of(), null, null));
    }
}
