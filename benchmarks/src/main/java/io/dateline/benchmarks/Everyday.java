package io.dateline.benchmarks;

import io.dateline.Phase;
import io.dateline.benchmarks.app.Finders;
import io.dateline.benchmarks.app.PlainPosition;
import io.dateline.benchmarks.app.PlainPositions;
import io.dateline.benchmarks.app.Position;
import io.dateline.benchmarks.app.RoutedPositions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.springframework.data.cassandra.core.query.CassandraPageRequest;

/**
 * The calls that any application makes, against plain Spring Data on one table. The routed table has 24 months of four buckets,
 * and its rows are all in one phase.
 */
final class Everyday {
    private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
    private static final long IDLE = 1;
    private static final long UNKNOWN = 2;
    private static final long SMALL = 3;
    private static final long MEDIUM = 4;
    private static final long DELETED = 5;
    private static final int OTHER_ACCOUNTS = 100;
    private static final int WARM_UP_CALLS = 8_000;

    private final Rig rig;
    private final Map<Phase, Rig.Deployment> deployments = new EnumMap<>(Phase.class);

    enum Call {
        LATEST_OF_IDLE(
                rows -> rows.findFirstByAccountOrderByAtDesc(IDLE).stream().toList()),
        EXISTS_UNKNOWN(rows -> rows.existsByAccount(UNKNOWN)),
        PARTITION_10(rows -> rows.findByAccount(SMALL)),
        COUNT_700(rows -> rows.countByAccount(MEDIUM)),
        FILTER_700(rows -> rows.findByAccountAndSpeedGreaterThan(MEDIUM, 120)),
        /** The order of a scan belongs to the layout, so only the sizes can be compared. */
        FIRST_PAGE(rows -> rows.findAll(CassandraPageRequest.first(100)).getNumberOfElements()),
        DELETE_PARTITION(rows -> {
            rows.deleteByAccount(DELETED);
            return true;
        });

        @SuppressWarnings("ImmutableEnumChecker") // They capture nothing.
        private final Function<Finders<?>, Object> call;

        Call(Function<Finders<?>, Object> call) {
            this.call = call;
        }
    }

    Everyday(Rig rig) {
        this.rig = rig;
    }

    static String name(Call call, Phase phase) {
        return (call + (phase == Phase.LEGACY ? "-legacy" : ""))
                .toLowerCase(Locale.ROOT)
                .replace('_', '-');
    }

    Race race(Call call, Phase phase) {
        Rig.Deployment app = deployments.computeIfAbsent(phase, this::deploy);
        RoutedPositions routed = app.routed();
        PlainPositions plain = app.plain();
        return new Race(name(call, phase))
                .add("dateline", () -> call.call.apply(routed))
                .add("spring", () -> call.call.apply(plain), Everyday::asPositions)
                .warmingUpWith(WARM_UP_CALLS);
    }

    private Rig.Deployment deploy(Phase phase) {
        Rig.Deployment app = phase == Phase.LEGACY
                ? rig.deploy(Rig.FOUR_BUCKETS)
                : rig.deploy(phase.name(), START, Rig.FOUR_BUCKETS);
        List<Position> rows =
                new ArrayList<>(Position.spread(IDLE, START, Instant.parse("2024-05-01T00:00:00Z"), 2_000));
        rows.addAll(Position.spread(SMALL, START, Rig.YEAR_END, 10));
        rows.addAll(Position.spread(MEDIUM, START, Rig.YEAR_END, 700));
        rows.addAll(Position.spread(DELETED, START, Rig.YEAR_END, 700));
        LongStream.range(100, 100 + OTHER_ACCOUNTS)
                .forEach(account -> rows.addAll(Position.spread(account, START, Rig.YEAR_END, 500)));
        app.routed().saveAll(rows);
        rows.stream()
                .collect(Collectors.groupingBy(Position::account))
                .values()
                .forEach(ofOne -> HandWritten.load(app.legacy().session(), "plain", ofOne));
        return app;
    }

    private static Object asPositions(Object answer) {
        return answer instanceof List<?> rows
                ? rows.stream().map(row -> ((PlainPosition) row).toPosition()).toList()
                : answer;
    }
}
