package example;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.migration.MigrationSettings;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** An application with no starter, whose session bean is Dateline's. The target and the timings are beans of the test's. */
@SpringBootApplication
public class Application {

    // region session
    @Bean
    Dateline dateline(CqlSessionBuilder legacy, Store target, MigrationSettings timings) {
        Dateline dateline = Dateline.builder()
                .legacy(Store.of(legacy.build()))
                .target(target)
                .migration(timings)
                .build();
        dateline.open(TableSpec.builder("reading")
                .time("day")
                .target(Layout.of(Split.MONTH).withBuckets(2))
                .compressed("note")
                .build());
        return dateline;
    }

    @Bean
    CqlSession session(Dateline dateline) {
        return dateline.session();
    }
    // endregion
}
