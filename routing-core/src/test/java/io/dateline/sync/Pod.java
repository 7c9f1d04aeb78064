package io.dateline.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.CqlSession;
import io.dateline.Condition;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.TableGroup;
import io.dateline.TableSpec;
import io.dateline.internal.concurrent.Futures;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * An application instance with five tables, which writes without pause and prints each write before it is sent and once
 * it is acknowledged. It takes an operator's commands on its input, and ends when that is closed.
 */
public final class Pod {
    static final List<String> TABLES = List.of("alarm", "driver", "position", "trip", "vehicle");
    static final int ACCOUNTS = 20;

    private Pod() {}

    /** Takes the addresses of legacy and the target, a number of its own, and whether to use the default timings. */
    public static void main(String[] arguments) {
        int number = Integer.parseInt(arguments[2]);
        try (CqlSession legacy = ChildJvm.connect(arguments[0]);
                CqlSession target = ChildJvm.connect(arguments[1]);
                Dateline dateline = Fleet.dateline(
                                Boolean.parseBoolean(arguments[3])
                                        ? MigrationSettings.DEFAULT
                                        : Fleet.PATIENT.withPoll(Duration.ofMillis(500)))
                        .legacy(Store.of(legacy))
                        .target(Store.of(target))
                        .sync(Fleet.OPTIONS.withSplits(2).withParallelism(2).withRowsPerSecond(200))
                        .build()) {
            TABLES.forEach(table -> dateline.open(spec(table)));
            Thread writer = new Thread(() -> write(dateline, number));
            writer.setDaemon(true);
            writer.start();
            System.out.println("ready");
            new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .forEach(command -> obey(dateline.group(), command));
        }
    }

    /** Two of the tables have no time. */
    static TableSpec spec(String table) {
        TableSpec.Builder spec = TableSpec.builder(table).account("account");
        return (table.equals("driver") || table.equals("vehicle")
                        ? spec
                        : spec.time("at").target(Layout.PLAIN.withBuckets(2)))
                .build();
    }

    private static void obey(TableGroup all, String command) {
        switch (command) {
            case "migrate" -> all.migrate(Fleet.EVERYTHING);
            case "force" ->
                all.move(Move.to(Phase.READ_TARGET, Fleet.EVERYTHING).forced(), Fleet.WAIT);
            case "rollback" -> all.move(Move.rollback(Phase.LEGACY, Scope.all()));
            default -> throw new IllegalArgumentException(command);
        }
        System.out.println("done " + command);
    }

    /** Each pod has rows of its own, so the last write that it printed for a row is the last that anyone made. */
    private static void write(Dateline dateline, int number) {
        Random random = new Random(number);
        for (int value = 1; ; value++) {
            RoutedTable table = dateline.tables().get(random.nextInt(TABLES.size()));
            int account = random.nextInt(ACCOUNTS);
            Instant at = Fleet.JANUARY.plus(Duration.ofDays(number));
            Condition[] key = {Condition.eq("account", account), Condition.eq("at", at)};
            boolean deletes = random.nextInt(5) == 0;
            String write = "%s/%d/%s %s".formatted(table.spec().name(), account, at, deletes ? null : value);
            System.out.println("sent " + write);
            try {
                table.write(
                        deletes
                                ? Mutation.delete(key)
                                : Mutation.insert(Map.of("account", account, "at", at, "n", value)));
                System.out.println("acknowledged " + write);
                List<Integer> read = table.list(Query.where(key)).stream()
                        .map(row -> row.getInt("n"))
                        .toList();
                if (!read.equals(deletes ? List.of() : List.of(value))) {
                    System.out.println("stale " + write);
                }
            } catch (StoreException e) {
                System.out.println("failed " + write);
            }
            Futures.pause(Duration.ofMillis(30));
        }
    }
}
