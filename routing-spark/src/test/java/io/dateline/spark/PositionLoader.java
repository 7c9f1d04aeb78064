package io.dateline.spark;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A job as a user has it, which knows nothing of Dateline. It takes the keyspace. */
public final class PositionLoader {
    static final int ROWS_PER_DEVICE = 100;

    private static final String CASSANDRA = "org.apache.spark.sql.cassandra";

    private PositionLoader() {}

    public static void main(String[] arguments) {
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            spark.range(0, 3 * ROWS_PER_DEVICE, 1, 2)
                    .selectExpr(
                            "concat('a', id % 3, '-new') AS device",
                            "timestamp'2025-01-20 00:00:00Z' + make_dt_interval(0, id * 2) AS at",
                            "concat('loaded ', id) AS body")
                    .write()
                    .format(CASSANDRA)
                    .option("keyspace", arguments[0])
                    .option("table", "position")
                    .mode("append")
                    .save();

            Dataset<Row> positions = spark.read()
                    .format(CASSANDRA)
                    .option("keyspace", arguments[0])
                    .option("table", "position")
                    .load();
            System.out.println("read "
                    + positions.where("device = 'a0-new'").collectAsList().size() + " of one device");
            try {
                System.out.println("scanned " + positions.collectAsList().size());
            } catch (Exception e) {
                System.out.println(
                        "scan refused: " + e.getMessage().lines().findFirst().orElseThrow());
            }
        }
    }
}
