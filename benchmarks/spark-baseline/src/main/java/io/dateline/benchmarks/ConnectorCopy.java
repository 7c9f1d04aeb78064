package io.dateline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.expr;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.YearMonth;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/**
 * Copies the year into Dateline's layout with the Spark Cassandra connector, once for each line of input. The connector
 * writes one table at a time, so each month is a job, whose range is pushed down: every row is read once. Write times
 * are not kept, which is to its advantage.
 */
public final class ConnectorCopy {
    private static final String FORMAT = "org.apache.spark.sql.cassandra";
    private static final String BUCKET = "int(bigint(conv(substr(sha2(unhex("
            + "concat('00000008', lpad(hex(unix_millis(at)), 16, '0'))), 256), 1, 8), 16, 10)) % 10)";

    private ConnectorCopy() {}

    /** Takes legacy's address and keyspace, and then the target's. */
    public static void main(String[] stores) throws IOException {
        try (SparkSession spark = SparkSession.builder()
                .master("local[2]")
                .config("spark.ui.enabled", false)
                .config("spark.log.level", "ERROR")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.cassandra.input.fetch.sizeInRows", 5000)
                .config("spark.cassandra.output.batch.size.rows", 100)
                .config("spark.cassandra.output.concurrent.writes", 32)
                .getOrCreate()) {
            BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            while (requests.readLine() != null) {
                for (int month = 1; month <= 12; month++) {
                    copy(spark, stores, YearMonth.of(2025, month));
                }
                System.out.println("copied");
            }
        }
        System.exit(0);
    }

    private static void copy(SparkSession spark, String[] stores, YearMonth month) {
        spark.read()
                .format(FORMAT)
                .options(table(stores[0], stores[1], "position"))
                .load()
                .where("at >= timestamp'%s-01' AND at < timestamp'%s-01'".formatted(month, month.plusMonths(1)))
                .withColumn("dateline_bucket", expr(BUCKET))
                .write()
                .format(FORMAT)
                .options(table(stores[2], stores[3], "position_" + month.toString().replace('-', '_')))
                .mode("append")
                .save();
    }

    private static Map<String, String> table(String address, String keyspace, String table) {
        return Map.of("spark.cassandra.connection.host", address, "keyspace", keyspace, "table", table);
    }
}
