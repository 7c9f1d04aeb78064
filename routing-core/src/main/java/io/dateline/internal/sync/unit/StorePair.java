package io.dateline.internal.sync.unit;

import io.dateline.Layout;
import io.dateline.Split;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.layout.PhysicalTables;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Role;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.sync.rows.Destination;
import io.dateline.internal.sync.rows.Lifetimes;
import io.dateline.internal.sync.rows.RowSource;
import io.dateline.internal.sync.rows.StoredRow;
import io.dateline.internal.write.Timestamps;
import io.dateline.sync.Lifetime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The source of some rows and the store that has their copies, as one unit uses them. Every method blocks. */
final class StorePair {
    /** Looking for the lifetimes of more rows at once would keep a job from stopping. */
    private static final int LIFETIMES_AT_ONCE = 500;

    private final UnitRunner runner;
    private final Role sourceRole;
    private final Map<Role, PhysicalTables> knownTables = new EnumMap<>(Role.class);
    private final RowSource source;
    private final Destination destination;
    private final Rewrites rewrites;
    private final Function<Role, Lifetime> stated;
    private final Pace pace;
    private final RouteGuard watch;
    private final Map<Role, Lifetimes> lifetimes = new EnumMap<>(Role.class);

    /** Originals, with the timestamp that was taken before they were read and the deadline for writing them. */
    record Originals(List<@Nullable StoredRow> rows, long readAt, Deadline deadline) {}

    /** Takes what is stated of each store's lifetimes. */
    StorePair(
            UnitRunner runner,
            Role sourceRole,
            Task task,
            Function<Role, Lifetime> stated,
            Pace pace,
            RouteGuard watch) {
        this.runner = runner;
        this.sourceRole = sourceRole;
        for (Role role : Role.values()) {
            Layout layout = role == Role.LEGACY
                    ? runner.table().spec().legacy()
                    : runner.table().spec().target();
            if (layout.split() != Split.NONE) {
                knownTables.put(role, runner.stores().side(role).tables());
            }
        }
        this.source = runner.stores().source(sourceRole, task);
        this.destination = runner.stores().destination(sourceRole.other());
        this.rewrites = new Rewrites(runner.table(), destination);
        this.stated = stated;
        this.pace = pace;
        this.watch = watch;
    }

    RowSource source() {
        return source;
    }

    Destination destination() {
        return destination;
    }

    Rewrites rewrites() {
        return rewrites;
    }

    RowPair pair(@Nullable StoredRow original, @Nullable StoredRow copy, long readAt) {
        return new RowPair(runner.table(), runner.timing(), sourceRole, original, copy, readAt);
    }

    @Nullable
    Obstacle obstacleTo(StoredRow original, long readAt) {
        return Obstacle.of(runner.table(), original, destination, runner.timing(), readAt);
    }

    /** Call after reading rows, before one that was not found is taken to be absent. */
    void checkTables(List<RowKey> keys) {
        for (RowKey key : keys) {
            long time = runner.table().timeOf(key);
            TimeRange at = TimeRange.at(time);
            knownTables.forEach((role, known) -> {
                if (!known.covers(at) && runner.stores().side(role, at).tables().covers(at)) {
                    throw new OutdatedTablesException(runner.table().name());
                }
            });
        }
    }

    /** Reads rows of the source, whose lifetimes have yet to be looked for. */
    Originals read(Supplier<? extends List<? extends @Nullable StoredRow>> rows) {
        watch.check();
        long readAt = Timestamps.reserve(1);
        Deadline deadline = Deadline.in(runner.timing().writeLimit());
        return new Originals(new ArrayList<>(rows.get()), readAt, deadline);
    }

    Originals lookUpOriginals(List<RowKey> keys) {
        return withLifetimes(read(() -> source.lookUp(keys, RowSource.Detail.CELLS)));
    }

    List<@Nullable StoredRow> lookUpCopies(List<RowKey> keys) {
        watch.check();
        return withLifetimes(destination.role(), destination.rows().lookUp(keys, RowSource.Detail.CELLS));
    }

    /**
     * The time that this takes is added to the deadline. The rows are still written as of when they were read, so they
     * can hide no write that was made meanwhile.
     */
    Originals withLifetimes(Originals originals) {
        Duration left = Duration.ofNanos(originals.deadline().remainingNanos());
        return new Originals(withLifetimes(sourceRole, originals.rows()), originals.readAt(), Deadline.in(left));
    }

    private List<@Nullable StoredRow> withLifetimes(Role role, List<@Nullable StoredRow> rows) {
        if (rows.stream().noneMatch(Lifetimes::isOpen)) {
            return rows;
        }
        Lifetimes finder = lifetimes.computeIfAbsent(
                role,
                absent -> new Lifetimes(
                        runner.table(),
                        runner.stores().side(role),
                        () -> stated.apply(role),
                        runner.timing().expiryToleranceSeconds()));
        List<@Nullable StoredRow> resolved = new ArrayList<>(rows.size());
        for (List<@Nullable StoredRow> some : Lists.chunks(rows, LIFETIMES_AT_ONCE)) {
            pace.admit(1);
            watch.check();
            resolved.addAll(Attempts.persistently(pace, failed -> finder.resolve(some)));
        }
        return resolved;
    }
}
