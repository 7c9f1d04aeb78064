package io.dateline.cases;

import static io.dateline.Condition.eq;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Dateline;
import io.dateline.InvalidRequestException;
import io.dateline.LegacySource;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Schema;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.TableSpec;
import io.dateline.testkit.CassandraExtension;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What codecs and the user's own code throw can quote a value, and must not reach a log that way. */
class ValuesInErrorsTest {
    private static final String SECRET = "hunter2";

    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    @Test
    void aValueThatItsCodecRefuses() {
        cassandra
                .legacy()
                .session()
                .execute("CREATE TABLE card (id int PRIMARY KEY, pin int, code ascii, pins list<int>)");
        try (Dateline dateline = Dateline.builder()
                .legacy(Store.of(cassandra.legacy().session()))
                .build()) {
            RoutedTable cards = dateline.open(TableSpec.builder("card").build());

            Map.of("pin", SECRET, "code", SECRET + "é", "pins", List.of(1, SECRET))
                    .forEach((column, value) -> {
                        Throwable error =
                                catchThrowable(() -> cards.write(Mutation.insert(Map.of("id", 1, column, value))));
                        assertThat(error).isInstanceOf(InvalidRequestException.class);
                        assertThat(logged(error)).contains(column).doesNotContain(SECRET);
                    });
        }
    }

    @Test
    void aFailureOfASuppliedLegacy() {
        LegacySource<?> failing = (LegacySource<?>) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {LegacySource.class}, (proxy, method, arguments) -> {
                    throw new IllegalStateException(SECRET, new SQLException("Bad value " + SECRET));
                });
        Schema schema = new Schema(List.of(new Schema.Column("id", DataTypes.INT, Schema.Kind.PARTITION_KEY)), 0);
        try (Dateline dateline = Dateline.builder()
                .target(Store.of(cassandra.target().session()))
                .build()) {
            RoutedTable cards = dateline.open(TableSpec.builder("card")
                    .schema(schema)
                    .legacy(failing, row -> Map.of())
                    .build());

            Throwable error = catchThrowable(() -> cards.list(Query.where(eq("id", 1))));

            assertThat(error).isInstanceOf(StoreException.class);
            assertThat(logged(error)).contains("java.sql.SQLException").doesNotContain(SECRET);
        }
    }

    private static String logged(Throwable error) {
        StringWriter text = new StringWriter();
        error.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
