package io.dateline.internal.shadow;

import io.dateline.internal.model.Cells;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One answer to a query, in bounded memory: digests of all its rows, and as many of those in focus as can be held. */
final class Answer {
    private final Shape shape;
    private final Focus focus;
    private final HeldRows held = new HeldRows();
    private final Map<Focus, Long> parts = new HashMap<>();
    private long rows;
    private long digest;
    private long sequence;
    private long nanos;
    private @Nullable Cells last;

    Answer(Shape shape, Focus focus) {
        this.shape = shape;
        this.focus = focus;
    }

    void add(Cells row) {
        int key = Shape.hash(shape.key(row));
        int content = shape.digest(row);
        rows++;
        last = row;
        // A sum, so that the order of the rows does not show in it.
        digest += content;
        sequence = 31 * sequence + key;
        if (focus.contains(key)) {
            parts.merge(focus.partOf(key), (long) content, Long::sum);
            held.add(shape.copy(row));
        }
    }

    void took(long more) {
        nanos += more;
    }

    long nanos() {
        return nanos;
    }

    /** Whether both answers have the same rows, in any order. */
    boolean hasRowsOf(Answer other) {
        return rows == other.rows && digest == other.digest;
    }

    /** A digest of the order of the keys; 0 where the query promises no order. */
    long sequence() {
        return shape.isOrdered() ? sequence : 0;
    }

    boolean holdsItsFocus() {
        return held.isComplete();
    }

    Map<List<@Nullable ByteBuffer>, Cells> heldByKey() {
        Map<List<@Nullable ByteBuffer>, Cells> byKey = new LinkedHashMap<>();
        held.rows().forEach(row -> byKey.put(shape.key(row), row));
        return byKey;
    }

    /** Whether the limit ended this answer before a row's place, so that its absence says nothing. */
    boolean endsBefore(Cells row) {
        return last != null && shape.isCutOff(rows, last, row);
    }

    /** Any one part in which the answers differ. It is drawn at random, so that a busy row cannot hide the others. */
    Optional<Focus> partUnlike(Answer other) {
        List<Focus> unlike = Stream.concat(parts.keySet().stream(), other.parts.keySet().stream())
                .filter(part -> !Objects.equals(parts.get(part), other.parts.get(part)))
                .toList();
        return unlike.isEmpty()
                ? Optional.empty()
                : Optional.of(unlike.get(ThreadLocalRandom.current().nextInt(unlike.size())));
    }
}
