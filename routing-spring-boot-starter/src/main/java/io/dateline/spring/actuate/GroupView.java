package io.dateline.spring.actuate;

import io.dateline.internal.model.Lists;
import io.dateline.migration.GroupStatus;
import io.dateline.migration.NextStep;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The tables of one keyspace, which can move as one.
 *
 * @param path what names them in the endpoint's paths
 */
record GroupView(String path, String keyspace, List<String> tables, NextStep next) {

    static List<GroupView> of(List<TableView> all) {
        Map<String, List<TableView>> byKeyspace = Lists.groups(all, TableView::keyspace);
        return byKeyspace.entrySet().stream()
                .map(same -> of(byKeyspace.size() == 1 ? "*" : same.getKey() + ".*", same.getKey(), same.getValue()))
                .toList();
    }

    private static GroupView of(String path, String keyspace, List<TableView> tables) {
        GroupStatus status = GroupStatus.of(tables.stream()
                .flatMap(table -> Stream.ofNullable(table.status()))
                .toList());
        return new GroupView(
                path, keyspace, tables.stream().map(TableView::table).toList(), status.next());
    }
}
