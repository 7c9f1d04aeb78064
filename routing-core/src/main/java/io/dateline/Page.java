package io.dateline;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * One page of a result. A cursor is the URL-safe position of a row, for {@link Query#after}. It holds no value
 * but that row's key, and stays right across restarts and route changes. Where the order rests on other values, it is
 * refused once the rows both before and after it have changed.
 */
public final class Page<T> {
    private final List<T> items;
    private final boolean hasNext;
    private final IntFunction<String> cursors;

    public Page(List<T> items, boolean hasNext, IntFunction<String> cursors) {
        this.items = List.copyOf(items);
        this.hasNext = hasNext;
        this.cursors = cursors;
    }

    public List<T> items() {
        return items;
    }

    public boolean hasNext() {
        return hasNext;
    }

    /** The cursor that gives the next page; empty on the last. */
    public Optional<String> nextCursor() {
        return hasNext ? Optional.of(cursorAt(items.size() - 1)) : Optional.empty();
    }

    /** The cursor that continues after one item. */
    public String cursorAt(int index) {
        return cursors.apply(Objects.checkIndex(index, items.size()));
    }

    public <R> Page<R> map(Function<? super T, ? extends R> mapper) {
        return new Page<>(items.stream().<R>map(mapper).toList(), hasNext, cursors);
    }
}
