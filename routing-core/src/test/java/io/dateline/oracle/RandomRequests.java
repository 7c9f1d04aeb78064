package io.dateline.oracle;

import io.dateline.Condition;
import io.dateline.Mutation;
import io.dateline.oracle.RandomTable.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Random writes and conditions for a table. */
record RandomRequests(Dice dice, RandomTable table) {

    Mutation write() {
        if (dice.chance(0.8)) {
            return Mutation.insert(row());
        }
        if (dice.chance(0.5)) {
            Map<String, Object> values = cells();
            values.put("n", dice.among(table.column("n").values()));
            return new Mutation.Update(values, fix(table.key(), 2), null);
        }
        int prefix = dice.chance(0.6) ? table.clusteringKey.size() : dice.below(table.clusteringKey.size() + 1);
        return new Mutation.Delete(keyConditions(prefix, 2));
    }

    Map<String, Object> row() {
        Map<String, Object> row = cells();
        table.key().forEach(column -> row.put(column.name(), dice.among(column.values())));
        return row;
    }

    /** Conditions that fix the partition key and some clustering columns, and may bound the next. */
    List<Condition> keyConditions(int clusteringPrefix, int mostValues) {
        List<Condition> conditions =
                fix(table.key().subList(0, table.partitionKey.size() + clusteringPrefix), mostValues);
        if (clusteringPrefix < table.clusteringKey.size()) {
            conditions.addAll(bounds(table.clusteringKey.get(clusteringPrefix)));
        }
        return conditions;
    }

    /** Conditions that a store could test only with ALLOW FILTERING, on columns that have none yet. */
    List<Condition> filters(List<Condition> others) {
        List<Condition> filters = new ArrayList<>(dice.of(
                bounds(table.column("n")),
                List.of(Condition.eq("doc", dice.among(table.column("doc").values()))),
                List.of(Condition.in("label", List.of("fog", "sun"))),
                List.of(Condition.of("tags", Condition.Operator.CONTAINS, "x")),
                bounds(dice.among(table.key()))));
        filters.removeIf(
                filter -> others.stream().anyMatch(other -> other.column().equals(filter.column())));
        return filters;
    }

    private List<Condition> fix(List<Column> columns, int mostValues) {
        List<Condition> conditions = new ArrayList<>();
        for (Column column : columns) {
            boolean all = mostValues > 2 && dice.chance(0.3);
            conditions.add(Condition.in(
                    column.name(),
                    all ? column.values() : dice.some(column.values(), dice.chance(0.5) ? 1 : mostValues)));
        }
        return conditions;
    }

    private List<Condition> bounds(Column column) {
        List<Condition> bounds = new ArrayList<>();
        if (dice.chance(0.4)) {
            bounds.add(Condition.of(
                    column.name(), dice.of(Condition.Operator.GE, Condition.Operator.GT), dice.among(column.values())));
        }
        if (dice.chance(0.4)) {
            bounds.add(Condition.of(
                    column.name(), dice.of(Condition.Operator.LE, Condition.Operator.LT), dice.among(column.values())));
        }
        return bounds;
    }

    private Map<String, Object> cells() {
        Map<String, Object> cells = new LinkedHashMap<>();
        for (Column column : table.cells) {
            if (dice.chance(0.8)) {
                cells.put(column.name(), dice.chance(0.15) ? null : dice.among(column.values()));
            }
        }
        return cells;
    }
}
