package io.dateline.internal.sync;

import io.dateline.StoreException;
import io.dateline.internal.catalog.Catalogs;
import io.dateline.internal.control.gates.SyncGates;
import io.dateline.internal.control.moves.SpotCheck;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.sync.job.Throttle;
import io.dateline.internal.sync.unit.CqlStores;
import io.dateline.internal.sync.unit.Pace;
import io.dateline.internal.sync.unit.RouteGuard;
import io.dateline.internal.sync.unit.Task;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.internal.sync.unit.UnitRunner;
import io.dateline.sync.Difference;
import io.dateline.sync.SyncOptions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Verifies the first rows of a few token ranges in each store, which for a small table is all of them. */
public record Sampler(Catalogs catalogs, SyncGates gates) implements SpotCheck {
    private static final int SPLITS = 4;
    private static final int MOST_UNITS = 24;
    private static final int ROWS_PER_UNIT = 250;

    /** A sample writes nothing, and the move checks the routes again. */
    private static final RouteGuard UNWATCHED = new RouteGuard() {
        @Override
        public void check() {}

        @Override
        public void confirm() {}
    };

    /** Ends a unit's scan early. */
    private static final class FirstRows implements Pace {
        private final Pace pace;
        private int left = ROWS_PER_UNIT;

        FirstRows(Pace pace) {
            this.pace = pace;
        }

        @Override
        public boolean wantsMore() {
            return left > 0;
        }

        @Override
        public int admit(int wanted) {
            return pace.admit(Math.min(wanted, left));
        }

        @Override
        public void spent(int rows, Duration work) {
            left -= Math.max(1, rows);
        }

        @Override
        public void idle(Duration time) {
            pace.idle(time);
        }
    }

    @Override
    public Optional<String> difference(ResolvedScope rows, Routes routes) {
        // A supplied legacy has writers of its own, and cannot be read in part.
        if (catalogs.legacy() == null) {
            return Optional.empty();
        }
        catalogs.refresh();
        UnitRunner runner = UnitRunner.of(new CqlStores(catalogs), gates, PassKind.REPAIR.covered(routes, rows), 1);
        List<Unit> units = runner.plan(Task.VERIFY, PassKind.REPAIR.sources(), SPLITS, Set.of());
        Pace pace = Throttle.ofOneUnit(SyncOptions.DEFAULT);
        int taken = Math.min(units.size(), MOST_UNITS);
        for (int i = 0; i < taken; i++) {
            UnitResult result = runner.run(units.get(i * units.size() / taken), new FirstRows(pace), UNWATCHED);
            if (result.failure() != null) {
                throw new StoreException(result.failure(), null);
            }
            Optional<Difference> found = Stream.concat(result.differences().stream(), Stream.ofNullable(result.echo()))
                    .findFirst();
            if (found.isPresent()) {
                return found.map(PassTotals::describe);
            }
        }
        return Optional.empty();
    }
}
