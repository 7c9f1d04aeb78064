package io.dateline.internal.control.gates;

import io.dateline.StoreException;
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
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Has the tables of one move switch together. Each table's rows wait before the step that takes reads or writes off
 * legacy. Any instance that serves all the tables decides, by one compare-and-set, that they go on once all have passed
 * their gates, or that none does once one has left the move. Methods block.
 */
public final class GroupDecisions {
    private static final String KEY = "/groups";
    private static final int KEPT = 200;

    private final SharedDocuments<Groups> documents;
    private final Membership membership;
    private final Map<String, SharedState> open;
    private final Duration poll;
    private volatile Deadline nextLook = Deadline.in(Duration.ZERO);

    enum State {
        /** The move is not yet in every table's record. */
        RECORDING,
        WAITING,
        SWITCHING,
        ABANDONED
    }

    /** One move of several tables, which are named by their owners. Stored as JSON. */
    record Group(String id, List<String> tables, String recorder, State state, String reason) {
        Group in(State next, String why) {
            return new Group(id, tables, recorder, next, why);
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

    /** Runs {@code record} with the id of a new group. If it throws, no table of the group switches. */
    public void record(List<SharedState> tables, Consumer<String> record) {
        Group group = new Group(
                UUID.randomUUID().toString(),
                tables.stream().map(SharedState::owner).toList(),
                membership.id(),
                State.RECORDING,
                "");
        documents.update(KEY, stored -> {
            List<Group> earlier = stored.map(Groups::groups).orElse(List.of());
            return new Groups(
                    earlier.contains(group)
                            ? earlier
                            : Lists.concat(
                                    earlier.subList(Math.max(0, earlier.size() - KEPT), earlier.size()),
                                    List.of(group)));
        });
        try {
            record.accept(group.id());
        } catch (RuntimeException e) {
            try {
                change(group, group.in(State.ABANDONED, "It could not be recorded for every table."));
            } catch (StoreException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
        change(group, group.in(State.WAITING, ""));
    }

    /**
     * What keeps a stage of a group from its next step.
     *
     * @param deciding whether to make the decision, if that has become possible
     */
    Optional<Hold> hold(String id, Stage stage, boolean deciding) {
        Group group = find(id, documents.read(KEY).map(SharedDocuments.Versioned::value));
        if (deciding && stage.switches() && nextLook.hasPassed()) {
            nextLook = Deadline.in(poll.dividedBy(4));
            group = decide(group);
        }
        if (group.state() == State.ABANDONED) {
            return Optional.of(
                    new Hold(Hold.Gate.CONFLICT, "The move of several tables was given up. " + group.reason()));
        }
        return group.state() == State.SWITCHING || !stage.switches()
                ? Optional.empty()
                : Optional.of(new Hold(
                        Hold.Gate.GROUP,
                        "These tables switch together, once each has passed its gates: %s."
                                .formatted(String.join(", ", group.tables()))));
    }

    private Group decide(Group group) {
        if (group.state() == State.RECORDING
                && !group.recorder().equals(membership.id())
                && membership.peers().isSilent(group.recorder())) {
            return change(group, group.in(State.ABANDONED, "The instance that was recording it has gone."));
        }
        if (group.state() != State.WAITING || !open.keySet().containsAll(group.tables())) {
            return group;
        }
        boolean ready = true;
        for (String owner : group.tables()) {
            SharedState table = open.get(owner);
            if (table == null) {
                return group;
            }
            Gates gates = Gates.of(table, table.records().read());
            List<Stage> stages = gates.state().map().stages(stage -> group.id().equals(stage.group()));
            if (stages.isEmpty()) {
                return change(
                        group,
                        group.in(
                                State.ABANDONED,
                                "Table %s has left it, as its audit log shows."
                                        .formatted(table.table().name())));
            }
            ready &= stages.stream()
                    .allMatch(stage ->
                            stage.switches() && gates.beforeStepAlone(stage).isEmpty());
        }
        return ready ? change(group, group.in(State.SWITCHING, "")) : group;
    }

    /** Gives the group as it is afterwards, which is as another instance left it if that came first. */
    private Group change(Group from, Group to) {
        Groups changed = documents
                .update(
                        KEY,
                        stored -> new Groups(stored.map(Groups::groups).orElse(List.of()).stream()
                                .map(each -> each.equals(from) ? to : each)
                                .toList()))
                .value();
        return find(from.id(), Optional.of(changed));
    }

    private static Group find(String id, Optional<Groups> stored) {
        return stored.stream()
                .flatMap(all -> all.groups().stream())
                .filter(group -> group.id().equals(id))
                .findFirst()
                .orElse(new Group(id, List.of(), "", State.ABANDONED, "It is too old."));
    }
}
