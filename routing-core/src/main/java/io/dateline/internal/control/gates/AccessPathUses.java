package io.dateline.internal.control.gates;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.View;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The statements on one table that need one of its indexes or views: those that its settings declare, and those that any
 * instance has begun to run in the last 30 days. They are named when the target cannot have what they need. Thread-safe.
 */
public final class AccessPathUses {
    private static final Duration LIFE = Duration.ofDays(30);
    private static final int MOST = 100;

    private final ControlList stored;
    private final Set<Use> seen = ConcurrentHashMap.newKeySet();
    private final Set<Use> unstored = ConcurrentHashMap.newKeySet();
    private volatile Supplier<List<Use>> declared = List::of;

    /**
     * Stored as JSON.
     *
     * @param statement the name of one that is declared, or else its text without values
     * @param paths by name
     */
    public record Use(String statement, List<String> paths) {}

    AccessPathUses(ControlList stored) {
        this.stored = stored;
    }

    /** Takes what judges the declared statements by the present schema. */
    public void declare(Supplier<List<Use>> uses) {
        declared = uses;
    }

    /** Does not block. */
    public void note(Use use) {
        if (!seen.contains(use) && seen.size() < MOST && seen.add(use)) {
            unstored.add(use);
        }
    }

    /** Stores what has been noted since the last call. The control tables must exist. Blocks. */
    public void store() {
        for (Use use : List.copyOf(unstored)) {
            stored.put(UUID.nameUUIDFromBytes(use.statement().getBytes(UTF_8)).toString(), "body", use, LIFE);
            unstored.remove(use);
        }
    }

    /** Says that the target cannot have an index or a view, what depends on it, and what to do. Takes the reason as a clause. Blocks. */
    public String explain(AccessPath path, String reason) {
        String dependents = Stream.of(
                        declared.get(), seen, stored.bodies(Use.class).values())
                .flatMap(Collection::stream)
                .filter(use -> use.paths().contains(path.name()))
                .map(Use::statement)
                .distinct()
                .limit(MOST)
                .collect(joining("; "));
        return "The target cannot answer through the %s, since %s. %s To go on without it, change what needs it and then drop it in legacy. Or list %s under 'acknowledge'. %s"
                .formatted(
                        path,
                        reason,
                        dependents.isEmpty()
                                ? "No statement is known to need it."
                                : "These need it: " + dependents + ".",
                        path.name(),
                        path instanceof View
                                ? "It is then read from legacy, and misses the rows that only the target has."
                                : "A read that needs it is then refused where the target serves the rows.");
    }
}
