package io.dateline.internal.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Limits;
import io.dateline.Schema;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.Routes;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names and hashes that users' data depends on. The expected hashes were worked out apart from this code. */
class StoredFormatTest {

    @ParameterizedTest
    @CsvSource({
        "MONTH, , 2024-12-30, t_2024_12",
        "MONTH, t_{M}_{yyyy}, 2026-03-31, t_3_2026",
        "MONTH, ' Old_{yyMM} ', 2026-03-31, old_2603",
        "MONTH, '\"Old_{yyyy}_{MM}\"', 2026-03-31, Old_2026_03",
        "WEEK, t_{yyyyMMdd}, 2024-03-07, t_20240304",
        "WEEK, t_{yyyyMMdd}, 2024-03-11, t_20240311",
        "WEEK, {table}_{YYYY}w{ww}, 2024-12-30, t_2025w01",
        "DAY, , 2024-02-29, t_2024_02_29",
        "YEAR, , 2024-12-31, t_2024"
    })
    void aTimeNamesItsTable(Split split, String pattern, LocalDate day, String name) {
        TableNames names = names(split, pattern);
        TimeRange period = names.periods()
                .containing(day.atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli());

        assertThat(names.nameOf(period)).isEqualTo(name);
        assertThat(names.periodOf(name)).contains(period);
        assertThat(names.periodOf(name + "_old")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "MONTH, t_{YYYYMM}, week-based year",
        "MONTH, t_{MM}, does not identify",
        "DAY, t_{yyyyMM}, does not identify",
        "DAY, t_{yyyy}_{M}{d}, does not identify",
        "WEEK, t_{yyyy}_{ww}, does not identify",
        "MONTH, t_yyyy_MM, has no date in braces",
        "MONTH, t_{yyyy_mm}, only yyyy",
        "MONTH, t-{yyyyMM}, letters",
        "NONE, t_{yyyy}, not split"
    })
    void aPatternThatWouldMisfileRowsIsRefused(Split split, String pattern, String reason) {
        assertThatThrownBy(() -> names(split, pattern))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(pattern, reason);
    }

    @ParameterizedTest
    @CsvSource({
        "2026-03-01T00:00:00Z, a, 1.50, 10, 9",
        "2026-03-01T00:00:00Z, a, 1.5, 10, 9",
        "2026-03-01T00:00:00.001Z, é, 100, 128, 91"
    })
    void theBucketIsAHashOfTheClusteringKey(Instant time, String text, BigDecimal number, int buckets, int bucket) {
        Schema schema = new Schema(
                List.of(
                        new Schema.Column("p", DataTypes.INT, Schema.Kind.PARTITION_KEY),
                        new Schema.Column("a", DataTypes.TIMESTAMP, Schema.Kind.CLUSTERING_DESC),
                        new Schema.Column("b", DataTypes.TEXT, Schema.Kind.CLUSTERING_ASC),
                        new Schema.Column("c", DataTypes.DECIMAL, Schema.Kind.CLUSTERING_ASC)),
                0);
        Table table = new Table(TableSpec.builder("t").build(), schema, CodecRegistry.DEFAULT);
        PhysicalTable physical = new PhysicalTable(
                table,
                new PhysicalTable.Address(Role.TARGET, "k", "t", TimeRange.ALL),
                Ddl.targetSchema(table, buckets),
                buckets,
                Limits.DEFAULT);

        assertThat(physical.partitionOf(RowKey.of(
                                table,
                                List.of(
                                        table.encode(0, 1),
                                        table.encode(1, time),
                                        table.encode(2, text),
                                        table.encode(3, number))))
                        .values())
                .containsExactly(CqlValues.integer(1), CqlValues.integer(bucket));
    }

    @Test
    void theCohortIsAHashOfTheAccount() {
        assertThat(Routes.cohortOf("42")).isEqualTo(28);
    }

    private static TableNames names(Split split, String pattern) {
        return new TableNames("t", new Layout(split, 1, pattern, Layout.Slot.NONE), ZoneOffset.UTC);
    }
}
