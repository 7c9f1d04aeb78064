package io.dateline.internal.control.moves;

import static java.util.stream.Collectors.joining;

import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.record.RecordHead;
import io.dateline.internal.model.Lists;
import io.dateline.migration.Hold;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.MovePlan;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One move of one or more tables. It is recorded for all or refused for all, and none switches before the others can. */
public record GroupMove(Map<Mover, Move> moves) {

    public static GroupMove of(Mover table, Move move) {
        return new GroupMove(Map.of(table, move));
    }

    /** A dry run, by table. */
    public Map<String, MovePlan> plan() {
        Map<String, MovePlan> plans = new LinkedHashMap<>();
        moves.forEach((table, move) -> plans.put(nameOf(table), table.rehearse(move, false)));
        return plans;
    }

    public Map<String, MovePlan> record() {
        Map<String, MovePlan> plans = new LinkedHashMap<>();
        Map<String, Phase> goals = new HashMap<>();
        moves.forEach((table, move) -> {
            MovePlan plan = table.rehearse(move, true);
            plans.put(nameOf(table), plan);
            plan.paths().stream()
                    .filter(GroupMove::switches)
                    .map(path -> path.get(path.size() - 1))
                    .max(Comparator.naturalOrder())
                    .ifPresent(goal -> goals.put(table.shared().owner(), goal));
        });
        refuseIfHeld(plans);
        Map<Mover, RecordHead.Target> provided = new HashMap<>();
        moves.forEach((table, move) -> table.prepare(move).ifPresent(target -> provided.put(table, target)));
        Consumer<@Nullable String> recordAll =
                group -> moves.forEach((table, move) -> table.record(move, provided.get(table), group));
        if (goals.size() > 1) {
            moves.keySet().iterator().next().shared().plane().groups().record(goals, recordAll);
        } else {
            recordAll.accept(null);
        }
        return plans;
    }

    /** Records the move, and waits until it has ended for every table. */
    public Map<String, MovePlan> run(Duration wait) {
        Deadline deadline = Deadline.in(wait);
        Map<String, MovePlan> plans = record();
        moves.forEach((table, move) -> table.await(move, deadline, wait));
        return plans;
    }

    /** Names every table that is held, so that one answer says all that there is to do. */
    private static void refuseIfHeld(Map<String, MovePlan> plans) {
        Map<String, Hold> held = new LinkedHashMap<>();
        plans.forEach((table, plan) -> Optional.ofNullable(plan.hold())
                .ifPresent(hold -> held.put(
                        table,
                        new Hold(
                                hold.gate(),
                                String.join(" ", Lists.concat(List.of(hold.reason()), plan.warnings()))))));
        held.entrySet().stream().findFirst().ifPresent(first -> {
            String others = held.entrySet().stream()
                    .skip(1)
                    .map(other -> " Table %s is held too. %s"
                            .formatted(other.getKey(), other.getValue().reason()))
                    .collect(joining());
            throw new MoveHeldException(
                    first.getKey(),
                    plans.size() == 1
                            ? "the move is refused, and no row has moved"
                            : "the move is refused, and no row of any table has moved",
                    new Hold(first.getValue().gate(), first.getValue().reason() + others));
        });
    }

    private static boolean switches(List<Phase> path) {
        Phase goal = path.get(path.size() - 1);
        return goal.isAtLeast(Phase.READ_TARGET) && goal.compareTo(path.get(0)) > 0;
    }

    private static String nameOf(Mover table) {
        return table.shared().table().name();
    }
}
