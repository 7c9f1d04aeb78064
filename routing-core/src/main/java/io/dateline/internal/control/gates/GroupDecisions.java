package io.dateline.internal.control.gates;

import io.dateline.Phase;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.control.membership.Membership;
import io.dateline.internal.control.record.ControlTables;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.Lists;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.migration.Hold;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Has the tables of one move switch together. Each table's rows wait before the step to READ_TARGET, which takes reads off
 * legacy, and again before the step to TARGET, which takes writes off it. Any instance that serves all the tables decides,
 * by one compare-and-set, that they take the step once all have passed their gates, or that none does once one has left the
 * move. Methods block.
 */
public final class GroupDecisions {
    private static final String KEY = "/groups";
    private static final int KEPT = 200;

    private final SharedDocuments<Groups> documents;
    private final Membership membership;
    private final Map<String, SharedState> open;
    private final Duration poll;

    /** The ids of the groups that this process is recording at this moment. */
    private final Set<String> recording = ConcurrentHashMap.newKeySet();

    private volatile Deadline nextLook = Deadline.in(Duration.ZERO);

    enum State {
        /** The move is not yet in every table's record. */
        RECORDING,
        RECORDED,
        ABANDONED
    }

    /**
     * One move of several tables. Stored as JSON.
     *
     * @param goals the furthest phase that the move takes each table to, by the table's owner
     * @param allowed the furthest phase that the tables may enter. It stands even if the move is abandoned afterwards
     */
    record Group(String id, Map<String, Phase> goals, String recorder, State state, Phase allowed, String reason) {
        Group recorded() {
            return state == State.RECORDING ? new Group(id, goals, recorder, State.RECORDED, allowed, "") : this;
        }

        Group allowing(Phase phase) {
            return state == State.RECORDED && !allowed.isAtLeast(phase)
                    ? new Group(id, goals, recorder, state, phase, "")
                    : this;
        }

        Group abandoned(String why) {
            return state == State.ABANDONED ? this : new Group(id, goals, recorder, State.ABANDONED, allowed, why);
        }

        boolean allows(Stage stage) {
            return stage.switches() && allowed.isAtLeast(stage.next());
        }
    }

    /** The latest groups, oldest first. Stored as JSON. */
    record Groups(List<Group> groups) {}

    GroupDecisions(ControlTables tables, Membership membership, Map<String, SharedState> open, Duration poll) {
        this.documents = tables.documents(Groups.class);
        this.membership = membership;
        this.open = open;
        this.poll = poll;
    }

    /**
     * Runs {@code record} with the id of a new group. If it throws, no table of the group switches.
     *
     * @param goals the furthest phase that the move takes each table to, by the table's {@linkplain SharedState#owner owner}
     */
    public void record(Map<String, Phase> goals, Consumer<String> record) {
        String id = UUID.randomUUID().toString();
        Group group = new Group(id, goals, membership.id(), State.RECORDING, Phase.HANDOVER, "");
        recording.add(id);
        try {
            add(group);
            record.accept(id);
            change(id, Group::recorded);
        } finally {
            // A group that is still RECORDING now is abandoned by the next decision, even if the store is down at
            // present.
            recording.remove(id);
        }
    }

    /**
     * What keeps a stage of a group from its next step.
     *
     * @param deciding whether to make the decision, if that has become possible
     */
    Optional<Hold> hold(String id, Stage stage, boolean deciding) {
        Group group = find(id, documents.read(KEY).map(SharedDocuments.Versioned::value));
        if (deciding && stage.switches() && !group.allows(stage) && nextLook.hasPassed()) {
            nextLook = Deadline.in(poll.dividedBy(4));
            group = decide(group);
        }
        if (group.allows(stage)) {
            return Optional.empty();
        } else if (group.state() == State.ABANDONED) {
            return Optional.of(
                    new Hold(Hold.Gate.CONFLICT, "The move of several tables was given up. " + group.reason()));
        }
        return stage.switches()
                ? Optional.of(new Hold(
                        Hold.Gate.GROUP,
                        "These tables switch together, once each has passed its gates: %s."
                                .formatted(String.join(
                                        ", ", new TreeSet<>(group.goals().keySet())))))
                : Optional.empty();
    }

    /** Keeps the other tables from any step that has not been allowed yet, since rows of this one have left the move. */
    Group leave(String id, SharedState table) {
        String reason = "Table %s has left it, as its audit log shows."
                .formatted(table.table().name());
        return change(id, group -> group.abandoned(reason));
    }

    private Group decide(Group group) {
        if (group.state() == State.RECORDING && hasLostItsRecorder(group)) {
            return change(
                    group.id(),
                    now -> now.state() == State.RECORDING
                            ? now.abandoned("It could not be recorded for every table.")
                            : now);
        }
        if (group.state() != State.RECORDED
                || !open.keySet().containsAll(group.goals().keySet())) {
            return group;
        }
        Phase next = group.allowed() == Phase.HANDOVER ? Phase.READ_TARGET : Phase.TARGET;
        boolean ready = true;
        for (Map.Entry<String, Phase> goal : group.goals().entrySet()) {
            SharedState table = open.get(goal.getKey());
            if (table == null) {
                return group;
            } else if (!goal.getValue().isAtLeast(next)) {
                continue;
            }
            Gates gates = Gates.of(table, table.records().read());
            List<Stage> stages = gates.state().map().stages(stage -> group.id().equals(stage.group()));
            if (stages.isEmpty()) {
                // The table may instead have reached its goal, if another instance has allowed the step meanwhile.
                Group latest = find(group.id(), documents.read(KEY).map(SharedDocuments.Versioned::value));
                return latest.allowed() == group.allowed() ? leave(group.id(), table) : latest;
            }
            ready &= stages.stream()
                    .filter(stage ->
                            stage.goal().isAtLeast(next) && !stage.phase().isAtLeast(next))
                    .allMatch(stage ->
                            stage.next() == next && gates.beforeStepAlone(stage).isEmpty());
        }
        return ready ? change(group.id(), now -> now.allowing(next)) : group;
    }

    private boolean hasLostItsRecorder(Group group) {
        return group.recorder().equals(membership.id())
                ? !recording.contains(group.id())
                : membership.peers().isSilent(group.recorder());
    }

    private void add(Group group) {
        documents.update(KEY, stored -> {
            List<Group> earlier = stored.map(Groups::groups).orElse(List.of());
            return new Groups(
                    earlier.stream().anyMatch(each -> each.id().equals(group.id()))
                            ? earlier
                            : Lists.concat(
                                    earlier.subList(Math.max(0, earlier.size() - KEPT), earlier.size()),
                                    List.of(group)));
        });
    }

    /** Gives the group as it is afterwards. {@code change} is given the group as another instance may have left it. */
    private Group change(String id, UnaryOperator<Group> change) {
        Groups changed = documents
                .update(
                        KEY,
                        stored -> new Groups(stored.map(Groups::groups).orElse(List.of()).stream()
                                .map(each -> each.id().equals(id) ? change.apply(each) : each)
                                .toList()))
                .value();
        return find(id, Optional.of(changed));
    }

    private static Group find(String id, Optional<Groups> stored) {
        return stored.stream()
                .flatMap(all -> all.groups().stream())
                .filter(group -> group.id().equals(id))
                .findFirst()
                .orElse(new Group(id, Map.of(), "", State.ABANDONED, Phase.HANDOVER, "It is too old."));
    }
}
