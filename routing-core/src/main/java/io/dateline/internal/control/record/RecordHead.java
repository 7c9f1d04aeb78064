package io.dateline.internal.control.record;

import io.dateline.internal.catalog.Generation;
import io.dateline.internal.model.Lists;
import io.dateline.migration.AuditEntry;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * All of a table's record but its routes. Stored as JSON.
 *
 * @param version of the routes, raised by every change to them
 * @param settlings the latest versions to settle, oldest first
 * @param quietUntil before which no step is taken, so that instances that began without control tables can register
 * @param target null until the target has been given tables, and again once every row is back in LEGACY
 * @param shape the settings that decide which route a row has
 * @param notes the latest audit entries, which reach the log itself before the next ones replace them
 * @param retired what the target has become, once legacy is retired. The routes then never change again
 */
public record RecordHead(
        long version,
        List<Settling> settlings,
        long quietUntil,
        @Nullable Target target,
        Map<String, String> shape,
        List<Note> notes,
        @Nullable Generation retired) {

    static final RecordHead NONE = new RecordHead(0, List.of(), 0, null, Map.of(), List.of(), null);

    private static final int SETTLINGS_KEPT = 32;

    /** Every instance had this version at this millisecond. */
    record Settling(long version, long at) {}

    /** The target's catalog, and the row time from which it has tables. */
    public record Target(String catalog, long from) {}

    /**
     * An audit entry.
     *
     * @param action always one that the first release knows, since it could not read a record with another
     * @param laterAction the name of the true action, if that is a later one
     */
    public record Note(
            long number,
            long at,
            long version,
            String by,
            AuditEntry.Action action,
            @Nullable String laterAction,
            String detail) {
        static Note of(long number, long version, String by, AuditEntry.Action action, String detail) {
            return action.compareTo(AuditEntry.Action.PARKED_DISCARDED) <= 0
                    ? new Note(number, 0, version, by, action, null, detail)
                    : new Note(number, 0, version, by, AuditEntry.Action.VOIDED, action.name(), detail);
        }

        Note dated(long millis) {
            return new Note(number, millis, version, by, action, laterAction, detail);
        }

        public AuditEntry entry() {
            AuditEntry.Action known = Arrays.stream(AuditEntry.Action.values())
                    .filter(each -> each.name().equals(laterAction))
                    .findFirst()
                    .orElse(action);
            return new AuditEntry(number, Instant.ofEpochMilli(at), version, by, known, detail);
        }
    }

    public long settledVersion() {
        return settlings.isEmpty() ? 0 : settlings.get(settlings.size() - 1).version();
    }

    /** A millisecond by which a version had settled, if it has. */
    public OptionalLong settledAt(long since) {
        return settlings.stream()
                .filter(settling -> settling.version() >= since)
                .mapToLong(Settling::at)
                .findFirst();
    }

    /** The row time from which the target has tables. */
    public long providedFrom() {
        return target == null ? Long.MAX_VALUE : target.from();
    }

    RecordHead nextVersion() {
        return new RecordHead(version + 1, settlings, quietUntil, target, shape, notes, retired);
    }

    public RecordHead settling(long settled, long now) {
        if (settled <= settledVersion()) {
            return this;
        }
        List<Settling> kept = settlings.subList(Math.max(0, settlings.size() + 1 - SETTLINGS_KEPT), settlings.size());
        List<Settling> all = Lists.concat(kept, List.of(new Settling(settled, now)));
        return new RecordHead(version, all, quietUntil, target, shape, notes, retired);
    }

    public RecordHead withQuietUntil(long millis) {
        return new RecordHead(version, settlings, millis, target, shape, notes, retired);
    }

    public RecordHead withTarget(@Nullable Target newTarget) {
        return new RecordHead(version, settlings, quietUntil, newTarget, shape, notes, retired);
    }

    RecordHead withShape(Map<String, String> newShape) {
        return new RecordHead(version, settlings, quietUntil, target, newShape, notes, retired);
    }

    public RecordHead retiredTo(Generation generation) {
        return new RecordHead(version + 1, settlings, quietUntil, target, shape, notes, generation);
    }

    RecordHead withNotes(List<Note> newNotes) {
        return new RecordHead(version, settlings, quietUntil, target, shape, newNotes, retired);
    }
}
