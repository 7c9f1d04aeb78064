package io.dateline.oracle;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks that compare-and-set operations on one register, which begins at 0, can be put in one order that respects real time. */
final class RegisterHistory {
    private RegisterHistory() {}

    /**
     * A read is one that expects a value that the register never has.
     *
     * @param found the value that it saw
     */
    record Operation(long begun, long ended, long expected, long next, boolean applied, long found) {
        /** One that got no answer, and may take effect at any later time or never. */
        static Operation open(long begun, long expected, long next) {
            return new Operation(begun, Long.MAX_VALUE, expected, next, false, expected);
        }

        boolean isOpen() {
            return ended == Long.MAX_VALUE;
        }
    }

    /** One way that the history so far may have gone: the value, and the operations under way that have yet to take effect. */
    private record State(long value, Set<Operation> pending) {
        State after(Operation operation) {
            Set<Operation> rest = new HashSet<>(pending);
            rest.remove(operation);
            return new State(operation.applied() || operation.isOpen() ? operation.next() : value, rest);
        }
    }

    /** The first operation by whose end no order is left. */
    static Optional<Operation> firstViolation(List<Operation> history) {
        record Event(long at, boolean ends, Operation operation) {}
        List<Event> events = history.stream()
                .flatMap(operation -> Stream.of(
                        new Event(operation.begun(), false, operation), new Event(operation.ended(), true, operation)))
                .filter(event -> event.at() != Long.MAX_VALUE)
                .sorted(Comparator.comparingLong(Event::at))
                .toList();
        Set<State> states = Set.of(new State(0, Set.of()));
        for (Event event : events) {
            states = event.ends() ? ending(states, event.operation()) : beginning(states, event.operation());
            if (states.isEmpty()) {
                return Optional.of(event.operation());
            }
        }
        return Optional.empty();
    }

    private static Set<State> beginning(Set<State> states, Operation operation) {
        return states.stream()
                .map(state -> new State(
                        state.value(),
                        Stream.concat(state.pending().stream(), Stream.of(operation))
                                .collect(Collectors.toSet())))
                .collect(Collectors.toSet());
    }

    /** Of two states that differ only in which open operations are left, the one that has all the other's can do all that it can. */
    private static Set<State> ending(Set<State> states, Operation ended) {
        Set<State> reached = new HashSet<>(states);
        List<State> done = new ArrayList<>();
        for (Deque<State> open = new ArrayDeque<>(states); !open.isEmpty(); ) {
            State state = open.remove();
            if (done.stream().anyMatch(other -> covers(other, state))) {
                continue;
            } else if (!state.pending().contains(ended)) {
                done.removeIf(other -> covers(state, other));
                done.add(state);
                continue;
            }
            state.pending().stream()
                    .filter(operation -> operation.found() == state.value())
                    .map(state::after)
                    .filter(reached::add)
                    .forEach(open::add);
        }
        return new HashSet<>(done);
    }

    private static boolean covers(State one, State other) {
        return one.value() == other.value()
                && one.pending().containsAll(other.pending())
                && one.pending().stream()
                        .allMatch(operation ->
                                operation.isOpen() || other.pending().contains(operation));
    }
}
