package io.dateline.internal.catalog;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Schema;
import io.dateline.internal.layout.Ddl;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.View;
import io.dateline.internal.store.StoreClient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one existing target table needs in order to follow the logical table.
 *
 * <p>A drop is made with the time of legacy's own, so the target loses exactly the values that legacy lost, however
 * late it is made and however often. Values written since the column was added again survive it.
 */
final class TableChanges {
    static final String OVERFLOW_ROWS = "The rows of an overflow table are those of every date.";
    static final String REBUILD =
            "Roll its rows back to LEGACY without force, which needs a reverse sync if they have been in TARGET. "
                    + "Only once they are all there, drop that target table and migrate again. If legacy is retired, the "
                    + "table has the only copy and must stay. " + OVERFLOW_ROWS;

    private final Table table;
    private final StoreClient store;
    private final String name;
    private final Schema actual;
    private final SchemaListing.Listed listed;
    private final List<String> statements = new ArrayList<>();
    private final List<String> advice = new ArrayList<>();
    private final Map<String, String> refused = new TreeMap<>();
    private final Set<String> dropping = new TreeSet<>();
    private final Set<String> lost = new TreeSet<>();
    private final Map<String, Long> applied = new TreeMap<>();
    private final Map<String, Long> owed = new TreeMap<>();

    TableChanges(Table table, StoreClient store, String name, Schema actual, SchemaListing.Listed listed) {
        this.table = table;
        this.store = store;
        this.name = name;
        this.actual = actual;
        this.listed = listed;
    }

    /** In the order in which they must run. */
    List<String> statements() {
        return statements;
    }

    /** What the operator should do, although nothing is refused until then. */
    List<String> advice() {
        return advice;
    }

    /** The refusal of each logical column whose values here are not legacy's. */
    Map<String, String> refused() {
        return refused;
    }

    /**
     * Whether an index or a view must go before the statements can run. A store drops no column of a table that has a view,
     * and neither drops nor renames one that has an index.
     *
     * @param inLegacy whether legacy still has it
     */
    boolean isBlockedBy(AccessPath path, boolean inLegacy) {
        return path instanceof View
                ? !dropping.isEmpty()
                : !inLegacy || !Collections.disjoint(path.comparedColumns(), dropping);
    }

    SchemaRecord.Followed followed() {
        return new SchemaRecord.Followed(listed.id(), applied, owed);
    }

    /** Only the names of key columns can change. They are matched by position. */
    void renameKeys() {
        List<Schema.Column> held = actual.columns().stream()
                .filter(column -> column.kind().isKey() && !PhysicalTable.isLayoutColumn(column.name()))
                .toList();
        boolean sameKey = held.size() == table.keySize()
                && IntStream.range(0, held.size())
                        .allMatch(i -> held.get(i).kind() == table.column(i).kind()
                                && TypeChanges.alike(
                                        held.get(i).type(), table.column(i).type()));
        for (int i = 0; sameKey && i < held.size(); i++) {
            String from = held.get(i).name();
            String to = table.column(i).name();
            if (actual.column(to).isEmpty()) {
                statements.add(alter("RENAME " + Ddl.quote(from) + " TO " + Ddl.quote(to)));
            }
        }
    }

    /**
     * Works out which of legacy's drops this table has yet to make.
     *
     * @param before null if the table has not been seen before
     * @param sources the legacy tables that its rows come from; none if there is no legacy
     * @param legacyHasEveryWrite asked only if there is something to drop
     */
    void dropColumns(
            SchemaRecord.@Nullable Followed before,
            List<SchemaListing.Listed> sources,
            BooleanSupplier legacyHasEveryWrite) {
        Map<String, Long> drops = new TreeMap<>();
        if (before != null) {
            applied.putAll(before.applied());
            drops.putAll(before.owed());
        }
        sources.forEach(source -> source.drops().forEach((column, drop) -> drops.merge(column, drop.at(), Math::max)));
        drops.forEach((column, at) -> {
            if (at <= applied.getOrDefault(column, Long.MIN_VALUE)) {
                return;
            }
            if (actual.column(column).filter(held -> !held.kind().isKey()).isEmpty()
                    || listed.droppedAt(column) >= at
                    || (before == null && (listed.wasCreatedAfter(at) || isEmpty()))) {
                applied.put(column, Math.max(at, listed.droppedAt(column)));
            } else {
                owed.put(column, at);
                drop(column, at, sources, legacyHasEveryWrite);
            }
        });
        listed.drops().forEach((column, drop) -> {
            if (drop.at() <= applied.getOrDefault(column, Long.MIN_VALUE) || owed.containsKey(column)) {
                return;
            }
            if (before == null
                    || !table.legacyKind().hasRows()
                    || table.schema().column(column).isEmpty()) {
                applied.put(column, drop.at());
            } else {
                refuseLost(column);
            }
        });
    }

    /** The store hides every cell that is older than the drop, so no copy could bring the values back. */
    private void refuseLost(String column) {
        lost.add(column);
        refused.put(
                column,
                ("Table %s: the column %s was dropped in target table %s.%s, and not in legacy. If it is meant to go, "
                                + "drop it in legacy too. Otherwise rebuild the table. %s")
                        .formatted(table.name(), column, store.keyspace(), name, REBUILD));
    }

    void addColumns() {
        for (Schema.Column column : Ddl.targetSchema(table, 1).columns()) {
            if (!column.kind().isKey()
                    && !lost.contains(column.name())
                    && new KeyspacesTypes(store).canHold(column)
                    && (actual.column(column.name()).isEmpty() || dropping.contains(column.name()))) {
                statements.add(Ddl.addColumn(store.keyspace(), name, asItWasHeld(column)));
            }
        }
    }

    /** Dateline's writes state their TTL. The table's own is for when legacy is retired. */
    void setDefaultTtl() {
        if (actual.defaultTtl() != table.schema().defaultTtl()) {
            statements.add(alter("WITH default_time_to_live = " + table.schema().defaultTtl()));
        }
    }

    private void drop(String column, long at, List<SchemaListing.Listed> sources, BooleanSupplier legacyHasEveryWrite) {
        String statement = alter("DROP " + Ddl.quote(column) + " USING TIMESTAMP " + at);
        boolean gone = sources.stream().noneMatch(source -> source.columns().containsKey(column));
        boolean needed = table.schema().column(column).isPresent();
        String remedy;
        if (store.capabilities().isKeyspaces()) {
            remedy = "Amazon Keyspaces cannot drop a column. To use this name again, rebuild the table. " + REBUILD;
        } else if (!gone && !sources.stream().allMatch(source -> source.droppedAt(column) == at)) {
            remedy = "Legacy's period tables did not all lose it at one time, so no one statement can do the same. If "
                    + "the drop is under way, finish it. Otherwise rebuild the table. " + REBUILD;
        } else if (sources.isEmpty() || !legacyHasEveryWrite.getAsBoolean()) {
            remedy = "They may be the only copy, since rows have been in TARGET, so Dateline does not discard them. "
                    + "Once you have saved any that you need, run this in the target: " + statement + ";";
        } else if (!needed && !table.spec().upkeep().createTables()) {
            remedy = "create-tables is off, so run this in the target: " + statement + ";";
        } else {
            statements.add(statement);
            dropping.add(column);
            remedy = "Run this in the target: " + statement + ";";
        }
        String message =
                "Table %s: the column %s was dropped in legacy, and target table %s.%s still has its values. %s"
                        .formatted(table.name(), column, store.keyspace(), name, remedy);
        if (needed) {
            refused.put(column, message);
        } else if (!dropping.contains(column)) {
            advice.add(message);
        }
    }

    /** A store takes a dropped column back only in a type that can read its old cells. */
    private Schema.Column asItWasHeld(Schema.Column column) {
        SchemaListing.Drop drop = listed.drops().get(column.name());
        Optional<DataType> held = actual.column(column.name()).map(Schema.Column::type);
        String was = held.map(type -> type.asCql(true, true)).orElse(drop == null ? "" : drop.type());
        DataType type = column.type();
        if (was.equals("blob") && CqlValues.isText(type)) {
            type = DataTypes.BLOB;
        } else if (was.startsWith("frozen<")) {
            type = Schemas.withFrozen(type, true);
        }
        return new Schema.Column(column.name(), type, column.kind());
    }

    private boolean isEmpty() {
        return Builds.isEmpty(store, name, actual.columns().get(0).name());
    }

    private String alter(String change) {
        return "ALTER TABLE " + Ddl.qualified(store.keyspace(), name) + " " + change;
    }
}
