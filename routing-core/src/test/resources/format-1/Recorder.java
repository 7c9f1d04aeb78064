import static io.dateline.Condition.*;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.*;
import io.dateline.migration.*;
import io.dateline.sync.*;
import io.dateline.testkit.*;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.function.BooleanSupplier;
import java.util.stream.*;

/**
 * Wrote the files beside it. It is not part of the build: it runs as a source file on the classes of commit 80cf3c7,
 * takes a migration half way, and saves both keyspaces as a kill would leave them. Its argument is the directory.
 */
public class Recorder {
    static final Instant JANUARY = Instant.parse("2024-01-01T00:00:00Z");
    static final Duration WAIT = Duration.ofSeconds(60);
    static CqlSession legacy;
    static RoutedTable positions;
    static UserDefinedType place;

    public static void main(String[] args) throws Exception {
        TestKeyspace from = SharedNodes.legacy().newKeyspace();
        TestKeyspace to = SharedNodes.target().newKeyspace();
        legacy = from.session();
        legacy.execute("CREATE TYPE place (city text, zip int)");
        for (String table : List.of("position", "twin")) {
            legacy.execute("CREATE TABLE " + table + " (account int, at timestamp, speed int, doc text, stops list<text>,"
                    + " tags set<text>, counts map<text, int>, place place, PRIMARY KEY (account, at))");
            for (int row = 0; row < 48; row++) {
                legacy.execute(String.format(
                        "INSERT INTO %s (account, at, speed, doc, stops, tags, counts, place) VALUES (%d, '%s', %d, '%s',"
                                + " ['b', 'a', 'b'], {'t%d'}, {'n': %6$d}, {city: 'Oslo', zip: %6$d}) USING TIMESTAMP 1700000000000000",
                        table, row % 8, at(row / 8), row * 7 % 5, "{\"n\": 1} ".repeat(row % 2 == 0 ? 20 : 1), row));
            }
        }
        legacy.execute("CREATE TABLE badge (holder int PRIMARY KEY, colour text)");
        place = (UserDefinedType) legacy.execute("SELECT place FROM twin").getColumnDefinitions().get(0).getType();

        FaultProxy link = FaultProxy.to(to.node());
        Dateline dateline = Dateline.builder()
                .legacy(Store.of(legacy))
                .target(Store.of(link.sessionBuilder().withKeyspace(to.name()).build()))
                .calendar(Clock.fixed(Instant.parse("2024-02-10T00:00:00Z"), ZoneOffset.UTC))
                .migration(MigrationSettings.DEFAULT.withPoll(Duration.ofMillis(200))
                        .withDeadlineAndGrace(Duration.ofSeconds(3), Duration.ofMillis(3500)))
                .sync(SyncOptions.DEFAULT.withSplits(12).withYielding(false))
                .build();
        positions = dateline.open(TableSpec.builder("position").time("at").account("account").compressed("doc")
                .target(Layout.of(Split.MONTH).withBuckets(4)).build());
        dateline.open(TableSpec.builder("badge").account("holder").build());
        dateline.migration("badge").move(Move.to(Phase.DUAL_WRITE, Scope.accounts(
                IntStream.range(0, 1500).mapToObj(i -> "" + (1_000_000_000 + i))
                        .flatMap(i -> Stream.of(i, "-" + i)).toList())).by("operator"), WAIT);

        Migration migration = dateline.migration("position");
        Sync sync = dateline.sync("position").by("operator");
        MigrateReport migrated = sync.migrate(accounts("0 1")).await();
        System.out.println(migrated);
        check(migrated.complete());
        migration.move(Move.to(Phase.TARGET, accounts("0")).by("operator"), WAIT);
        migration.move(Move.to(Phase.DUAL_WRITE, accounts("2 3 4 5 6")).by("operator"), WAIT);
        check(sync.backfill(accounts("2 3")).await().verdict() == Verdict.COPIED);
        migration.move(Move.to(Phase.SHADOW_READ, accounts("2 3")).by("operator"), WAIT);
        writeEveryKind(0);
        writeEveryKind(1);

        insert(3, Instant.parse("2024-06-15T00:00:00Z"), Map.of("speed", 99, "stops", List.of("far")));
        await(() -> migration.status().journal().parked() == 1 && migration.status().journal().entries() == 0);

        Job<SyncReport> backfill = sync.with(sync.options().withParallelism(1).withRowsPerSecond(6)).backfill(accounts("4 5 6"));
        await(() -> backfill.status().unitsDone() >= 6);
        backfill.pause();
        Thread.sleep(2000);
        check(backfill.status().unitsDone() < backfill.status().units());

        link.cut();
        writeEveryKind(2);
        positions.write(Mutation.insert(Map.of("account", 2, "at", at(0).plusSeconds(2), "speed", 1)).withTtl(Duration.ofSeconds(2)));
        Thread.sleep(3000);
        System.out.println(migration.status());

        Path directory = Path.of(args[0]);
        Files.write(directory.resolve("legacy.cql"), dump(from));
        Files.write(directory.resolve("target.cql"), dump(to));

        link.restore();
        Thread.sleep(8000);
        Query some = Query.where(in("account", List.of(0, 1, 2, 7)));
        Map<String, Query> queries = new TreeMap<>(Map.of(
                "key", some,
                "newest", some.orderBy(Order.desc("at")),
                "speed", some.orderBy(Order.desc("speed")),
                "groups", some.select(Field.column("speed"), Field.count()).groupBy("speed").orderBy(Order.desc("count")),
                "scan", Query.all()));
        List<String> cursors = new ArrayList<>(List.of("# Each cursor follows the third row of its query."));
        queries.forEach((name, query) -> cursors.add(name + "=" + positions.page(query.limit(3)).nextCursor().get()));
        Files.write(directory.resolve("cursors.properties"), cursors);
        System.exit(0);
    }

    static void writeEveryKind(int account) {
        insert(account, at(0).plusSeconds(1), Map.of("speed", 80, "doc", "{\"new\": true} ".repeat(20), "stops", List.of("x", "y", "x"),
                "tags", Set.of("new"), "counts", Map.of("k", 1), "place", place.newValue("Rome", 100)));
        Map<String, Object> changed = new HashMap<>(Map.of("stops", List.of("z"), "tags", Set.of(), "counts", Map.of("m", 2),
                "place", place.newValue("Bern", null)));
        changed.put("doc", null);
        positions.write(Mutation.update(changed, eq("account", account), eq("at", at(1))));
        legacy.execute("UPDATE twin SET " + changed.keySet().stream().map(name -> name + " = ?").collect(Collectors.joining(", "))
                + " WHERE account = " + account + " AND at = '" + at(1) + "'", changed.values().toArray());
        positions.write(Mutation.delete(eq("account", account), eq("at", at(2))));
        legacy.execute("DELETE FROM twin WHERE account = ? AND at = ?", account, at(2));
        positions.write(Mutation.delete(eq("account", account), gt("at", at(2)), le("at", at(4))));
        legacy.execute("DELETE FROM twin WHERE account = ? AND at > ? AND at <= ?", account, at(2), at(4));
    }

    static void insert(int account, Instant at, Map<String, Object> cells) {
        Map<String, Object> row = new HashMap<>(cells);
        row.putAll(Map.of("account", account, "at", at));
        positions.write(Mutation.insert(row));
        legacy.execute("INSERT INTO twin (" + String.join(", ", row.keySet()) + ") VALUES (?" + ", ?".repeat(row.size() - 1) + ")",
                row.values().toArray());
    }

    /** One statement a line. Cells keep their write times and remaining TTLs, and default options are left out. */
    static List<String> dump(TestKeyspace keyspace) {
        CqlSession session = keyspace.session();
        session.execute("CREATE TABLE plain (k int PRIMARY KEY)");
        List<String> defaults = session.execute("DESCRIBE TABLE plain").one().getString("create_statement").lines()
                .filter(line -> line.contains(" = ")).map(line -> line.replaceAll("^\\) WITH |^ *AND |;$", "")).toList();
        session.execute("DROP TABLE plain");
        List<String> lines = new ArrayList<>();
        for (Row element : session.execute("DESCRIBE KEYSPACE").all()) {
            String ddl = element.getString("create_statement").replace(keyspace.name() + ".", "").replaceAll("\\s+", " ");
            for (String option : defaults) {
                ddl = ddl.replace(" AND " + option, "").replace("WITH " + option + " AND", "WITH").replace(" WITH " + option, "");
            }
            if (!element.getString("type").equals("keyspace")) {
                lines.add(ddl);
            }
            if (element.getString("type").equals("table")) {
                dumpRows(session, keyspace.name(), element.getString("name"), lines);
            }
            lines.add("");
        }
        String host = java.lang.management.ManagementFactory.getRuntimeMXBean().getName().replaceFirst(".*@", "");
        return lines.stream().skip(1)
                .map(line -> line.replace("'" + host + "-", "'app-").replace("\"" + host + "-", "\"app-")
                        .replace("\"" + host + "\"", "\"app\"").replaceAll("\"space\":\"[^\"]*\"", "\"space\":\"\""))
                .toList();
    }

    static void dumpRows(CqlSession session, String keyspace, String table, List<String> lines) {
        List<String> keys = new ArrayList<>();
        List<String> cells = new ArrayList<>();
        session.execute("SELECT column_name, kind FROM system_schema.columns WHERE keyspace_name = ? AND table_name = ?", keyspace, table)
                .forEach(column -> (column.getString(1).equals("regular") ? cells : keys).add(column.getString(0)));
        String times = cells.stream().map(c -> ", maxwritetime(" + c + ") AS w_" + c + ", ttl(" + c + ") AS t_" + c).collect(Collectors.joining());
        for (Row row : session.execute("SELECT " + String.join(", ", keys) + ", " + String.join(", ", cells) + times + " FROM " + table)) {
            Map<String, List<String>> writes = new TreeMap<>();
            for (String cell : cells) {
                if (!row.isNull(cell)) {
                    String ttl = row.getObject("t_" + cell) instanceof Integer seconds ? " AND TTL " + seconds : "";
                    writes.computeIfAbsent("TIMESTAMP " + row.getLong("w_" + cell) + ttl, using -> new ArrayList<>(keys)).add(cell);
                }
            }
            if (writes.isEmpty()) {
                writes.put("TIMESTAMP 1700000000000000", keys);
            }
            writes.forEach((using, names) -> lines.add("INSERT INTO " + table + " (" + String.join(", ", names) + ") VALUES ("
                    + names.stream().map(name -> row.codecRegistry().codecFor(row.getType(name)).format(row.getObject(name)))
                            .collect(Collectors.joining(", "))
                    + ") USING " + using + ";"));
        }
    }

    static Instant at(int index) {
        return JANUARY.plus(Duration.ofDays(15L * index));
    }

    static Scope accounts(String names) {
        return Scope.accounts(List.of(names.split(" "))).from(JANUARY);
    }

    static void await(BooleanSupplier condition) throws InterruptedException {
        for (int i = 0; !condition.getAsBoolean(); i++) {
            check(i < 3000);
            Thread.sleep(20);
        }
    }

    static void check(boolean expected) {
        if (!expected) {
            new AssertionError().printStackTrace();
            System.exit(1);
        }
    }
}
