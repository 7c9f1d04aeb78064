package io.dateline.internal.sync.fleet;

import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.sync.Assignment;
import io.dateline.internal.sync.unit.Unit;
import io.dateline.internal.sync.unit.UnitResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where one pass's units are offered to other instances, and answered. Each helper has a few slots that are used again
 * and again, and each column has one writer, so there are no tombstones and no two clocks are compared. Methods block.
 */
final class UnitSlots {
    private static final Duration LIFE = Duration.ofDays(30);

    private final ControlList slots;
    private final ControlList pass;

    /** The pass, and the name of its table. Stored as JSON. */
    record Pass(String table, Assignment assignment) {}

    /** Its number differs from that of the slot's earlier offers. Stored as JSON. */
    record Offer(long number, Unit unit) {}

    /** Has no result if the helper gives the unit back. Stored as JSON. */
    record Answer(long number, @Nullable UnitResult result) {}

    record Slot(String id, Offer offer, @Nullable Answer answer) {
        boolean isAnswered() {
            return answer != null && answer.number() == offer.number();
        }
    }

    UnitSlots(ControlTables tables, String name) {
        this.slots = tables.list(ControlTables.FLEET, "units/" + name);
        this.pass = tables.list(ControlTables.FLEET, "pass/" + name);
    }

    static String slotId(String helper, int number) {
        return helper + "/" + number;
    }

    static String helperOf(String slotId) {
        return slotId.substring(0, slotId.lastIndexOf('/'));
    }

    void describe(Pass described) {
        pass.putWhole(described, LIFE);
    }

    /** Empty once the pass has ended. */
    Optional<Pass> pass() {
        return pass.whole(Pass.class);
    }

    void offer(String slot, Offer offer) {
        slots.put(slot, "body", offer, LIFE);
    }

    void answer(String slot, Answer answer) {
        slots.put(slot, "beat", answer, LIFE);
    }

    List<Slot> read() {
        return slots.select("body, beat").stream()
                .filter(row -> !row.isNull("body"))
                .map(row -> new Slot(
                        ControlList.idOf(row),
                        slots.parse(row.getString("body"), Offer.class),
                        row.isNull("beat") ? null : slots.parse(row.getString("beat"), Answer.class)))
                .toList();
    }

    void clear() {
        pass.clear();
        slots.clear();
    }
}
