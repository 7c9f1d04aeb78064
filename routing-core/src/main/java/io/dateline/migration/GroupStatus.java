package io.dateline.migration;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * The migrations of several tables.
 *
 * @param next the step of the tables that are furthest behind
 */
public record GroupStatus(List<MigrationStatus> tables, NextStep next) {

    /** Works out the next step of these tables. */
    public static GroupStatus of(List<MigrationStatus> tables) {
        NextStep.Action first = tables.stream()
                .map(table -> table.next().action())
                .min(Comparator.naturalOrder())
                .orElse(NextStep.Action.NONE);
        String advice = tables.stream()
                .filter(table -> table.next().action() == first)
                .collect(groupingBy(table -> table.next().advice(), LinkedHashMap::new, toList()))
                .entrySet()
                .stream()
                .map(same -> same.getValue().size() == tables.size()
                        ? same.getKey()
                        : same.getValue().stream().map(MigrationStatus::table).collect(joining(", ")) + ": "
                                + same.getKey())
                .collect(joining(" "));
        return new GroupStatus(tables, new NextStep(first, advice));
    }
}
