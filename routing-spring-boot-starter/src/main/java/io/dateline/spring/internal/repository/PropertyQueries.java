package io.dateline.spring.internal.repository;

import io.dateline.Condition;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.spring.internal.mapping.EntityMapping;
import io.dateline.spring.internal.mapping.Projection;
import io.dateline.spring.internal.mapping.Projections;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Restates a query in the entity's properties as one in the table's columns. */
final class PropertyQueries {

    /** A query that is ready to run, and how to map its rows. */
    record Prepared(Query query, Projection projection) {}

    private final EntityTable table;
    private final EntityMapping mapping;

    PropertyQueries(EntityTable table) {
        this.table = table;
        mapping = table.mapping();
    }

    Condition[] conditions(List<Condition> conditions) {
        return conditions.stream()
                .map(given ->
                        Operands.ofProperty(mapping, given.column()).conditionOnAll(given.operator(), given.values()))
                .toArray(Condition[]::new);
    }

    Prepared prepare(Query given, Class<?> type) {
        boolean entities = type == mapping.type();
        if (entities && given.isAggregation()) {
            throw new InvalidRequestException(
                    "The result of an aggregation is not a %s. Call aggregate(query), or pass a result type."
                            .formatted(type.getSimpleName()));
        }
        Map<String, Field> named = new LinkedHashMap<>();
        List<Field> fields = new ArrayList<>();
        for (Field field : given.fields()) {
            Field translated = field(field);
            if (entities && translated instanceof Field.Column column) {
                translated = column.as(column.column());
            }
            named.put(field.name(), translated);
            fields.add(translated);
        }
        Field[] groups = given.groups().stream().map(this::field).toArray(Field[]::new);
        for (Field group : groups) {
            if (!named.containsKey(group.name())) {
                named.put(group.name(), group);
                fields.add(group);
            }
        }
        if (entities && !fields.isEmpty()) {
            // An entity is of no use without its key, and one with primitive key properties cannot even be built.
            table.keyColumns().stream()
                    .map(Field::column)
                    .filter(key -> !fields.contains(key))
                    .forEach(fields::add);
        }
        Projection projection = table.projection(type, fields);

        Query query = Query.where(conditions(given.conditions()))
                .select(projection.fields().toArray(Field[]::new))
                .groupBy(groups)
                .having(given.groupConditions().stream()
                        .map(test -> having(test, named))
                        .toArray(Condition[]::new))
                .orderBy(given.orders().stream()
                        .map(order -> order(order, named))
                        .toArray(Order[]::new))
                .offset(given.offset())
                .after(given.cursor().orElse(null));
        if (given.limit().isPresent()) {
            query = query.limit((int) given.limit().getAsLong());
        }
        if (given.perPartitionLimit().isPresent()) {
            query = query.perPartitionLimit((int) given.perPartitionLimit().getAsLong());
        }
        if (given.pageSize().isPresent()) {
            query = query.pageSize(given.pageSize().getAsInt());
        }
        query = given.timeout().map(query::timeout).orElse(query);
        return new Prepared(given.consistency().map(query::consistency).orElse(query), projection);
    }

    private Field field(Field field) {
        if (field instanceof Field.Column column) {
            return new Field.Column(column(column.column()), field.name());
        }
        if (field instanceof Field.Window window) {
            return new Field.Window(column(window.column()), window.unit(), window.zone(), field.name());
        }
        Field.Aggregate aggregate = (Field.Aggregate) field;
        String property = aggregate.column();
        return property == null ? field : new Field.Aggregate(aggregate.function(), column(property), field.name());
    }

    private Condition having(Condition test, Map<String, Field> named) {
        Field field = named.get(test.column());
        String source = field == null ? null : Projections.source(field);
        return new Operands(mapping, test.column(), source == null ? null : mapping.ofColumn(source))
                .conditionOnAll(test.operator(), test.values());
    }

    private Order order(Order order, Map<String, Field> named) {
        Field field = named.get(order.column());
        return new Order(field != null ? field.name() : column(order.column()), order.descending(), order.nullsFirst());
    }

    private String column(String property) {
        return mapping.attribute(property).column();
    }
}
