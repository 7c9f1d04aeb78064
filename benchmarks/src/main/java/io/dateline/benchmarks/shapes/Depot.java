package io.dateline.benchmarks.shapes;

import static java.util.stream.Collectors.joining;

import io.dateline.spring.DateRouted;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.cassandra.core.cql.PrimaryKeyType;
import org.springframework.data.cassandra.core.mapping.Embedded;
import org.springframework.data.cassandra.core.mapping.PrimaryKeyColumn;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.MapIdCassandraRepository;
import org.springframework.data.cassandra.repository.config.EnableCassandraRepositories;
import org.springframework.data.repository.NoRepositoryBean;

/** Three tables whose rows are wide, hold collections, or hold a document. A baseline makes its repositories by hand. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableCassandraRepositories(considerNestedRepositories = true)
public class Depot {
    public static final List<String> SCHEMA = List.of(
            table(
                    "wide",
                    Stream.of("a", "b", "c", "d", "e")
                            .flatMap(group -> IntStream.range(0, 8)
                                    .mapToObj(i -> group + "s" + i + (i < 4 ? " text" : " double")))
                            .collect(joining(", "))),
            table("tagged", "stops list<text>, zones set<int>, labels map<text, text>"),
            table("report", "body text"));

    @NoRepositoryBean
    public interface Rows<T> extends MapIdCassandraRepository<T> {
        List<T> findByAccount(long account);
    }

    public record Sensors(String s0, String s1, String s2, String s3, double s4, double s5, double s6, double s7) {}

    /** Forty columns besides the key. */
    @Table("wide")
    public record Wide(
            @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED)
            long account,

            @PrimaryKeyColumn int number,
            @Embedded.Empty(prefix = "a") Sensors a,
            @Embedded.Empty(prefix = "b") Sensors b,
            @Embedded.Empty(prefix = "c") Sensors c,
            @Embedded.Empty(prefix = "d") Sensors d,
            @Embedded.Empty(prefix = "e") Sensors e) {
        public static Wide of(long account, int number) {
            Sensors some = new Sensors("north", "van-" + number, "moving", "diesel", number, 1.5, 52.5, 13.4);
            return new Wide(account, number, some, some, some, some, some);
        }
    }

    /** Three collections of ten elements, none frozen. */
    @Table("tagged")
    public record Tagged(
            @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED)
            long account,

            @PrimaryKeyColumn int number,
            List<String> stops,
            Set<Integer> zones,
            Map<String, String> labels) {
        public static Tagged of(long account, int number) {
            List<Integer> ten = IntStream.range(number, number + 10).boxed().toList();
            return new Tagged(
                    account,
                    number,
                    ten.stream().map(i -> "stop-" + i).toList(),
                    Set.copyOf(ten),
                    ten.stream().collect(Collectors.toMap(i -> "key-" + i, i -> "value-" + i)));
        }
    }

    /** About 10 KB of JSON, which the target compresses. */
    @Table("report")
    public record Report(
            @PrimaryKeyColumn(type = PrimaryKeyType.PARTITIONED)
            long account,

            @PrimaryKeyColumn int number,
            String body) {
        public static Report of(long account, int number) {
            return new Report(
                    account,
                    number,
                    new Random(number)
                            .ints(200, 0, 100_000)
                            .mapToObj(i -> "{\"stop\": " + i + ", \"state\": \"delivered\", \"ok\": true}")
                            .collect(joining(", ", "[", "]")));
        }
    }

    @DateRouted
    public interface Wides extends Rows<Wide> {}

    @DateRouted
    public interface Taggeds extends Rows<Tagged> {}

    @DateRouted
    public interface Reports extends Rows<Report> {}

    private static String table(String name, String columns) {
        return "CREATE TABLE %s (account bigint, number int, %s, PRIMARY KEY (account, number))"
                .formatted(name, columns);
    }
}
