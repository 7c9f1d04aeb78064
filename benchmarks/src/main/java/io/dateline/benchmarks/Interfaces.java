package io.dateline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.benchmarks.shapes.Depot;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.query.Criteria;
import org.springframework.data.cassandra.repository.support.CassandraRepositoryFactory;
import reactor.core.publisher.Flux;

/**
 * Reads and writes rows of each shape through each interface, in unsplit tables that are in TARGET. The baseline makes the same
 * call on legacy's table through the driver's own session.
 */
final class Interfaces {
    private static final long ONE_ROW = 1;
    private static final long MANY_ROWS = 2;
    private static final long WRITTEN = 3;
    private static final int MANY = 500;
    private static final int WARM_UP_CALLS = 3_000;

    private final Rig.Deployment app;
    private final CqlSession routed;
    private final CqlSession bare;
    private final Map<String, Supplier<Race>> races = new LinkedHashMap<>();

    /** One way to use a table. A read gives the number of rows, having decoded them all. */
    private record Calls(LongToIntFunction read, Runnable write) {}

    private Interfaces(Rig rig) {
        app = rig.deploy(
                Depot.class,
                Depot.SCHEMA,
                Stream.concat(
                                Stream.of("wide", "tagged", "report")
                                        .map(table -> "dateline.tables." + table + ".route.phase=TARGET"),
                                Stream.of("dateline.tables.report.compressed=body"))
                        .toArray(String[]::new));
        routed = app.context().getBean(CqlSession.class);
        bare = rig.session(rig.legacy(), app.legacy());
        add("wide", Depot.Wides.class, Depot.Wide.class, Depot.Wide::of);
        add("tagged", Depot.Taggeds.class, Depot.Tagged.class, Depot.Tagged::of);
        add("report", Depot.Reports.class, Depot.Report.class, Depot.Report::of);
    }

    /** {@code -Dbench.only=wide-.*-read} runs those whose names match. */
    static Stream<Race> races(Rig rig) {
        Pattern only = Pattern.compile(System.getProperty("bench.only", ""));
        return new Interfaces(rig)
                .races.entrySet().stream()
                        .filter(race -> only.matcher(race.getKey()).find())
                        .map(race -> race.getValue().get());
    }

    private <T> void add(
            String table, Class<? extends Depot.Rows<T>> repository, Class<T> type, BiFunction<Long, Integer, T> row) {
        CassandraTemplate plainTemplate = new CassandraTemplate(bare);
        Depot.Rows<T> plain = new CassandraRepositoryFactory(plainTemplate).getRepository(repository);
        Depot.Rows<T> own = app.context().getBean(repository);
        for (Depot.Rows<T> rows : List.of(own, plain)) {
            rows.save(row.apply(ONE_ROW, 0));
            rows.saveAll(IntStream.range(0, MANY)
                    .mapToObj(number -> row.apply(MANY_ROWS, number))
                    .toList());
        }
        T entity = row.apply(WRITTEN, 0);
        plain.save(entity);
        Map<String, Object> values =
                valuesOf(requireNonNull(bare.execute("SELECT * FROM " + table + " WHERE account = " + WRITTEN)
                        .one()));

        add(table + "-repository", through(own, entity), "spring", through(plain, entity));
        add(
                table + "-template",
                through(app.context().getBean(CassandraTemplate.class), type, entity),
                "spring",
                through(plainTemplate, type, entity));
        Calls driver = through(bare, table, values, bare::execute);
        add(table + "-session", through(routed, table, values, routed::execute), "driver", driver);
        add(
                table + "-reactive",
                through(routed, table, values, reactively(routed)),
                "driver",
                through(bare, table, values, reactively(bare)));
        RoutedTable rows = app.context().getBean(Dateline.class).tables().stream()
                .filter(open -> open.spec().name().equals(table))
                .findFirst()
                .orElseThrow();
        add(
                table + "-java",
                new Calls(
                        account -> decoded(rows.list(Query.where(Condition.eq("account", account)))),
                        () -> rows.write(Mutation.insert(values))),
                "driver",
                driver);
    }

    private void add(String name, Calls dateline, String baseline, Calls other) {
        Map<String, Function<Calls, Object>> calls = new TreeMap<>(Map.of(
                "-read-1", way -> way.read().applyAsInt(ONE_ROW),
                "-read-500", way -> way.read().applyAsInt(MANY_ROWS),
                "-write",
                        way -> {
                            way.write().run();
                            return true;
                        }));
        calls.forEach((call, make) -> races.put(
                name + call,
                () -> new Race(name + call)
                        .add("dateline", () -> make.apply(dateline))
                        .add(baseline, () -> make.apply(other))
                        .warmingUpWith(call.endsWith("500") ? 0 : WARM_UP_CALLS)
                        .lasting(Duration.ofSeconds(1))));
    }

    private static <T> Calls through(Depot.Rows<T> repository, T entity) {
        return new Calls(account -> repository.findByAccount(account).size(), () -> repository.save(entity));
    }

    private static <T> Calls through(CassandraTemplate template, Class<T> type, T entity) {
        return new Calls(
                account -> template.select(
                                org.springframework.data.cassandra.core.query.Query.query(
                                        Criteria.where("account").is(account)),
                                type)
                        .size(),
                () -> template.insert(entity));
    }

    private static Calls through(
            CqlSession session,
            String table,
            Map<String, Object> values,
            Function<Statement<?>, Iterable<? extends Row>> execute) {
        PreparedStatement select = session.prepare("SELECT * FROM " + table + " WHERE account = ?");
        PreparedStatement insert = session.prepare("INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                        table,
                        String.join(", ", values.keySet()),
                        String.join(", ", Collections.nCopies(values.size(), "?"))));
        return new Calls(
                account -> decoded(execute.apply(select.bind(account))),
                () -> decoded(execute.apply(insert.bind(values.values().toArray()))));
    }

    private static Function<Statement<?>, Iterable<? extends Row>> reactively(CqlSession session) {
        return statement -> requireNonNull(
                Flux.from(session.executeReactive(statement)).collectList().block());
    }

    private static Map<String, Object> valuesOf(Row row) {
        Map<String, Object> values = new LinkedHashMap<>();
        row.getColumnDefinitions()
                .forEach(column ->
                        values.put(column.getName().asInternal(), requireNonNull(row.getObject(column.getName()))));
        return values;
    }

    private static int decoded(Iterable<? extends Row> rows) {
        int count = 0;
        for (Row row : rows) {
            for (int column = 0; column < row.size(); column++) {
                requireNonNull(row.getObject(column));
            }
            count++;
        }
        return count;
    }
}
