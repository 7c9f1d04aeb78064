package io.dateline.benchmarks;

import io.dateline.Dateline;
import io.dateline.benchmarks.app.Application;
import io.dateline.benchmarks.app.Finders;
import io.dateline.benchmarks.app.PlainPosition;
import io.dateline.benchmarks.app.PlainPositions;
import io.dateline.benchmarks.app.Position;
import io.dateline.benchmarks.app.RoutedPositions;
import io.dateline.migration.Migration;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The races of everyday reads and writes. */
final class Workloads {
    private static final Instant DECEMBER = Instant.parse("2025-12-01T00:00:00Z");
    private static final Instant OCTOBER = Instant.parse("2025-10-01T00:00:00Z");

    private final Rig rig;
    private @Nullable HandWritten hand;

    Workloads(Rig rig) {
        this.rig = rig;
    }

    Race pointRead() {
        Rig.Deployment app = rig.year();
        RoutedPositions routed = app.routed();
        PlainPositions plain = app.plain();
        Instant at = Position.spread(1, Rig.YEAR_START, Rig.YEAR_END, 120_000)
                .get(77_777)
                .at();
        return new Race("point-read")
                .add("dateline", () -> routed.findByAccountAndAt(1, at).orElseThrow())
                .add("hand", () -> hand().point(1, at).orElseThrow())
                .add("spring", () -> plain.findByAccountAndAt(1, at).orElseThrow(), PlainPosition::toPosition)
                .warmingUpWith(60_000);
    }

    Race newest100() {
        RoutedPositions routed = rig.year().routed();
        PlainPositions plain = rig.year().plain();
        return new Race("newest-100")
                .add("dateline", () -> newest100(routed))
                .add("hand", () -> hand().newest100(1, Application.NOW))
                .add("spring", () -> newest100(plain), Workloads::positions)
                .warmingUpWith(10_000);
    }

    Race range30k() {
        RoutedPositions routed = rig.year().routed();
        PlainPositions plain = rig.year().plain();
        Instant from = Position.spread(1, Rig.YEAR_START, Rig.YEAR_END, 120_000)
                .get(90_000)
                .at();
        return new Race("range-30k")
                .add("dateline", () -> routed.findByAccountAndAtGreaterThanEqual(1, from))
                .add("hand", () -> hand().range(1, from, Application.NOW))
                .add("spring", () -> plain.findByAccountAndAtGreaterThanEqual(1, from), Workloads::positions);
    }

    Race average120k() {
        return new Race("average-120k")
                .add("dateline", () -> rig.year().routed().averageSpeed(1), Workloads::toNineDigits)
                .add("hand", () -> hand().averageSpeed(1, Rig.YEAR_START, Application.NOW), Workloads::toNineDigits)
                .add("spring", () -> rig.year().plain().averageSpeed(1), Workloads::toNineDigits);
    }

    /** Each save is of a new account, so that none overwrites another's rows. */
    Race save5000() {
        Rig.Deployment app = rig.year();
        List<Position> rows = Position.spread(0, OCTOBER, Rig.YEAR_END, 5000);
        AtomicLong accounts = new AtomicLong(1_000_000);
        Function<Consumer<List<Position>>, Supplier<Long>> saving = save -> () -> {
            long account = accounts.incrementAndGet();
            save.accept(rows.stream().map(row -> row.inAccount(account)).toList());
            return account;
        };
        Function<List<Position>, Object> stored =
                found -> found.stream().map(row -> row.inAccount(0)).toList();
        Function<Long, Object> inTarget =
                account -> stored.apply(app.routed().findByAccountAndAtGreaterThanEqual(account, OCTOBER));
        return new Race("save-5000")
                .add("dateline", saving.apply(app.routed()::saveAll), inTarget)
                .add("hand", saving.apply(hand()::save), inTarget)
                .add(
                        "spring",
                        saving.apply(all -> app.plain()
                                .saveAll(all.stream().map(PlainPosition::of).toList())),
                        account -> stored.apply(
                                positions(app.plain().findByAccountAndAtGreaterThanEqual(account, OCTOBER))))
                .warmingUpFor(Duration.ofSeconds(30));
    }

    /** One account in a hundred has a row. */
    Race sparseAccounts() {
        RoutedPositions routed = rig.year().routed();
        List<Long> accounts = LongStream.range(1000, 3000).boxed().toList();
        accounts.stream()
                .filter(account -> account % 100 == 0)
                .forEach(account ->
                        routed.saveAll(Position.spread(account, DECEMBER.plusSeconds(account), Rig.YEAR_END, 1)));
        return new Race("sparse-accounts")
                .add(
                        "dateline",
                        () -> routed.findByAccountInAndAtGreaterThanEqualAndAtLessThan(
                                accounts, DECEMBER, Rig.YEAR_END))
                .add("hand", () -> hand().accounts(accounts, HandWritten.month(DECEMBER)));
    }

    /**
     * A turn is 300 saves, so that all but the last round of mirrors fall on Dateline's own saves. Its answer is what the
     * target holds.
     */
    Race dualWrite() {
        Rig.Deployment app = rig.deploy("DUAL_WRITE", DECEMBER);
        RoutedPositions routed = app.routed();
        PlainPositions plain = app.plain();
        Migration migration = app.context().getBean(Dateline.class).migration("position");
        HandWritten target = new HandWritten(app.target().session());
        List<Position> rows = Position.spread(1, DECEMBER, Rig.YEAR_END, 300);
        List<PlainPosition> plainRows = rows.stream().map(PlainPosition::of).toList();
        return new Race("dual-write")
                .add("dateline", () -> rows.stream().map(routed::save).toList(), saved -> {
                    awaitMirrors(migration);
                    return target.range(1, DECEMBER, Application.NOW);
                })
                .add(
                        "spring",
                        () -> plainRows.stream().map(plain::save).toList(),
                        saved -> positions(plain.findByAccountAndAtGreaterThanEqual(1, DECEMBER)))
                .betweenTurns(() -> awaitMirrors(migration))
                .timesAsLong(3)
                .warmingUpWith(200);
    }

    /** Ends by the write deadline at the latest, when a mirror is given up. */
    private static void awaitMirrors(Migration migration) {
        while (migration.mirrorCounts().pending() > 0) {
            LockSupport.parkNanos(1_000_000);
        }
        if (migration.mirrorCounts().lost() > 0) {
            throw new IllegalStateException("dual-write: writes did not reach the target: " + migration.mirrorCounts());
        }
    }

    /** The same newest rows, under ten times the tables. */
    Race sixtyMonths() {
        List<Position> rows = Position.spread(1, Instant.parse("2021-01-01T00:00:00Z"), Rig.YEAR_END, 120_000);
        Instant july = Instant.parse("2025-07-01T00:00:00Z");
        RoutedPositions sixty = rig.deploy("TARGET", rows.get(0).at()).routed();
        RoutedPositions six = rig.deploy("TARGET", july).routed();
        sixty.saveAll(rows);
        six.saveAll(rows.stream().filter(row -> !row.at().isBefore(july)).toList());
        return new Race("newest-100-60-months")
                .add("dateline", () -> newest100(sixty))
                .add("6-months", () -> newest100(six));
    }

    /** The baseline reads a tenth of the rows, so the ratio should stay under eleven. */
    Race tenTimesTheRows() {
        RoutedPositions routed = rig.year().routed();
        Instant lastTenth = Position.spread(1, Rig.YEAR_START, Rig.YEAR_END, 120_000)
                .get(108_000)
                .at();
        return new Race("range-120k")
                .add(
                        "dateline",
                        () -> routed.findByAccountAndAtGreaterThanEqual(1, Rig.YEAR_START),
                        all -> all.subList(0, 12_000))
                .add("range-12k", () -> routed.findByAccountAndAtGreaterThanEqual(1, lastTenth));
    }

    HandWritten hand() {
        if (hand == null) {
            hand = new HandWritten(rig.session(rig.target(), rig.year().target()));
        }
        return hand;
    }

    static <T> List<T> newest100(Finders<T> repository) {
        return repository.findTop100ByAccountAndAtBeforeOrderByAtDesc(1, Application.NOW);
    }

    private static String toNineDigits(double value) {
        return String.format(Locale.ROOT, "%.9g", value);
    }

    private static List<Position> positions(List<PlainPosition> plain) {
        return plain.stream().map(PlainPosition::toPosition).toList();
    }
}
