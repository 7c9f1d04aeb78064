package io.dateline.spark;

import io.dateline.ConfigurationException;
import io.dateline.DatelineException;
import io.dateline.InvalidRequestException;
import io.dateline.migration.Scope;
import io.dateline.spi.SyncWorker;
import io.dateline.sync.Job;
import io.dateline.sync.Lifetime;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** The main class for {@code spark-submit}: one backfill, verification or repair of one table. */
public final class SyncJob {
    private static final int SUCCESS = 0;
    private static final int DIFFERENT = 1;
    private static final int REFUSED = 2;
    private static final int INCOMPLETE = 3;
    private static final int PROGRESS_SECONDS = 10;

    private SyncJob() {}

    public static void main(String[] words) {
        int status = run(words);
        // YARN takes any call of exit for a failure.
        if (status != SUCCESS) {
            System.exit(status);
        }
    }

    private static int run(String[] words) {
        try {
            Arguments arguments = Arguments.parse(words);
            if (arguments.help) {
                System.out.print(Arguments.usage());
                return SUCCESS;
            }
            SyncReport report = sync(arguments);
            System.out.print(Reports.describe(report));
            return switch (report.verdict()) {
                case COPIED, CLEAN -> SUCCESS;
                case DIFFERENT -> DIFFERENT;
                case INCOMPLETE -> INCOMPLETE;
            };
        } catch (ConfigurationException | InvalidRequestException e) {
            System.err.println("Refused: " + e.getMessage());
            return REFUSED;
        } catch (DatelineException e) {
            System.err.println("Failed: " + e.getMessage());
            return INCOMPLETE;
        }
    }

    private static SyncReport sync(Arguments arguments) {
        SyncOptions options = arguments.options();
        Lifetime lifetime = arguments.lifetime == null ? null : Lifetime.parse(arguments.lifetime);
        Site site = new Site(Arguments.read(arguments.config), arguments.table);
        try {
            SyncWorker worker = site.worker();
            Scope scope = arguments.scope(worker.zone());
            SparkConf conf = new SparkConf()
                    .setIfMissing("spark.app.name", "dateline " + arguments.table)
                    // Spark's Kryo cannot write records, and a cluster may have it as its default.
                    .set("spark.serializer", "org.apache.spark.serializer.JavaSerializer");
            try (JavaSparkContext spark = new JavaSparkContext(conf)) {
                Sync jobs = worker.sync(new SparkDispatcher(spark, site))
                        .with(options)
                        .by(arguments.by);
                Sync sync = lifetime == null ? jobs : jobs.stating(lifetime);
                return await(
                        switch (arguments.action) {
                            case BACKFILL -> sync.backfill(scope);
                            case VERIFY -> sync.verify(scope);
                            case REPAIR -> sync.repair(scope);
                        });
            }
        } finally {
            site.close();
        }
    }

    private static SyncReport await(Job<SyncReport> job) {
        while (!job.result()
                .handle((report, thrownBelow) -> true)
                .completeOnTimeout(false, PROGRESS_SECONDS, TimeUnit.SECONDS)
                .join()) {
            System.out.println(Reports.describe(job.status()));
        }
        return job.await();
    }
}
