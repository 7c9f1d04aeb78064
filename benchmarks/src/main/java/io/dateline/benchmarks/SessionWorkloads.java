package io.dateline.benchmarks;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import io.dateline.Dateline;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Split;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.benchmarks.app.Application;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A prepared point read and write through the routed session, against the same statement on the driver's own. */
final class SessionWorkloads {
    private static final int WARM_UP_CALLS = 40_000;
    private static final int ROWS = 1000;

    private final Rig rig;
    private @Nullable Sessions sessions;

    /** Each is a table of that name, with the same columns. */
    enum Kind {
        UNROUTED,
        LEGACY,
        /** In TARGET, as one plain table. */
        TARGET,
        /** In TARGET, as month tables of ten buckets. The driver is given a plain table in the same store. */
        BUCKETED;

        String table() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private record Sessions(CqlSession routed, CqlSession legacy, CqlSession target) {}

    SessionWorkloads(Rig rig) {
        this.rig = rig;
    }

    Race read(Kind kind) {
        return race("session-read-", kind, (session, table) -> {
            IntStream.range(0, ROWS)
                    .forEach(row -> session.execute(
                            "INSERT INTO " + table + " (account, at, speed) VALUES (1, ?, 1.5)", at(row)));
            PreparedStatement select = session.prepare("SELECT * FROM " + table + " WHERE account = ? AND at = ?");
            return row -> requireNonNull(
                            session.execute(select.bind(1L, at(row))).one())
                    .getDouble("speed");
        });
    }

    Race write(Kind kind) {
        return race("session-write-", kind, (session, table) -> {
            PreparedStatement insert =
                    session.prepare("INSERT INTO " + table + " (account, at, speed, note) VALUES (?, ?, ?, ?)");
            return row ->
                    session.execute(insert.bind(2L, at(row), 2.5, "moving")).wasApplied();
        });
    }

    private Race race(String name, Kind kind, BiFunction<CqlSession, String, IntFunction<Object>> prepare) {
        Sessions open = sessions();
        boolean inTarget = kind == Kind.TARGET || kind == Kind.BUCKETED;
        IntFunction<Object> routed = prepare.apply(open.routed(), kind.table());
        IntFunction<Object> bare =
                prepare.apply(inTarget ? open.target() : open.legacy(), inTarget ? Kind.TARGET.table() : kind.table());
        return new Race(name + kind.table())
                .add("dateline", () -> routed.apply(ThreadLocalRandom.current().nextInt(ROWS)))
                .add("driver", () -> bare.apply(ThreadLocalRandom.current().nextInt(ROWS)))
                .warmingUpWith(WARM_UP_CALLS)
                .warmingUpFor(Duration.ofSeconds(2));
    }

    private Sessions sessions() {
        if (sessions == null) {
            CqlSession legacy = rig.newSession(rig.legacy());
            CqlSession target = rig.newSession(rig.target());
            Stream.of(Kind.values())
                    .forEach(kind -> legacy.execute("CREATE TABLE " + kind.table()
                            + " (account bigint, at timestamp, speed double, note text, PRIMARY KEY (account, at))"));
            Dateline dateline = Dateline.builder()
                    .legacy(Store.of(legacy))
                    .target(Store.of(target))
                    .calendar(Clock.fixed(Application.NOW, ZoneOffset.UTC))
                    .build();
            rig.closeLater(dateline::close);
            Function<Kind, TableSpec.Builder> spec =
                    kind -> TableSpec.builder(kind.table()).time("at").account("account");
            Route moved = Route.of(Phase.TARGET, Rig.YEAR_START);
            dateline.open(spec.apply(Kind.LEGACY).build());
            dateline.open(spec.apply(Kind.TARGET).route(moved).build());
            dateline.open(spec.apply(Kind.BUCKETED)
                    .target(Layout.of(Split.MONTH).withBuckets(10))
                    .route(moved)
                    .build());
            sessions = new Sessions(dateline.session(), legacy, target);
        }
        return sessions;
    }

    private static Instant at(int row) {
        return Rig.YEAR_START.plus(Duration.ofHours(8L * row));
    }
}
