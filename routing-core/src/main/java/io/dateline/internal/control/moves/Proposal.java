package io.dateline.internal.control.moves;

import static java.util.Objects.requireNonNull;

import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.internal.control.gates.Gates;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.control.record.Track;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.TimeRange;
import io.dateline.internal.route.ResolvedScope;
import io.dateline.internal.route.Routes;
import io.dateline.internal.route.Timeline;
import io.dateline.migration.Hold;
import io.dateline.migration.Hold.Gate;
import io.dateline.migration.Move;
import io.dateline.migration.MovePlan;
import io.dateline.migration.Scope;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator's move would make of the routes. */
final class Proposal {
    private final Table table;
    private final Move move;
    private final ResolvedScope rows;
    private final @Nullable String group;
    private final RouteMap before;
    private final RouteMap map;
    private final Set<Stage> changed = new LinkedHashSet<>();
    private @Nullable Stage conflict;
    private boolean overshot;

    /** Works the move out, or refuses one that does not suit the table. */
    Proposal(Table table, Move move, ResolvedScope rows, RouteMap before) {
        this(table, move, rows, before, null);
    }

    /** Takes the id of the move of several tables that this is part of. */
    Proposal(Table table, Move move, ResolvedScope rows, RouteMap before, @Nullable String group) {
        this.group = group;
        this.table = table;
        this.move = move;
        this.rows = rows;
        this.before = before;
        if (move.kind() != Move.Kind.ROLLBACK && !rows.routedOnly()) {
            Timeline.of(table, new Route(Phase.DUAL_WRITE, move.scope().from()));
        }
        this.map = before.withTracks(rows, this::aim);
        if (map.overrideCount() > Scope.MAX_ACCOUNTS) {
            throw new InvalidRequestException(
                    table.name(),
                    "at most %d accounts can be routed apart from their cohorts. Move a percentage."
                            .formatted(Scope.MAX_ACCOUNTS));
        }
    }

    RouteMap map() {
        return map;
    }

    /** The stages that the move gives a new goal, with that goal. */
    List<Stage> changed() {
        return List.copyOf(changed);
    }

    boolean advances() {
        return changed.stream().anyMatch(Stage::advances);
    }

    Optional<Hold> conflict() {
        return Optional.ofNullable(conflict)
                .map(stage -> new Hold(
                        Gate.CONFLICT,
                        "Some of these rows are on their way from %s to %s. Wait for that move, or roll it back."
                                .formatted(stage.phase(), stage.goal())));
    }

    /** The plan, given every hold that stands. A forced move waits out those that it does not skip. */
    MovePlan plan(Optional<Hold> refusal, List<Hold> holds) {
        Hold hold = refusal.or(
                        () -> move.force() ? Optional.empty() : holds.stream().findFirst())
                .orElse(null);
        List<Hold> skipped =
                move.force() ? holds.stream().filter(Gates::yieldsToForce).toList() : List.of();
        List<String> warnings = aheadOfLegacy(hold).stream().toList();
        String summary;
        if (hold != null) {
            summary = "Cannot %s. %s".formatted(move, hold.reason());
        } else if (changed.isEmpty() && !warnings.isEmpty()) {
            summary = "No row can be rolled back safely.";
        } else if (changed.isEmpty()) {
            summary = "Nothing need be done to %s.".formatted(move);
        } else {
            summary = "Will %s%s."
                    .formatted(
                            move,
                            skipped.isEmpty()
                                    ? ""
                                    : ", by force past "
                                            + skipped.stream().map(Hold::gate).toList());
        }
        return new MovePlan(
                summary + (overshot ? " Rows that are past that phase stay there; only a rollback goes back." : ""),
                changed.stream().map(Stage::path).distinct().toList(),
                hold,
                skipped,
                warnings);
    }

    /** Names the accounts that a rollback leaves, or is held for, because legacy lacks their latest writes. */
    private Optional<String> aheadOfLegacy(@Nullable Hold hold) {
        Phase phase = move.phase();
        if (phase == null || move.kind() != Move.Kind.ROLLBACK || (hold == null && !move.partial())) {
            return Optional.empty();
        }
        Predicate<Track> ahead = track ->
                track.during(rows.times()).anyMatch(span -> span.stage().needsReverseFor(phase));
        List<RouteMap.Group> groups = before.groups();
        Set<Integer> cohorts = groups.stream()
                .filter(same -> ahead.test(same.track()))
                .flatMap(same -> same.cohorts().stream())
                .filter(cohort -> cohort < rows.cohorts())
                .collect(Collectors.toSet());
        Predicate<String> concerned = account -> rows.hasAccount(account) && ahead.test(before.of(account));
        // Only the accounts that differ from their cohort need naming.
        Map<Boolean, List<String>> named = Stream.of(
                        groups.stream().flatMap(same -> same.accounts().stream()),
                        rows.accounts().stream(),
                        rows.except().stream())
                .flatMap(Function.identity())
                .filter(account -> concerned.test(account) != cohorts.contains(Routes.cohortOf(account)))
                .distinct()
                .sorted()
                .collect(Collectors.partitioningBy(concerned));
        List<String> accounts = requireNonNull(named.get(true));
        if (cohorts.isEmpty() && accounts.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                ("Only the target has the latest writes of %s%s. To take those rows back, roll them back to READ_TARGET "
                                + "and run a reverse sync, which needs both stores.")
                        .formatted(
                                new Scope(cohorts.size(), accounts, requireNonNull(named.get(false)), null, null)
                                        .inFull(),
                                move.partial() ? ", which this rollback leaves alone" : ""));
    }

    private Track aim(Track track) {
        Phase phase = move.phase();
        if (phase == null) {
            Track.Span first = track.firstRouted()
                    .orElseThrow(
                            () -> new InvalidRequestException(
                                    table.name(),
                                    "some of these accounts are in LEGACY throughout, and have no cutover to move. Move them to a phase."));
            long cutover = rows.times().from();
            return cutover < first.from()
                    ? track.with(
                            new TimeRange(cutover, first.from()),
                            stage -> towards(stage, first.stage().goal()))
                    : track.with(TimeRange.before(cutover), stage -> towards(stage, Phase.LEGACY));
        }
        if (move.kind() == Move.Kind.ROLLBACK) {
            return track.with(rows.times(), stage -> back(stage, phase));
        }
        if (rows.routedOnly() && track.firstRouted().isEmpty()) {
            throw new InvalidRequestException(
                    table.name(),
                    "some of these accounts are in LEGACY throughout, so the move needs a cutover: the date from which rows move, such as 2026-03-01.");
        }
        return track.with(rows.times(), stage -> rows.routedOnly() && !stage.routed() ? stage : forward(stage, phase));
    }

    private Stage forward(Stage stage, Phase phase) {
        if (stage.goal().compareTo(phase) > 0) {
            overshot = true;
            return stage;
        }
        return towards(stage, phase);
    }

    /** A rollback overrides a move forward, since it is most needed when one has gone wrong. */
    private Stage back(Stage stage, Phase phase) {
        boolean left = move.partial() && stage.needsReverseFor(phase);
        return stage.goal().compareTo(phase) > 0 && !left ? heading(stage, phase) : stage;
    }

    private Stage towards(Stage stage, Phase goal) {
        if (stage.goal() == goal && (!stage.moves() || stage.forced() || !move.force())) {
            return stage;
        }
        if (stage.moves() && stage.goal() != goal) {
            conflict = stage;
        }
        return heading(stage, goal);
    }

    private Stage heading(Stage stage, Phase goal) {
        // A rollback to a phase that the rows have yet to reach only shortens their move, which stays forced if it was.
        boolean stoppedShort = move.kind() == Move.Kind.ROLLBACK && goal.compareTo(stage.phase()) > 0;
        Stage aimed = stage.headingFor(goal, stoppedShort ? stage.forced() : move.force(), group);
        if (!stoppedShort) {
            changed.add(aimed);
        }
        return aimed;
    }
}
