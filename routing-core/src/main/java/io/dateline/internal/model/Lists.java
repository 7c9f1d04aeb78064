package io.dateline.internal.model;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** List operations that the JDK lacks. */
public final class Lists {
    private Lists() {}

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        List<T> all = new ArrayList<>(first.size() + second.size());
        all.addAll(first);
        all.addAll(second);
        return all;
    }

    /** A copy that lacks the item at an index. */
    public static <T> List<T> without(List<T> items, int index) {
        return concat(items.subList(0, index), items.subList(index + 1, items.size()));
    }

    /** Consecutive views of at most {@code size} items. */
    public static <T> List<List<T>> chunks(List<T> items, int size) {
        List<List<T>> chunks = new ArrayList<>();
        for (int from = 0; from < items.size(); from += size) {
            chunks.add(items.subList(from, Math.min(from + size, items.size())));
        }
        return chunks;
    }

    /** The items by key, with keys and items in their first order. */
    public static <T, K> Map<K, List<T>> groups(List<T> items, Function<T, K> key) {
        return items.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }

    /** Every way to pick one item from each list, with the last list varying fastest. */
    public static <T> List<List<T>> product(List<List<T>> choices) {
        List<List<T>> product = List.of(List.of());
        for (List<T> choice : choices) {
            List<List<T>> longer = new ArrayList<>();
            for (List<T> head : product) {
                choice.forEach(item -> longer.add(concat(head, List.of(item))));
            }
            product = longer;
        }
        return product;
    }

    /** A view that maps each item when it is read, and keeps nothing. */
    public static <T, R> List<R> lazily(List<T> items, Function<T, R> mapper) {
        return new AbstractList<>() {
            @Override
            public R get(int index) {
                return mapper.apply(items.get(index));
            }

            @Override
            public int size() {
                return items.size();
            }
        };
    }

    public static <T> List<T> reversed(List<T> items) {
        List<T> reversed = new ArrayList<>(items);
        Collections.reverse(reversed);
        return reversed;
    }
}
