package io.dateline.internal.read;

import static java.util.Objects.requireNonNull;

import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.model.Cells;
import io.dateline.internal.query.Ordering;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A k-way merge. A source is not asked for its next row until that row could be needed. */
final class Merge implements Source {
    /** Sources that are started before their turn, so that a wide merge leaves room for other callers' requests. */
    private static final int OPENING = 128;

    private final Iterator<Source> unopened;
    private final Deque<Source> opening = new ArrayDeque<>();
    private final PriorityQueue<Head> heads = new PriorityQueue<>(this::compare);
    private final Ordering order;
    private @Nullable Source lastTaken;
    private @Nullable CompletableFuture<?> blockedOn;

    private record Head(long abbreviation, Cells row, Source source) {}

    Merge(List<Source> sources, Ordering order) {
        this.unopened = sources.iterator();
        this.order = order;
    }

    @Override
    public void start() {
        while (opening.size() < OPENING && unopened.hasNext()) {
            Source source = unopened.next();
            source.start();
            opening.add(source);
        }
    }

    @Override
    public @Nullable Cells poll() {
        if (!openAll() || (lastTaken != null && !advance(lastTaken))) {
            return null;
        }
        Head head = heads.poll();
        lastTaken = head == null ? null : head.source();
        return head == null ? null : head.row();
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return blockedOn;
    }

    /** Takes the first row of each source; false if some must be waited for. */
    private boolean openAll() {
        for (start(); unopened.hasNext(); start()) {
            if (!advance(opening.element())) {
                return false;
            }
            opening.remove();
        }
        if (opening.isEmpty()) {
            return true;
        }
        // The last are waited for together, since waking the caller for each costs more than its rows do.
        List<CompletableFuture<?>> awaited = new ArrayList<>(opening.size());
        for (int left = opening.size(); left > 0; left--) {
            Source source = opening.remove();
            if (!advance(source)) {
                awaited.add(requireNonNull(blockedOn));
                opening.add(source);
            }
        }
        blockedOn = awaited.isEmpty() ? null : Futures.all(awaited);
        return blockedOn == null;
    }

    /** Puts a source's next row, if it has one, among the heads; false if that must be waited for. */
    private boolean advance(Source source) {
        Cells row = source.poll();
        if (row != null) {
            heads.add(new Head(order.abbreviate(row), row, source));
        }
        blockedOn = row == null ? source.blockedOn() : null;
        return blockedOn == null;
    }

    private int compare(Head a, Head b) {
        return a.abbreviation() != b.abbreviation()
                ? Long.compare(a.abbreviation(), b.abbreviation())
                : order.compare(a.row(), b.row());
    }
}
