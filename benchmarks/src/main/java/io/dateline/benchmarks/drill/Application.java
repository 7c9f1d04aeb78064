package io.dateline.benchmarks.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.dateline.Dateline;
import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.Store;
import io.dateline.StoreException;
import io.dateline.migration.Migration;
import io.dateline.migration.MigrationSettings;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.Sync;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import io.dateline.testkit.Endpoint;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Predicate;

/**
 * An application process. It prints a line once it serves, then answers each line "number command" on standard
 * input with "number true-or-false detail". It ends with that input.
 */
final class Application {
    static final int COULD_NOT_START = 3;

    private static final MigrationSettings TIMINGS = MigrationSettings.DEFAULT
            .withPoll(Duration.ofMillis(300))
            .withDeadlineAndGrace(Duration.ofMillis(1500), Duration.ofSeconds(3));
    private static final SyncOptions SYNC = SyncOptions.DEFAULT
            .withSplits(6)
            .withParallelism(2)
            .withYielding(false)
            .withExamples(1);
    private static final Duration MOVE_WAIT = Duration.ofSeconds(10);

    private final Migration migration;
    private final Sync sync;
    private final Load load;

    record Address(List<String> contactPoints, String datacenter, String keyspace) {}

    /** The one argument, as JSON. */
    record Launch(
            int process, long seed, int accounts, boolean loaded, String history, Address legacy, Address target) {}

    record Reply(boolean done, String detail) {
        static final Reply DONE = new Reply(true, "");
    }

    private Application(Launch launch) throws IOException {
        HistoryFile history = new HistoryFile(Path.of(launch.history()));
        Dateline dateline = Dateline.builder()
                .legacy(Store.of(connect(launch.legacy())).withConsistency(ConsistencyLevel.LOCAL_QUORUM))
                .target(Store.of(connect(launch.target())))
                .calendar(Clock.fixed(Events.timeOf(Events.SLOTS), ZoneOffset.UTC))
                .migration(TIMINGS)
                .build();
        load = new Load(
                new Events(dateline.open(Events.SPEC), history), launch.accounts(), launch.seed(), launch.process());
        migration = dateline.migration(Events.NAME);
        sync = dateline.sync(Events.NAME).with(SYNC);
    }

    public static void main(String[] args) throws IOException {
        // A store's failure is expected, and anything else ends the drill.
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(error instanceof StoreException ? COULD_NOT_START : 1);
        });
        Launch launch = new ObjectMapper().readValue(args[0], Launch.class);
        Application application = new Application(launch);
        System.out.println("serving");
        if (launch.loaded()) {
            application.load.start();
        }
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .forEach(line -> new Thread(() -> application.answer(line.split(" "))).start());
        Runtime.getRuntime().halt(0);
    }

    private void answer(String[] words) {
        Reply reply;
        try {
            reply = perform(words[1], List.of(words).subList(2, words.length));
        } catch (DatelineException | InterruptedException e) {
            reply = new Reply(false, e.toString());
        }
        System.out.println(words[0] + " " + reply.done() + " " + reply.detail().replace('\n', ' '));
    }

    private Reply perform(String verb, List<String> arguments) throws InterruptedException {
        return switch (verb) {
            case "fill" -> new Reply(load.fill(), "");
            case "backfill" -> await(sync.backfill(scope(arguments)), report -> report.verdict() == Verdict.COPIED);
            case "repair" -> await(sync.repair(scope(arguments)), report -> report.verdict() == Verdict.CLEAN);
            case "verify" -> await(sync.verify(scope(arguments)), SyncReport::gateOpened);
            case "reverse" -> await(sync.reverse(scope(arguments)), SyncReport::gateOpened);
            default -> {
                act(verb, arguments);
                yield Reply.DONE;
            }
        };
    }

    private void act(String verb, List<String> arguments) throws InterruptedException {
        switch (verb) {
            case "start" -> load.start();
            case "stop" -> load.stop();
            case "read" -> load.readEverything(false);
            case "read-final" -> load.readEverything(true);
            case "move" -> migration.move(Move.to(Phase.parse(arguments.get(2)), scope(arguments)), MOVE_WAIT);
            case "rollback" ->
                migration.move(Move.rollback(Phase.parse(arguments.get(2)), scope(arguments)), MOVE_WAIT);
            case "evict" -> evictTheDead();
            default -> throw new IllegalArgumentException("No such command: " + verb);
        }
    }

    /** No process is paused for this long, so one that has been silent since is dead. */
    private void evictTheDead() {
        Instant heardSince = Instant.now().minusMillis(Faults.SURELY_DEAD_MILLIS);
        migration.status().instances().stream()
                .filter(instance -> instance.silent() && instance.lastSeen().isBefore(heardSince))
                .forEach(instance -> migration.evict(instance.id(), "drill"));
    }

    /** From a percentage of the accounts and a first slot. */
    private static Scope scope(List<String> arguments) {
        return Scope.percent(Integer.parseInt(arguments.get(0)))
                .from(Events.timeOf(Integer.parseInt(arguments.get(1))));
    }

    private static Reply await(Job<SyncReport> job, Predicate<SyncReport> succeeded) {
        SyncReport report = job.await();
        return new Reply(
                succeeded.test(report),
                "%s %s %s %s"
                        .formatted(report.verdict(), report.counts().found(), report.problems(), report.differences()));
    }

    private static CqlSession connect(Address address) {
        return CqlSession.builder()
                .withLocalDatacenter(address.datacenter())
                .withKeyspace(address.keyspace())
                .withConfigLoader(Endpoint.driverConfig()
                        .withStringList(DefaultDriverOption.CONTACT_POINTS, address.contactPoints())
                        .withBoolean(DefaultDriverOption.RECONNECT_ON_INIT, true)
                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Duration.ofSeconds(1))
                        .withStringList(
                                DefaultDriverOption.METADATA_SCHEMA_REFRESHED_KEYSPACES, List.of(address.keyspace()))
                        .build())
                .build();
    }
}
