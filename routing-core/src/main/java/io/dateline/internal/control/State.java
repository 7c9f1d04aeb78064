package io.dateline.internal.control;

import io.dateline.ConfigurationException;
import io.dateline.TableSpec;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeAxis;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Rows;
import io.dateline.migration.AuditEntry;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** A table's record, as read or as it is to be written. */
record State(Head head, RouteMap map) {
    static final State NONE = new State(Head.NONE, RouteMap.LEGACY);

    private static final int LONGEST_NAME = 200;

    long version() {
        return head.version();
    }

    boolean isSettled(Stage stage) {
        return stage.since() <= head.settledVersion();
    }

    /** Whether rows have a step to take, or one to settle. */
    boolean isUnderWay(Stage stage) {
        return stage.moves() || !isSettled(stage);
    }

    State with(UnaryOperator<Head> change) {
        return new State(change.apply(head), map);
    }

    /** Takes new routes as the next version, if they differ. */
    State withMap(RouteMap changed) {
        return changed.equals(map) ? this : new State(head.nextVersion(), changed);
    }

    /** Adds an audit entry, which is dated as it is stored. */
    State noting(String by, AuditEntry.Action action, String detail) {
        List<Head.Note> notes = head.notes();
        long number = notes.isEmpty() ? 1 : notes.get(notes.size() - 1).number() + 1;
        String name = by.substring(0, Math.min(by.length(), LONGEST_NAME));
        Head.Note note = Head.Note.of(number, version(), name, action, detail);
        return new State(head.withNotes(Lists.concat(notes, List.of(note))), map);
    }

    /** Takes new routes and says why in the audit log, if they differ. */
    State changing(RouteMap changed, String by, AuditEntry.Action action, String detail) {
        return changed.equals(map) ? this : withMap(changed).noting(by, action, detail);
    }

    State voiding(Rows rows, String by, String reason) {
        return changing(
                map.withStages(rows, stage -> stage.voided(version() + 1)),
                by,
                AuditEntry.Action.VOIDED,
                rows + ": " + reason);
    }

    /** Records that a catalog has tables from a row time on. */
    State provided(Table table, Head.Target provided) {
        Head.Target known = head.target();
        if (known != null && !known.catalog().equals(provided.catalog())) {
            throw new ConfigurationException(
                    table.name(),
                    "its routes belong to the target whose catalog is %s, not %s. Check the target's contact points and keyspace."
                            .formatted(known.catalog(), provided.catalog()));
        }
        return provided.from() < head.providedFrom() ? with(old -> old.withTarget(provided)) : this;
    }

    /** Records the settings by which this table gives each row its route. */
    State shapedBy(Table table) {
        checkShape(table);
        return with(old -> old.withShape(shapeOf(table)));
    }

    /** Refuses settings that would give some rows another route than they were written under. */
    void checkShape(Table table) {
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
        TableSpec spec = table.spec();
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
