package io.dateline.oracle;

import static io.dateline.oracle.DrawnTable.equations;
import static io.dateline.oracle.DrawnTable.literal;

import com.datastax.oss.driver.api.core.data.UdtValue;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import io.dateline.Condition;
import io.dateline.Mutation;
import io.dateline.oracle.DrawnTable.Column;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What the application writes through Dateline during a migration. */
record LiveWrites(Dice dice, DrawnTable table, Supplier<UserDefinedType> udt) {

    /** One write, as Dateline takes it and as the plain table does. */
    record Write(Mutation mutation, String cql) {}

    /** One or two writes to one of the first so many partitions. */
    List<Write> next(int partitions, boolean shortTtls) {
        Map<String, Object> key = table.key(partitions);
        List<Column> columns = table.someColumns();
        Integer ttl = table.ttl(shortTtls);
        int kind = dice.below(100);
        if (kind < 12) {
            return List.of(delete(key, kind));
        }
        if (table.keysLast && ttl != null) {
            List<Column> scalars = columns.stream()
                    .filter(column -> !column.type().hasElements())
                    .toList();
            Write marker = insert(key, List.of(), null);
            return scalars.isEmpty() ? List.of(marker) : List.of(marker, update(key, scalars, ttl, 0));
        }
        if (kind < 45 || table.columns.isEmpty()) {
            return List.of(insert(key, columns, ttl));
        }
        double nulls = table.has(Trait.CLEARS) ? dice.of(0.0, 0.3, 1.0) : 0;
        return List.of(update(key, columns.isEmpty() ? table.columns : columns, ttl, nulls));
    }

    private Write insert(Map<String, Object> key, List<Column> columns, Integer ttl) {
        Map<String, Object> values = new LinkedHashMap<>(key);
        values.putAll(values(columns, table.has(Trait.CLEARS) ? 0.2 : 0));
        return new Write(new Mutation.Insert(bound(values), duration(ttl)), table.insert(values, using(ttl)));
    }

    private Write update(Map<String, Object> key, List<Column> columns, Integer ttl, double nulls) {
        Map<String, Object> values = values(columns, nulls);
        return new Write(
                new Mutation.Update(bound(values), conditions(key), duration(ttl)),
                table.update(equations(values, " = ", ", "), table.addressOf(columns, key), using(ttl)));
    }

    private Write delete(Map<String, Object> key, int kind) {
        String cql = "DELETE FROM " + table.name + " WHERE ";
        Condition partition = Condition.eq("k", key.get("k"));
        if (table.partitionSize == 1 && kind == 0) {
            return new Write(Mutation.delete(partition), cql + "k = " + key.get("k"));
        }
        if (table.partitionSize == 1 && kind < 3) {
            return new Write(
                    Mutation.delete(partition, Condition.gt("at", key.get("at"))),
                    cql + "k = %s AND at > %s".formatted(key.get("k"), literal(key.get("at"))));
        }
        return new Write(new Mutation.Delete(conditions(key)), cql + equations(key, " = ", " AND "));
    }

    private Map<String, Object> values(List<Column> columns, double nulls) {
        Map<String, Object> values = new LinkedHashMap<>();
        columns.forEach(column -> values.put(column.name(), dice.chance(nulls) ? null : table.value(column.type())));
        return values;
    }

    private Map<String, Object> bound(Map<String, Object> values) {
        Map<String, Object> bound = new LinkedHashMap<>(values);
        bound.replaceAll((column, value) -> value instanceof DrawnTable.Fields fields ? udtValue(fields) : value);
        return bound;
    }

    private UdtValue udtValue(DrawnTable.Fields fields) {
        UdtValue value = udt.get().newValue();
        for (Map.Entry<String, Integer> field : fields.values().entrySet()) {
            value = value.set(field.getKey(), field.getValue(), Integer.class);
        }
        return value;
    }

    private static List<Condition> conditions(Map<String, Object> key) {
        return key.entrySet().stream()
                .map(column -> Condition.eq(column.getKey(), column.getValue()))
                .toList();
    }

    private static Duration duration(Integer ttl) {
        return ttl == null ? null : Duration.ofSeconds(ttl);
    }

    private static String using(Integer ttl) {
        return ttl == null ? "" : " USING TTL " + ttl;
    }
}
