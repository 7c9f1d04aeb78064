package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.dateline.InvalidRequestException;
import io.dateline.Phase;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells the tables that are routed from all others. It is replaced whenever a table is opened. Thread-safe. */
public final class TableDirectory {
    private static final int MOST_NAMES = 10_000;

    private final Map<Name, Supplier<SessionTable>> open;
    private final Map<Name, String> moved;
    private final @Nullable CqlSession own;
    private final Map<String, List<Supplier<SessionTable>>> byKeyspace = new HashMap<>();
    private final LoadingCache<Name, Optional<Supplier<SessionTable>>> ownersOfParts;

    /** The exact names of a table and of the keyspace that the application has it in. */
    public record Name(String keyspace, String table) {}

    /** @param part whether it is one of legacy's period tables that is named, and not the logical table */
    record Entry(SessionTable table, CqlIdentifier keyspace, boolean part) {
        /** Whether the application's session has a table of the name that was given. */
        boolean isApplicationsOwn() {
            return part || table.hasOwnTable();
        }
    }

    /** For a caller that knows of no tables but these. */
    public TableDirectory(Map<Name, Supplier<SessionTable>> open) {
        this(open, Map.of(), null);
    }

    /**
     * @param moved the tables that must not be used without their routes, each with the reason as a clause
     * @param own the application's session, whose metadata tells which table a view is of
     */
    public TableDirectory(Map<Name, Supplier<SessionTable>> open, Map<Name, String> moved, @Nullable CqlSession own) {
        this.own = own;
        this.open = Map.copyOf(open);
        this.moved = Map.copyOf(moved);
        open.forEach((name, table) -> byKeyspace
                .computeIfAbsent(name.keyspace(), absent -> new ArrayList<>())
                .add(table));
        this.ownersOfParts = Caffeine.newBuilder()
                .maximumSize(MOST_NAMES)
                .executor(Runnable::run)
                .build(name -> this.open.entrySet().stream()
                        .filter(table -> table.getKey().keyspace().equals(name.keyspace())
                                && table.getValue().get().isLegacysPart(name.table()))
                        .map(Map.Entry::getValue)
                        .findFirst());
    }

    /** Null if the table is not routed. It refuses one that has been moved but is not open. */
    @Nullable
    Entry find(Located statement, Cql.TableName table) {
        CqlIdentifier keyspace = statement.keyspaceOf(table);
        if (keyspace == null) {
            return null;
        }
        Name name = new Name(keyspace.asInternal(), table.name());
        Supplier<SessionTable> found = open.get(name);
        if (found != null) {
            return new Entry(found.get(), keyspace, false);
        } else if (moved.containsKey(name)) {
            throw new InvalidRequestException(
                    table.name(),
                    "%s, but this instance has not opened it. Open it with the settings that it was moved with, before it is used."
                            .formatted(moved.get(name)));
        }
        if (statement.text().kind() == CqlText.Kind.SELECT) {
            // Views come and go, so they are looked for each time.
            for (Supplier<SessionTable> owner : byKeyspace.getOrDefault(name.keyspace(), List.of())) {
                if (owner.get().hasView(name.table())) {
                    return new Entry(owner.get(), keyspace, false);
                }
            }
            checkNotStale(keyspace, name.table());
        }
        return ownersOfParts
                .get(name)
                .map(owner -> new Entry(owner.get(), keyspace, true))
                .orElse(null);
    }

    /** Refuses a view that is not routed, if the table under it no longer gets every write. */
    private void checkNotStale(CqlIdentifier keyspace, String view) {
        CqlSession session = own;
        String base = session == null
                ? null
                : session.getMetadata()
                        .getKeyspace(keyspace)
                        .flatMap(known -> known.getView(CqlIdentifier.fromInternal(view)))
                        .map(found -> found.getBaseTable().asInternal())
                        .orElse(null);
        if (session == null || base == null) {
            return;
        }
        Name table = new Name(keyspace.asInternal(), base);
        Supplier<SessionTable> owner = open.get(table);
        if (owner == null && moved.containsKey(table)) {
            throw new InvalidRequestException(
                    view,
                    "it is a view of %s, and %s. Open that table with the settings that it was moved with, before its view is used."
                            .formatted(base, moved.get(table)));
        } else if (owner != null
                && !owner.get().catalogs().table().spec().acknowledges(view)
                && !owner.get().hasRowsIn(session, table)) {
            throw new InvalidRequestException(
                    view,
                    ("it is a view of a table that has been retired, and the tables that now hold %s do not all have it. Create it on one "
                                    + "that lacks it, in the store that has the rows.")
                            .formatted(base));
        }
    }

    /** The routed ones among a statement's tables. */
    List<Entry> find(Located statement) {
        List<Entry> found = new ArrayList<>(1);
        for (Cql.TableName table : statement.text().tables()) {
            Entry entry = find(statement, table);
            if (entry != null && !found.contains(entry)) {
                found.add(entry);
            }
        }
        return found;
    }

    /** Refuses to drop or truncate one of Dateline's own tables, or to drop legacy's while the target has some of its rows too. */
    void checkMayEmpty(Located statement) {
        Cql.TableName table = statement.text().emptied();
        CqlIdentifier keyspace = table == null ? null : statement.keyspaceOf(table);
        if (table == null || keyspace == null) {
            return;
        }
        Supplier<SessionTable> found = open.get(new Name(keyspace.asInternal(), table.name()));
        if (ApplicationMetadata.isDatelines(table.name())) {
            throw new InvalidRequestException(
                    table.name(),
                    "Dateline keeps its state there, and would lose track of rows without it. To remove Dateline, stop it and use another session.");
        } else if (found != null
                && statement.text().kind() == CqlText.Kind.SCHEMA
                && found.get().hasOwnTable()
                && !found.get().routes().current().isAllIn(Phase.LEGACY)) {
            throw new InvalidRequestException(
                    table.name(),
                    "DROP TABLE is refused, since it would reach legacy alone. Roll the table back to LEGACY first, or retire its legacy.");
        }
    }

    static boolean mayChangeAccessPaths(CqlText change) {
        return change.redacted().matches("(?i)\\w+ (custom )?(index|materialized view)\\b.*");
    }

    /** The open tables whose schema a change of schema may concern. */
    List<SessionTable> concernedBy(CqlText change) {
        String text = change.text().toLowerCase(Locale.ROOT);
        boolean dropsAccessPath = mayChangeAccessPaths(change) && text.contains("drop");
        return open.entrySet().stream()
                .filter(table -> text.contains("type")
                        || dropsAccessPath
                        || text.contains(table.getKey().table().toLowerCase(Locale.ROOT)))
                .map(table -> table.getValue().get())
                .toList();
    }
}
