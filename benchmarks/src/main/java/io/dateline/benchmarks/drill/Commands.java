package io.dateline.benchmarks.drill;

import static java.util.stream.Collectors.joining;

import io.dateline.Dateline;
import io.dateline.DatelineException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.TableGroup;
import io.dateline.migration.Move;
import io.dateline.migration.Scope;
import io.dateline.sync.Job;
import io.dateline.sync.Lifetime;
import io.dateline.sync.SyncOptions;
import io.dateline.sync.SyncReport;
import io.dateline.sync.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What an application process does when the drill asks. Moves and jobs are for all the tables as one group. */
final class Commands {
    private static final SyncOptions SYNC = SyncOptions.DEFAULT
            .withSplits(3)
            .withParallelism(3)
            .withYielding(false)
            .withExamples(1);
    private static final Duration MOVE_WAIT = Duration.ofSeconds(15);

    private final TableGroup group;
    private final Load load;
    private final Events events;

    record Reply(boolean done, String detail) {
        static final Reply DONE = new Reply(true, "");
    }

    Commands(Dateline dateline, Setup setup, Load load, Events events) {
        TableGroup all = dateline.group().with(SYNC);
        // Cassandra 3.11 cannot tell when keys and elements expire. The load gives TTLs only to whole rows.
        this.group = setup == Setup.CASSANDRA3 ? all.stating(Lifetime.ofCells().or(Lifetime.NONE)) : all;
        this.load = load;
        this.events = events;
    }

    Reply perform(String verb, List<String> arguments) {
        try {
            return switch (verb) {
                case "backfill" ->
                    await(group.backfill(scope(arguments)), report -> report.verdict() == Verdict.COPIED);
                case "repair" -> await(group.repair(scope(arguments)), report -> report.verdict() == Verdict.CLEAN);
                case "verify" -> await(group.verify(scope(arguments)), SyncReport::gateOpened);
                case "reverse" -> await(group.reverse(scope(arguments)), SyncReport::gateOpened);
                default -> {
                    act(verb, arguments);
                    yield Reply.DONE;
                }
            };
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        } catch (RuntimeException e) {
            if (e instanceof DatelineException || Calls.isOutage(e)) {
                return new Reply(false, e.toString());
            }
            throw e;
        }
    }

    private void act(String verb, List<String> arguments) throws InterruptedException {
        switch (verb) {
            case "fill" -> load.fill();
            case "start" -> load.start();
            case "stop" -> load.stop();
            case "read" -> load.readEverything(false);
            case "read-final" -> load.readEverything(true);
            case "add-column" -> events.addColumn();
            case "use-added-column" -> events.useAddedColumn();
            case "move" -> group.move(Move.to(Phase.parse(arguments.get(2)), scope(arguments)), MOVE_WAIT);
            case "rollback" -> group.move(Move.rollback(Phase.parse(arguments.get(2)), scope(arguments)), MOVE_WAIT);
            default -> throw new IllegalArgumentException("No such command: " + verb);
        }
    }

    /** From a percentage of the accounts and the first day. Day zero includes all earlier dates, which an index is asked for too. */
    private static Scope scope(List<String> arguments) {
        int day = Integer.parseInt(arguments.get(1));
        return Scope.percent(Integer.parseInt(arguments.get(0)))
                .from(day == 0 ? Route.BEGINNING : Traffic.BEGINNING.plus(Duration.ofDays(day)));
    }

    private static Reply await(Job<Map<String, SyncReport>> job, Predicate<SyncReport> succeeded) {
        Map<String, SyncReport> reports = job.await();
        return new Reply(
                reports.values().stream().allMatch(succeeded),
                reports.entrySet().stream()
                        .map(table -> table.getKey() + " " + describe(table.getValue()))
                        .collect(joining("; ")));
    }

    private static String describe(SyncReport report) {
        return "%s %s %s %s"
                .formatted(report.verdict(), report.counts().found(), report.problems(), report.differences())
                .replaceAll(" (\\[]|\\{})", "");
    }
}
