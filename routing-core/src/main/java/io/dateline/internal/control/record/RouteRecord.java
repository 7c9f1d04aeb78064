package io.dateline.internal.control.record;

import io.dateline.ConfigurationException;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TableConfig;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.migration.AuditEntry;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** A table's record, as read or as it is to be written. */
public record RouteRecord(RecordHead head, RouteMap map) {
    public static final RouteRecord NONE = new RouteRecord(RecordHead.NONE, RouteMap.LEGACY);

    private static final int LONGEST_NAME = 200;

    public long version() {
        return head.version();
    }

    public boolean isSettled(Stage stage) {
        return stage.awaitedVersion() <= head.settledVersion();
    }

    /** Whether rows have a step to take, or one to settle. */
    public boolean isUnderWay(Stage stage) {
        return stage.moves() || !isSettled(stage);
    }

    public RouteRecord with(UnaryOperator<RecordHead> change) {
        return new RouteRecord(change.apply(head), map);
    }

    /** Takes new routes as the next version, if they differ. */
    public RouteRecord withMap(RouteMap changed) {
        return changed.equals(map)
                ? this
                : new RouteRecord(head.nextVersion(), changed.withStages(stage -> stage.recordedIn(version() + 1)));
    }

    /** Adds an audit entry, which is dated as it is stored. */
    public RouteRecord noting(String by, AuditEntry.Action action, String detail) {
        List<RecordHead.Note> notes = head.notes();
        long number = notes.isEmpty() ? 1 : notes.get(notes.size() - 1).number() + 1;
        String name = by.substring(0, Math.min(by.length(), LONGEST_NAME));
        RecordHead.Note note = RecordHead.Note.of(number, version(), name, action, detail);
        return new RouteRecord(head.withNotes(Lists.concat(notes, List.of(note))), map);
    }

    /** Whether this is the latest audit entry, as it is after a compare-and-set that was applied but timed out. */
    public boolean hasJustNoted(AuditEntry.Action action, String detail) {
        return head.notes().stream()
                .skip(Math.max(0, head.notes().size() - 1))
                .map(RecordHead.Note::entry)
                .anyMatch(latest -> latest.action() == action && latest.detail().equals(detail));
    }

    /** Takes new routes and says why in the audit log, if they differ. */
    public RouteRecord changing(RouteMap changed, String by, AuditEntry.Action action, String detail) {
        return changed.equals(map) ? this : withMap(changed).noting(by, action, detail);
    }

    public RouteRecord voiding(ResolvedScope rows, String by, String reason) {
        return changing(
                map.withStages(rows, stage -> stage.voided(version() + 1)),
                by,
                AuditEntry.Action.VOIDED,
                rows + ": " + reason);
    }

    /** Records that a catalog has tables from a row time on. */
    public RouteRecord provided(Table table, RecordHead.Target provided) {
        RecordHead.Target known = head.target();
        if (known != null && !known.catalog().equals(provided.catalog())) {
            throw new ConfigurationException(
                    table.name(),
                    "its routes belong to the target whose catalog is %s, not %s. Check the target's contact points and keyspace."
                            .formatted(known.catalog(), provided.catalog()));
        }
        return provided.from() < head.providedFrom() ? with(old -> old.withTarget(provided)) : this;
    }

    /** Records the settings by which this table gives each row its route. */
    public RouteRecord shapedBy(Table table) {
        checkShape(table);
        return with(old -> old.withShape(shapeOf(table)));
    }

    /** Refuses settings that would give some rows another route than they were written under. */
    public void checkShape(Table table) {
        Routes routes = map.routes(Stage::phase);
        boolean byAccount = routes.distinct().size() > 1
                || map.routes(Stage::goal).distinct().size() > 1;
        boolean byTime =
                map.tracks().stream().anyMatch(track -> track.stretches().size() > 1);
        shapeOf(table).forEach((setting, value) -> {
            String recorded = head.shape().getOrDefault(setting, value);
            if ((setting.equals("account") ? byAccount : byTime) && !recorded.equals(value)) {
                throw new ConfigurationException(
                        table.name(),
                        ("its routes were made with %s %s, so %s would look for rows in the wrong store. Restore the "
                                        + "setting. It can be changed once every row is in one phase.")
                                .formatted(setting, recorded, value));
            }
        });
    }

    private static Map<String, String> shapeOf(Table table) {
        TableConfig spec = table.spec();
        TimeAxis time = table.time();
        String account = spec.accountFunction() == null ? "(none)" : "(a function)";
        return Map.of(
                "time",
                time == null ? "(none)" : table.column(time.column()).name(),
                "time-unit",
                Objects.toString(spec.timeUnit(), "(none)"),
                "zone",
                spec.zone().normalized().getId(),
                "account",
                spec.account() == null
                        ? account
                        : table.column(table.indexOf(spec.account())).name());
    }
}
