package io.dateline.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.Order;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.oracle.RandomTable.Column;
import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Asks a routed table random questions, and checks each answer against the plain table. Cassandra answers what CQL can
 * ask; sorts and aggregates that it cannot are worked out here from its rows.
 */
record Comparisons(Dice dice, RandomTable table, RoutedTable routed, PlainTable plain) {

    void checkOne() {
        RandomRequests requests = new RandomRequests(dice, table);
        boolean scan = dice.chance(0.15);
        int prefix = dice.chance(0.6) ? 0 : dice.below(table.clusteringKey.size() + 1);
        List<Condition> conditions = scan ? new ArrayList<>() : requests.keyConditions(prefix, 4);
        if (dice.chance(0.3)) {
            conditions.addAll(requests.filters(conditions));
        }
        Query query = Query.where(conditions.toArray(Condition[]::new));
        if (dice.chance(0.25)) {
            checkAggregation(query);
            return;
        }
        if (dice.chance(0.15)) {
            query = query.perPartitionLimit(1 + dice.below(3));
        }
        if (scan) {
            checkScan(query);
        } else if (dice.chance(0.25)) {
            checkSort(query);
        } else {
            Query ordered = dice.chance(0.6) ? inClusteringOrder(query) : query;
            checkEveryWay(ordered, plain.select(ordered));
        }
    }

    void checkScan(Query query) {
        List<Map<String, Object>> expected = plain.select(query);
        assertThat(PlainTable.values(routed.list(query)))
                .as(describe(query))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(pages(query, 5 + dice.below(20))).as(describe(query)).containsExactlyInAnyOrderElementsOf(expected);
    }

    private Query inClusteringOrder(Query query) {
        boolean reversed = dice.chance(0.5);
        return query.orderBy(table.clusteringKey.stream()
                .limit(1 + dice.below(3))
                .map(column -> column.descending() == reversed ? Order.asc(column.name()) : Order.desc(column.name()))
                .toArray(Order[]::new));
    }

    private void checkSort(Query query) {
        List<Order> orders = dice.some(List.of("n", "speed", "label"), 2).stream()
                .map(column -> new Order(column, dice.chance(0.5), dice.chance(0.5)))
                .toList();
        List<Map<String, Object>> expected = plain.select(query);
        expected.sort(orders.stream()
                .map(Comparisons::comparator)
                .reduce(Comparator::thenComparing)
                .orElseThrow());
        checkEveryWay(query.orderBy(orders.toArray(Order[]::new)), expected);
    }

    private void checkAggregation(Query query) {
        Column time = table.time().orElse(null);
        boolean byLabel = dice.chance(0.5);
        boolean byDay = time != null && dice.chance(0.5);
        Query aggregation = query.select(
                Field.count(),
                Field.count("speed").as("speeds"),
                Field.countDistinct("doc").as("docs"),
                Field.sum("n").as("sum"),
                Field.avg("speed").as("avg"),
                Field.min("n").as("min"),
                Field.max("speed").as("max"));
        aggregation = byLabel ? aggregation.groupBy("label") : aggregation;
        aggregation = byDay ? aggregation.groupBy(Field.window(time.name(), ChronoUnit.DAYS)) : aggregation;

        Map<Map<String, Object>, List<Map<String, Object>>> groups = new HashMap<>();
        if (!byLabel && !byDay) {
            groups.put(Map.of(), new ArrayList<>());
        }
        for (Map<String, Object> row : plain.select(query)) {
            Map<String, Object> key = new HashMap<>();
            if (byLabel) {
                key.put("label", row.get("label"));
            }
            if (byDay) {
                key.put(
                        "window",
                        table.instantOf(row.get(time.name()))
                                .atZone(table.zone)
                                .truncatedTo(ChronoUnit.DAYS)
                                .toInstant());
            }
            groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(row);
        }
        long least = dice.below(3);
        Order first = dice.of(Order.desc("count"), Order.asc("sum"), Order.desc("max"));
        checkEveryWay(
                aggregation.having(Condition.ge("count", least)).orderBy(first),
                groups.entrySet().stream()
                        .filter(group -> group.getValue().size() >= least)
                        .map(group -> aggregate(group.getKey(), group.getValue()))
                        .sorted(comparator(first)
                                .thenComparing(comparator(Order.asc("label")))
                                .thenComparing(comparator(Order.asc("window"))))
                        .toList());
    }

    private static Map<String, Object> aggregate(Map<String, Object> key, List<Map<String, Object>> rows) {
        List<Integer> ns = present(rows, "n", Integer.class);
        List<Double> speeds = present(rows, "speed", Double.class);
        Map<String, Object> group = new TreeMap<>(key);
        group.put("count", (long) rows.size());
        group.put("speeds", (long) speeds.size());
        group.put("docs", present(rows, "doc", String.class).stream().distinct().count());
        group.put(
                "sum", ns.stream().map(BigDecimal::new).reduce(BigDecimal::add).orElse(null));
        // The speeds are binary fractions, so their sum is exact in any order.
        group.put(
                "avg",
                speeds.stream()
                        .reduce(Double::sum)
                        .map(sum -> sum / speeds.size())
                        .orElse(null));
        group.put("min", ns.stream().min(Comparator.naturalOrder()).orElse(null));
        group.put("max", speeds.stream().max(Comparator.naturalOrder()).orElse(null));
        return group;
    }

    private static <T> List<T> present(List<Map<String, Object>> rows, String column, Class<T> type) {
        return rows.stream()
                .map(row -> type.cast(row.get(column)))
                .filter(Objects::nonNull)
                .toList();
    }

    private void checkEveryWay(Query query, List<Map<String, Object>> expected) {
        List<Row> whole = switch (dice.below(3)) {
            case 0 -> routed.list(query);
            case 1 -> routed.listAsync(query).join();
            default -> {
                try (Stream<Row> rows = routed.stream(query)) {
                    yield rows.toList();
                }
            }
        };
        assertThat(PlainTable.values(whole)).as(describe(query)).isEqualTo(expected);

        int offset = dice.of(0, 0, 1, 7);
        int limit = dice.below(9);
        assertThat(PlainTable.values(routed.list(query.offset(offset).limit(limit))))
                .as(describe(query.offset(offset).limit(limit)))
                .isEqualTo(expected.stream().skip(offset).limit(limit).toList());

        int size = 1 + expected.size() / 5 + dice.below(3);
        assertThat(pages(query, size))
                .as("pages of %d: %s", size, describe(query).get())
                .isEqualTo(expected);
    }

    private List<Map<String, Object>> pages(Query query, int size) {
        Page<Row> page = routed.page(query.limit(size));
        List<Row> rows = new ArrayList<>(page.items());
        while (page.hasNext()) {
            assertThat(page.items()).hasSize(size);
            assertThat(rows).hasSizeLessThan(1000);
            page = routed.page(query.limit(size).after(page.nextCursor().orElseThrow()));
            assertThat(page.items()).isNotEmpty();
            rows.addAll(page.items());
        }
        return PlainTable.values(rows);
    }

    @SuppressWarnings("unchecked")
    private static Comparator<Map<String, Object>> comparator(Order order) {
        Comparator<Comparable<Object>> values =
                order.descending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
        return Comparator.comparing(
                row -> (Comparable<Object>) row.get(order.column()),
                order.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
    }

    private Supplier<String> describe(Query query) {
        return () -> String.join(
                "\n",
                table.createTable("t"),
                table.spec.toString(),
                query.conditions().stream()
                                .map(condition -> condition + " " + condition.values())
                                .toList() + " " + query.orders(),
                routed.explain(query));
    }
}
