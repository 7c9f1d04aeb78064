package io.dateline.internal.shadow;

import io.dateline.CorruptDataException;
import io.dateline.Phase;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.Role;
import io.dateline.internal.plan.Router;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.route.Routes;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/** A read that is to be replayed, with the first rows that its caller got. One thread at a time uses it. */
public final class Sample {
    private final BoundQuery query;
    private final Routes served;
    private final ShadowRoutes routes;
    private final Consumer<Sample> replay;
    private final Shape shape;
    private final HeldRows held = new HeldRows();
    private final long start = System.nanoTime();
    private long rows;
    private long nanos = -1;
    private boolean cutShort;
    private boolean intact = true;

    Sample(BoundQuery query, Routes served, ShadowRoutes routes, Consumer<Sample> replay) {
        this.query = query;
        this.served = served;
        this.routes = routes;
        this.replay = replay;
        this.shape = new Shape(query);
    }

    /** Replays a list or a page, which its caller has been given. */
    public void listed(List<Cells> all) {
        nanos = System.nanoTime() - start;
        for (int i = 0; i < all.size() && keeps(); i++) {
            add(all.get(i));
        }
        rows = all.size();
        replay.accept(this);
    }

    /** Notes a row of a stream. */
    public void add(Cells row) {
        rows++;
        try {
            if (keeps()) {
                held.add(shape.copy(row));
            }
        } catch (CorruptDataException e) {
            // The row that a page reads ahead is not the caller's concern. The replay meets it too, and reports it.
            intact = false;
        }
    }

    /** Replays as much of a stream as its caller took. */
    public void streamed(boolean toItsEnd) {
        cutShort = !toItsEnd;
        if (toItsEnd || rows > 0) {
            replay.accept(this);
        }
    }

    BoundQuery query() {
        return query;
    }

    ShadowRoutes routes() {
        return routes;
    }

    /** The caller's rows, or the first of them. */
    List<Cells> held() {
        return held.rows();
    }

    /** How many rows the caller took, if it stopped before the end. */
    OptionalLong stoppedAt() {
        return cutShort ? OptionalLong.of(rows) : OptionalLong.empty();
    }

    /**
     * The caller's whole answer, if it had all the compared rows from this store. Empty too if it was too large to hold,
     * or was timed by its consumer, as a stream is.
     */
    Optional<Answer> answerFrom(Role store) {
        Set<Phase> phases = new Router(query, served).phases();
        boolean fromOther = store == Role.LEGACY
                ? phases.contains(Phase.READ_TARGET)
                : phases.stream().anyMatch(ShadowRoutes::isCompared);
        if (fromOther || nanos < 0 || !keeps()) {
            return Optional.empty();
        }
        Answer answer = new Answer(shape, Focus.ALL);
        held.rows().forEach(answer::add);
        answer.took(nanos);
        return Optional.of(answer);
    }

    private boolean keeps() {
        return intact && held.isComplete();
    }
}
