package io.dateline.internal.read;

import io.dateline.internal.model.Cells;
import java.util.ArrayDeque;
import java.util.Comparator;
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
    private final PriorityQueue<Head> heads;
    private final Comparator<Cells> order;
    private @Nullable Source lastTaken;
    private @Nullable CompletableFuture<?> blockedOn;

    private record Head(Cells row, Source source) {}

    Merge(List<Source> sources, Comparator<Cells> order) {
        this.unopened = sources.iterator();
        this.order = order;
        this.heads = new PriorityQueue<>((a, b) -> order.compare(a.row(), b.row()));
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
        blockedOn = null;
        for (start(); !opening.isEmpty(); start()) {
            Source source = opening.element();
            Cells first = source.poll();
            if (first != null) {
                heads.add(new Head(first, source));
            } else if (isBlocked(source)) {
                return null;
            }
            opening.remove();
        }
        if (lastTaken != null) {
            Cells next = lastTaken.poll();
            if (next == null && isBlocked(lastTaken)) {
                return null;
            }
            if (next != null) {
                if (heads.isEmpty() || order.compare(next, heads.element().row()) <= 0) {
                    return next;
                }
                heads.add(new Head(next, lastTaken));
            }
        }
        Head head = heads.poll();
        lastTaken = head == null ? null : head.source();
        return head == null ? null : head.row();
    }

    @Override
    public @Nullable CompletableFuture<?> blockedOn() {
        return blockedOn;
    }

    private boolean isBlocked(Source source) {
        blockedOn = source.blockedOn();
        return blockedOn != null;
    }
}
