package io.dateline.internal.sync;

import io.dateline.internal.sync.unit.Digests;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Adds up the {@link Digests} of a pass's units. Thread-safe. */
final class DigestTotals {
    private Digests sums = Digests.NONE;
    private long scanned;
    private int finished;
    private int resumed;

    /** A finished unit in the ledger. A stored format. */
    record Entry(long scanned, Digests digests) {}

    /** Counts the units that the ledger has, and gives the others. */
    synchronized List<Unit> resume(List<Unit> planned, Map<String, Entry> ledger) {
        List<Unit> left = new ArrayList<>();
        for (Unit unit : planned) {
            Entry recorded = ledger.get(unit.id());
            if (recorded == null) {
                left.add(unit);
            } else {
                add(recorded);
                resumed++;
            }
        }
        return left;
    }

    synchronized void add(UnitResult result) {
        Digests digests = result.digests();
        if (digests == null) {
            sums = Digests.UNKNOWN;
        } else {
            add(new Entry(result.counts().scanned(), digests));
        }
    }

    synchronized boolean isWorthwhile() {
        return !sums.provesLittle();
    }

    /** None, unless all of this many units have finished. */
    synchronized Set<Integer> equalGroups(int units) {
        return finished == units ? sums.equalGroups() : Set.of();
    }

    synchronized void addTo(PassTotals totals) {
        totals.addFinished(finished, resumed, scanned);
    }

    private void add(Entry entry) {
        sums = sums.plus(entry.digests());
        scanned += entry.scanned();
        finished++;
    }
}
