package io.dateline.rollup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Condition;
import io.dateline.ConfigurationException;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.Schema.Column;
import io.dateline.Schema.Kind;
import io.dateline.TableSpec;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The stored format: a row for each writer of each total. */
final class RollupTable {
    private static final String ACCOUNT = "account";
    private static final String SERIES = "series";
    private static final String GRAIN = "grain";
    private static final String PERIOD = "period";
    private static final String START = "window_start";
    private static final String WRITER = "writer";
    private static final String END = "window_end";
    private static final String TOTAL = "total";

    private static final Schema SCHEMA = new Schema(
            List.of(
                    new Column(ACCOUNT, DataTypes.TEXT, Kind.PARTITION_KEY),
                    new Column(SERIES, DataTypes.TEXT, Kind.PARTITION_KEY),
                    new Column(GRAIN, DataTypes.TEXT, Kind.PARTITION_KEY),
                    new Column(PERIOD, DataTypes.DATE, Kind.PARTITION_KEY),
                    new Column(START, DataTypes.TIMESTAMP, Kind.CLUSTERING_ASC),
                    new Column(WRITER, DataTypes.UUID, Kind.CLUSTERING_ASC),
                    new Column(END, DataTypes.TIMESTAMP, Kind.REGULAR),
                    new Column(TOTAL, DataTypes.BIGINT, Kind.REGULAR)),
            0);

    private RollupTable() {}

    static String ddl(String table) {
        return "CREATE TABLE %s (%s, PRIMARY KEY ((%s), %s))"
                .formatted(
                        CqlIdentifier.fromInternal(table).asCql(true),
                        SCHEMA.columns().stream()
                                .map(column ->
                                        column.name() + " " + column.type().asCql(false, true))
                                .collect(joining(", ")),
                        SCHEMA.partitionKey().stream().map(Column::name).collect(joining(", ")),
                        SCHEMA.clusteringKey().stream().map(Column::name).collect(joining(", ")));
    }

    static TableSpec.Builder describe(TableSpec.Builder table) {
        return table.time(START).account(ACCOUNT).schema(SCHEMA);
    }

    static void check(RoutedTable table) {
        String name = table.spec().name();
        if (!Set.copyOf(table.schema().columns()).equals(Set.copyOf(SCHEMA.columns()))) {
            throw new ConfigurationException(name, "its columns are not a rollup's, which are: " + ddl(name));
        }
        if (!START.equals(table.spec().time())) {
            throw new ConfigurationException(name, "its time is not a rollup's. Open it with Rollup.describe.");
        }
    }

    static Mutation row(TotalKey key, UUID writer, long total) {
        Instant start = key.window().start();
        return Mutation.insert(Map.of(
                ACCOUNT,
                key.account(),
                SERIES,
                key.series(),
                GRAIN,
                key.grain().storedName,
                PERIOD,
                periodOf(key.grain(), start),
                START,
                start,
                WRITER,
                writer,
                END,
                key.window().end(),
                TOTAL,
                total));
    }

    /** The rows whose windows start in a range, which lies within one period. */
    static Query rows(String account, String series, Grain grain, Window starts) {
        return Query.where(
                        Condition.eq(ACCOUNT, account),
                        Condition.eq(SERIES, series),
                        Condition.eq(GRAIN, grain.storedName),
                        Condition.eq(PERIOD, periodOf(grain, starts.start())),
                        Condition.ge(START, starts.start()),
                        Condition.lt(START, starts.end()))
                .select(START, END, TOTAL);
    }

    /** One writer's part of a count, from a row that {@link #rows} found. */
    static Count count(Row row) {
        return new Count(
                requireNonNull(row.getInstant(0), START), requireNonNull(row.getInstant(1), END), row.getLong(2));
    }

    private static LocalDate periodOf(Grain grain, Instant windowStart) {
        return LocalDate.ofInstant(grain.period(windowStart).start(), ZoneOffset.UTC);
    }
}
