package io.dateline.internal.sync.fleet;

import static java.util.Objects.requireNonNull;

import io.dateline.StoreException;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.gates.ControlPlane;
import io.dateline.internal.control.membership.Member;
import io.dateline.internal.sync.Assignment;
import io.dateline.internal.sync.SyncTable;
import io.dateline.internal.sync.UnitSharing;
import io.dateline.internal.sync.job.JobContext;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import io.dateline.sync.SyncOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The owner's side of sharing a job's units. Once a pass has lasted a few polls, its queue also feeds every other live
 * instance of the table. A unit that a helper fails, or takes with it when it goes, comes back to the queue.
 */
final class UnitOffers implements UnitSharing {
    private static final Logger LOG = LoggerFactory.getLogger(UnitOffers.class);
    private static final int POLLS_BEFORE_SHARING = 3;

    /** Keeps an answer within one cell. */
    private static final int MOST_EXAMPLES = 1000;

    private final ControlPlane plane;
    private final JobContext context;
    private final Runnable onChange;
    private final Duration poll;
    private volatile List<String> helpers = List.of();
    private volatile @Nullable String pass;

    /** Takes what tells the other instances that the helpers have changed. */
    UnitOffers(ControlPlane plane, JobContext context, Runnable onChange) {
        this.plane = plane;
        this.context = context;
        this.onChange = onChange;
        this.poll = plane.settings().poll();
    }

    List<String> helpers() {
        return helpers;
    }

    /** The name of the pass whose units are on offer. */
    @Nullable
    String pass() {
        return pass;
    }

    @Override
    public Session begin(SyncTable table, Assignment assignment, Queue<Unit> units, Consumer<UnitResult> ended) {
        return new Offering(table, assignment, units, ended);
    }

    /** This instance takes its smaller share of the rate before the helpers learn of theirs. */
    private void announce(@Nullable String name, List<String> instances) {
        if (!instances.equals(helpers) || !Objects.equals(name, pass)) {
            context.throttle().setShares(1 + instances.size());
            helpers = instances;
            pass = name;
            onChange.run();
        }
    }

    private final class Offering implements Session {
        private final SyncTable table;
        private final Assignment assignment;
        private final Queue<Unit> units;
        private final Consumer<UnitResult> ended;
        private final String name = UUID.randomUUID().toString();
        private final UnitSlots slots = new UnitSlots(plane.tables(), name);
        private final Map<String, UnitSlots.Offer> outstanding = new HashMap<>();
        private final Set<String> declined = new HashSet<>();
        private final PeriodicTasks.Handle task;
        private List<String> available = List.of();
        private Deadline nextSearch = Deadline.in(poll.multipliedBy(POLLS_BEFORE_SHARING));
        private @Nullable RuntimeException failure;
        private long offers;
        private boolean described;
        private boolean closed;

        Offering(SyncTable table, Assignment assignment, Queue<Unit> units, Consumer<UnitResult> ended) {
            this.table = table;
            this.assignment = assignment;
            this.units = units;
            this.ended = ended;
            this.task = plane.tasks().start("sharing the units of table " + table.name(), poll, this::turn);
        }

        @Override
        public boolean awaitOutstanding() {
            while (true) {
                synchronized (this) {
                    if (failure != null) {
                        throw failure;
                    } else if (!units.isEmpty() || outstanding.isEmpty()) {
                        return !units.isEmpty();
                    }
                }
                context.throttle().sleep(poll.dividedBy(10));
            }
        }

        @Override
        public synchronized void close() {
            closed = true;
            task.stop();
            announce(null, List.of());
            try {
                if (described) {
                    slots.clear();
                }
            } catch (StoreException e) {
                LOG.debug("Table {}: the slots of a pass are left to expire", table.name(), e);
            }
        }

        private synchronized Duration turn() {
            if (closed) {
                return poll;
            }
            try {
                if (nextSearch.hasPassed()) {
                    findHelpers();
                }
                if (!outstanding.isEmpty()) {
                    slots.read().stream().filter(UnitSlots.Slot::isAnswered).forEach(this::collect);
                }
                takeBack(helper -> !available.contains(helper));
                offer();
            } catch (StoreException e) {
                // The job's own units will say what is wrong with the store, if it stays so.
                LOG.debug("Table {}: the units that were shared are run here", table.name(), e);
                available = List.of();
                takeBack(helper -> true);
            }
            announce(
                    outstanding.isEmpty() ? null : name,
                    outstanding.keySet().stream()
                            .map(UnitSlots::helperOf)
                            .distinct()
                            .sorted()
                            .toList());
            return outstanding.isEmpty() ? poll : poll.dividedBy(4);
        }

        private void findHelpers() {
            nextSearch = Deadline.in(poll);
            available = table.shared().members().list().stream()
                    .filter(member -> !member.silent() && !member.isOutdated())
                    .map(Member::id)
                    .filter(id -> !id.equals(plane.membership().id()) && !declined.contains(id))
                    .toList();
        }

        private void collect(UnitSlots.Slot slot) {
            if (!slot.offer().equals(outstanding.get(slot.id()))) {
                return;
            }
            outstanding.remove(slot.id());
            UnitResult result = requireNonNull(slot.answer()).result();
            if (result == null) {
                String helper = UnitSlots.helperOf(slot.id());
                declined.add(helper);
                available = available.stream()
                        .filter(other -> !other.equals(helper))
                        .toList();
                units.add(slot.offer().unit());
                return;
            }
            try {
                ended.accept(result);
                context.progress().unitEndedElsewhere(result.counts().scanned());
            } catch (RuntimeException e) {
                failure = e;
            }
        }

        private void takeBack(Predicate<String> helper) {
            outstanding
                    .entrySet()
                    .removeIf(slot -> helper.test(UnitSlots.helperOf(slot.getKey()))
                            && units.add(slot.getValue().unit()));
        }

        private void offer() {
            for (int number = 0; number < context.options().parallelism(); number++) {
                for (String helper : available) {
                    String slot = UnitSlots.slotId(helper, number);
                    Unit unit = outstanding.containsKey(slot) ? null : units.poll();
                    if (unit != null) {
                        UnitSlots.Offer offer = new UnitSlots.Offer(++offers, unit);
                        outstanding.put(slot, offer);
                        describe();
                        slots.offer(slot, offer);
                    }
                }
            }
        }

        private void describe() {
            if (!described) {
                SyncOptions options = assignment.options();
                slots.describe(new UnitSlots.Pass(
                        table.name(),
                        assignment.with(options.withExamples(Math.min(options.examples(), MOST_EXAMPLES)))));
                described = true;
            }
        }
    }
}
