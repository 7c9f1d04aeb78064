package io.dateline.internal.engine;

import io.dateline.internal.catalog.Generation;
import io.dateline.internal.concurrent.PeriodicTasks;
import io.dateline.internal.control.TableControl;
import io.dateline.internal.control.gates.ControlPlane;
import io.dateline.internal.control.moves.Retirement;
import java.time.Duration;
import java.util.function.Function;

/**
 * Takes one table from the migration that has ended to the retired table that follows it, with no restart. The old parts
 * stay until both stores have recorded the retirement, since that waits for every instance, and only they can pass a silent one.
 */
final class Succession {
    private final OpenTable table;
    private final ServedTable ending;
    private final Function<Generation, ServedTable> open;
    private final ControlStores stores;
    private final Duration poll;
    private final PeriodicTasks.Handle task;
    private Step step = Step.MIGRATING;

    private enum Step {
        MIGRATING,
        /** Requests go to the retired table. */
        SUCCEEDED,
        /** The old parts are closed. The process stays a member in their keyspace until the retiring job has ended. */
        CLOSED,
        DONE
    }

    /** Takes the function that opens the table again once its legacy is retired. */
    Succession(OpenTable table, Function<Generation, ServedTable> open, ControlStores stores) {
        this.table = table;
        this.ending = table.served();
        this.open = open;
        this.stores = stores;
        ControlPlane plane = ending.control().shared().plane();
        this.poll = plane.settings().poll();
        this.task = plane.tasks()
                .start("retiring the legacy of table " + table.spec().name(), poll, this::turn);
    }

    /** One round, which makes no request until legacy is retired. Gives the wait before the next. */
    synchronized Duration turn() {
        TableControl control = ending.control();
        if (step == Step.MIGRATING && control.retiredTo().isPresent()) {
            table.serveBy(open.apply(control.retiredTo().get()));
            step = Step.SUCCEEDED;
            control.reportSuccession();
            return poll.dividedBy(2);
        }
        if (step == Step.SUCCEEDED && new Retirement(control.shared()).complete() && !ending.hasWritesUnderWay()) {
            ending.close();
            step = Step.CLOSED;
        }
        if (step == Step.CLOSED && !stores.leaveIfUnused(control.shared().plane())) {
            step = Step.DONE;
            task.stop();
        }
        return poll.dividedBy(2);
    }

    /** Closes whatever serves the table now. */
    synchronized void close() {
        task.stop();
        if (step == Step.SUCCEEDED) {
            ending.close();
        }
        step = Step.DONE;
        table.served().close();
    }
}
