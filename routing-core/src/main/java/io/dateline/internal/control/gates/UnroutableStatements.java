package io.dateline.internal.control.gates;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.dateline.internal.control.record.ControlList;
import io.dateline.internal.control.record.RouteMap;
import io.dateline.internal.control.record.Stage;
import io.dateline.internal.model.Lists;
import io.dateline.internal.model.Table;
import io.dateline.migration.UnroutableStatement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The statements on one table that cannot be routed: those that its settings declare, and those that any instance has run
 * in the last 30 days. A request only notes one in memory, since the control tables may not exist yet. Thread-safe.
 */
public final class UnroutableStatements {
    private static final Logger LOG = LoggerFactory.getLogger(UnroutableStatements.class);
    private static final Duration LIFE = Duration.ofDays(30);
    private static final int MOST = 100;

    /** What a repository decides at each call, or writes in a way of its own: columns, limit, length of a list and spaces. */
    private static final Pattern INCIDENTAL = Pattern.compile(
            "^SELECT .*? (?=FROM )| LIMIT \\?| ALLOW FILTERING|, \\.\\.\\.|[ ();]", Pattern.CASE_INSENSITIVE);

    private final Supplier<Table> table;
    private final ControlList stored;
    private final Map<String, UnroutableStatement> unstored = new ConcurrentHashMap<>();
    private final Set<String> logged = ConcurrentHashMap.newKeySet();
    private volatile Supplier<List<UnroutableStatement>> declared = List::of;
    private volatile Set<List<?>> declaredShapes = Set.of();

    UnroutableStatements(Supplier<Table> table, ControlList stored) {
        this.table = table;
        this.stored = stored;
    }

    /** Takes what judges the declared statements by the present schema. */
    public void declare(Supplier<List<UnroutableStatement>> statements) {
        declared = statements;
        declaredNow().forEach(this::log);
    }

    /** Does not block. */
    public void note(UnroutableStatement statement) {
        if (!isAcknowledged(statement) && (unstored.size() < MOST || !statement.needsOneTable())) {
            unstored.putIfAbsent(unstored.size() < MOST ? statement.name() : "", statement);
            if (!logged.contains(statement.name()) && !isDeclared(statement)) {
                log(statement);
            }
        }
    }

    /** Stores what has been noted since the last call. The control tables must exist. Blocks. */
    public void store() {
        unstored.forEach((key, statement) -> {
            stored.put(statement.name(), "body", statement, LIFE);
            unstored.remove(key);
        });
    }

    /** Those that are not acknowledged. One that is declared has its declared name alone, even once it has run. Blocks. */
    public List<UnroutableStatement> list() {
        // Memory is read first, since a statement leaves it only once it is stored.
        List<UnroutableStatement> run = new ArrayList<>(unstored.values());
        run.addAll(stored.bodies(UnroutableStatement.class).values());
        List<UnroutableStatement> known = declaredNow();
        run.removeIf(this::isDeclared);
        return Lists.concat(known, run).stream()
                .distinct()
                .filter(statement -> !isAcknowledged(statement))
                .sorted(Comparator.comparing(UnroutableStatement::name))
                .toList();
    }

    /** Forgets those that have run, and gives their number. Blocks. */
    public int dismiss() {
        Set<String> names =
                new HashSet<>(stored.bodies(UnroutableStatement.class).keySet());
        names.forEach(stored::delete);
        unstored.values().forEach(statement -> names.add(statement.name()));
        unstored.clear();
        return names.size();
    }

    /** Why rows may not go forward to these routes, if they may not. Blocks. */
    public Optional<String> against(RouteMap intended) {
        boolean whole = intended.routes(Stage::goal).phases().size() == 1
                && intended.routes(Stage::phase).phases().size() == 1;
        return against(whole);
    }

    /** Takes whether every row of the table moves at once. */
    public Optional<String> against(boolean whole) {
        if (table.get().hasCounters()) {
            return Optional.of(
                    "It has counters, and an increment cannot be mirrored or copied. Leave it in LEGACY, or do not route it.");
        }
        List<UnroutableStatement> holding = list().stream()
                .filter(statement -> !(whole && statement.needsOneTable()))
                .toList();
        return holding.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        ("These statements cannot be routed, and would be refused past LEGACY. Change the application, and then dismiss those "
                                        + "that it has run. Or list their names under 'acknowledge'. %s")
                                .formatted(holding.stream()
                                        .limit(MOST)
                                        .map(UnroutableStatement::toString)
                                        .collect(joining(" "))));
    }

    private List<UnroutableStatement> declaredNow() {
        List<UnroutableStatement> statements = declared.get();
        declaredShapes = statements.stream().map(UnroutableStatements::shape).collect(toUnmodifiableSet());
        return statements;
    }

    private boolean isDeclared(UnroutableStatement run) {
        return declaredShapes.contains(shape(run));
    }

    private static List<?> shape(UnroutableStatement statement) {
        return List.of(
                INCIDENTAL.matcher(statement.cql()).replaceAll(""), statement.reason(), statement.needsOneTable());
    }

    private boolean isAcknowledged(UnroutableStatement statement) {
        return table.get().spec().acknowledges(statement.name());
    }

    private void log(UnroutableStatement statement) {
        if (logged.size() < MOST && !isAcknowledged(statement) && logged.add(statement.name())) {
            LOG.warn(
                    "Table {}: this statement cannot be routed, and holds its moves. {}",
                    table.get().name(),
                    statement);
        }
    }
}
