package io.dateline.internal.sync.unit;

import io.dateline.internal.concurrent.Backoff;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.sync.rows.Cell;
import io.dateline.sync.Difference;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row that differed when it was scanned, and what later looks at it have shown. A cell is cleared once it has been
 * seen to agree, so that a row whose cells are written in turn need not agree all at once. Holds no values.
 */
final class Suspect {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);

    private final RowKey key;
    private @Nullable BitSet open;
    private Map<Integer, Seen> seen = Map.of();
    private int looks;
    private long firstLook;
    private long unchangedSince;
    private long due = System.nanoTime() + FIRST_PAUSE.toNanos();
    private @Nullable Repairs repairs;

    /** Enough of a cell to tell that it has changed. */
    private record Mark(long writeTime, int hash) {
        static Mark of(@Nullable Cell cell) {
            return cell == null
                    ? new Mark(Cell.UNKNOWN, 0)
                    : new Mark(cell.writeTime(), cell.value().hashCode());
        }
    }

    private record Seen(Mark original, Mark copy) {}

    /** What the first repair found, and when the first and the last read the source. */
    record Repairs(Difference.Kind kind, long first, long last) {}

    Suspect(RowKey key) {
        this.key = key;
    }

    RowKey key() {
        return key;
    }

    /** When to look again, on the monotonic clock. */
    long due() {
        return due;
    }

    int looks() {
        return looks;
    }

    @Nullable
    Repairs repairs() {
        return repairs;
    }

    /** Records a new reading of the row, and gives the positions that have yet to be seen equal. */
    BitSet look(RowPair pair) {
        BitSet differing = pair.differing();
        if (open == null) {
            firstLook = pair.readAt();
        } else {
            // A repair of cells can uncover a key that was never compared.
            if (repairs != null) {
                open.set(pair.keyPosition());
            }
            differing.and(open);
        }
        Map<Integer, Seen> now = new HashMap<>();
        for (int position : differing.stream().toArray()) {
            Seen current = new Seen(Mark.of(pair.originalCell(position)), Mark.of(pair.copiedCell(position)));
            Seen before = seen.get(position);
            if (before != null && keepsUp(before.original(), current, pair.safeTime())) {
                differing.clear(position);
            } else {
                now.put(position, current);
            }
        }
        if (!now.equals(seen)) {
            unchangedSince = pair.readAt();
        }
        seen = Map.copyOf(now);
        open = differing;
        looks++;
        Backoff backoff = new Backoff(FIRST_PAUSE, pair.timing().grace().dividedBy(8));
        due = System.nanoTime() + backoff.pause(looks).toNanos();
        return differing;
    }

    /** Whether the difference has stood for a whole grace period, within which any write would have landed. */
    boolean hasStood(RowPair pair) {
        return unchangedSince <= pair.safeTime();
    }

    /** Whether the row has changed between looks for so long that it cannot be judged. */
    boolean isRestless(RowPair pair) {
        return looks > 20 && pair.readAt() - firstLook > 3 * pair.timing().graceMicros();
    }

    /** Whether a repair was made late enough to override whatever the copy held at the first. */
    boolean isBeyondRepair(RowPair pair) {
        return repairs != null
                && repairs.last() - repairs.first() > pair.timing().graceMicros();
    }

    void repaired(Difference.Kind kind, long readAt) {
        repairs = repairs == null
                ? new Repairs(kind, readAt, readAt)
                : new Repairs(repairs.kind(), repairs.first(), readAt);
    }

    /**
     * A cell that is written without pause may never be equal at one look. It agrees if the original has moved on, and
     * the copy holds what the original held at the last look, or a write made between the two.
     */
    private static boolean keepsUp(Mark before, Seen now, long safeTime) {
        long copied = now.copy().writeTime();
        return !before.equals(now.original())
                && (now.copy().hash() == before.hash()
                        || (safeTime < before.writeTime()
                                && before.writeTime() < copied
                                && copied < now.original().writeTime()));
    }
}
