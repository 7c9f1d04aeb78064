package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.servererrors.UnauthorizedException;
import io.dateline.StoreException;
import io.dateline.internal.concurrent.Backoff;
import io.dateline.internal.concurrent.Deadline;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.ScratchName;
import io.dateline.internal.store.StoreClient;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Names, creates and removes what one job makes for a moment in a target's keyspace. Thread-safe, and its methods block. */
public final class ScratchSpace {

    /** No job needs its scratch tables for this long. */
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(30);

    private static final Duration DROP_TIME_LIMIT = Duration.ofMinutes(3);
    private static final Backoff DROP_POLLS = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(2));

    private final StoreClient store;
    private final long begun;
    private final String job;
    private final AtomicInteger named = new AtomicInteger();

    /** A statement that would remove something, and why it did not. */
    public record Remnant(String drop, StoreException failure) {}

    public ScratchSpace(StoreClient store, String jobId, Clock clock) {
        this.store = store;
        this.begun = clock.millis();
        this.job = ScratchName.lettersOf(jobId);
    }

    public StoreClient store() {
        return store;
    }

    public String newName() {
        return new ScratchName(begun, job, named.getAndIncrement()).toString();
    }

    /**
     * Creates a table under a {@linkplain #newName new name}, given the statement for a lasting one. No other instance
     * creates it, so it goes without IF NOT EXISTS, and without the id that the target would otherwise keep a record of.
     */
    public void createTable(String name, String createTable) {
        change(name, store.schema().withDialectProperties(createTable.replaceFirst(" IF NOT EXISTS", "")));
        store.schema().awaitActive(name);
    }

    public void change(String name, String ddl) {
        store.schema().apply(name, List.of(ddl));
    }

    /** Drops a table that does not exist, to learn before making one whether it could be removed. */
    public Optional<StoreException> refusalToDrop() {
        String name = newName();
        try {
            change(name, drop("TABLE", name));
            return Optional.empty();
        } catch (StoreException e) {
            // But for Keyspaces, a store lets a role drop what that role has created.
            boolean mayDropOwn = e.getCause() instanceof UnauthorizedException
                    && !store.capabilities().isKeyspaces();
            return mayDropOwn ? Optional.empty() : Optional.of(e);
        }
    }

    /** Removes what this job has made, in any process, and what other jobs left long ago. Gives what is still there. */
    public List<Remnant> clear() {
        KeyspaceMetadata keyspace = store.schema().refresh();
        List<String> tables = disused(keyspace.getTables().keySet());
        List<String> types = disused(keyspace.getUserDefinedTypes().keySet());
        List<Remnant> remnants = new ArrayList<>(
                dropAll("MATERIALIZED VIEW", disused(keyspace.getViews().keySet())));
        remnants.addAll(dropAll("TABLE", tables));
        if (remnants.isEmpty() && !types.isEmpty()) {
            awaitGone(tables);
        }
        types.forEach(type -> remnants.addAll(dropAll("TYPE", List.of(type))));
        return remnants;
    }

    /** The last to be made comes first, since it may use an earlier one. */
    private List<String> disused(Set<CqlIdentifier> names) {
        return names.stream()
                .flatMap(name -> ScratchName.parse(name.asInternal()).stream())
                .filter(name -> name.job().equals(job) || name.millis() < begun - ABANDONED_AFTER.toMillis())
                .sorted(Comparator.comparingInt(ScratchName::number).reversed())
                .map(ScratchName::toString)
                .toList();
    }

    private List<Remnant> dropAll(String kind, List<String> names) {
        try {
            store.schema()
                    .apply(
                            "(scratch)",
                            names.stream().map(name -> drop(kind, name)).toList());
            return List.of();
        } catch (StoreException e) {
            // One refusal must not keep the others from going.
            return names.size() == 1
                    ? List.of(new Remnant(drop(kind, names.get(0)), e))
                    : names.stream()
                            .flatMap(name -> dropAll(kind, List.of(name)).stream())
                            .toList();
        }
    }

    /** Keyspaces drops a table in the background, and keeps its types until it has. */
    private void awaitGone(List<String> tables) {
        Deadline deadline = Deadline.in(DROP_TIME_LIMIT);
        for (int polls = 0;
                !deadline.hasPassed()
                        && !Collections.disjoint(Futures.await(store.schema().tableNames()), tables);
                polls++) {
            Futures.pause(DROP_POLLS.pause(polls));
        }
    }

    private String drop(String kind, String name) {
        return "DROP " + kind + " IF EXISTS " + Ddl.qualified(store.keyspace(), name);
    }
}
