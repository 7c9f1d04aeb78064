package io.dateline.oracle;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.BatchableStatement;
import com.datastax.oss.driver.api.core.cql.BoundStatementBuilder;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.SimpleStatementBuilder;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A simple, prepared or batch statement, which can be made for any session. */
record DrawnStatement(List<Single> singles, BatchType batch, int pageSize, boolean conditional, boolean ordered) {

    record Single(String cql, List<Function<CqlSession, Object>> values, boolean prepared, boolean named) {
        BatchableStatement<?> in(CqlSession session) {
            List<Object> objects =
                    values.stream().map(value -> value.apply(session)).toList();
            if (prepared) {
                BoundStatementBuilder bound = session.prepare(cql).boundStatementBuilder();
                for (int i = 0; i < objects.size(); i++) {
                    Object value = objects.get(i);
                    if (value != RandomCql.UNSET) {
                        bound = bound.setBytesUnsafe(
                                i,
                                value == null
                                        ? null
                                        : bound.codecRegistry()
                                                .codecFor(bound.getType(i), value)
                                                .encode(value, bound.protocolVersion()));
                    }
                }
                return bound.build();
            }
            SimpleStatementBuilder simple = SimpleStatement.builder(cql);
            IntStream.range(0, objects.size()).forEach(i -> {
                if (named) {
                    simple.addNamedValue("v" + i, objects.get(i));
                } else {
                    simple.addPositionalValue(objects.get(i));
                }
            });
            return simple.build();
        }
    }

    static DrawnStatement draw(CqlTable table, Dice dice) {
        boolean prepared = dice.chance(0.5);
        boolean named = dice.chance(0.25);
        RandomCql cql = new RandomCql(table, dice, prepared, named);
        int kind = dice.below(20);
        if (kind < 17) {
            cql.alone = true;
            String text =
                    kind < 8 ? (dice.chance(0.35) ? cql.selectByAccessPath() : cql.select()) : cql.write(kind < 11);
            return new DrawnStatement(
                    List.of(new Single(text, cql.values, prepared, named)),
                    null,
                    dice.of(0, 0, 1, 2, 3),
                    cql.conditional,
                    cql.ordered);
        }
        BatchType type = dice.of(BatchType.LOGGED, BatchType.UNLOGGED);
        boolean conditional = dice.chance(0.25);
        boolean inText = kind == 17;
        List<Single> singles = new ArrayList<>();
        for (int i = dice.below(3); i >= 0; i--) {
            boolean own = inText ? prepared : dice.chance(0.5);
            RandomCql child = inText ? cql : new RandomCql(table, dice, own, false);
            String text = !conditional && dice.chance(0.2)
                    ? "UPDATE other SET n = %d WHERE k = %d".formatted(dice.below(9), dice.below(3))
                    : (conditional ? child.onRowOf(cql) : child).write(conditional && i == 0);
            singles.add(new Single(text, child.values, own, false));
        }
        String text = "BEGIN %s BATCH %s APPLY BATCH"
                .formatted(
                        type == BatchType.LOGGED ? "" : "UNLOGGED",
                        singles.stream().map(Single::cql).collect(joining(dice.of(" ", "; "))));
        return new DrawnStatement(
                inText ? List.of(new Single(text, cql.values, prepared, named)) : singles,
                inText ? null : type,
                0,
                conditional,
                true);
    }

    Statement<?> in(CqlSession session) {
        if (batch == null) {
            return singles.get(0).in(session).setPageSize(pageSize);
        }
        BatchStatementBuilder builder = BatchStatement.builder(batch);
        singles.forEach(single -> builder.addStatement(single.in(session)));
        return builder.build();
    }

    String describe(CqlSession session) {
        return singles.stream()
                .map(single -> "%s%s %s"
                        .formatted(
                                single.prepared() ? "prepared " : "",
                                single.cql(),
                                single.values().stream()
                                        .map(value -> value.apply(session))
                                        .map(value -> value == RandomCql.UNSET
                                                ? "unset"
                                                : value == null
                                                        ? "null"
                                                        : CodecRegistry.DEFAULT
                                                                .codecFor(value)
                                                                .format(value))
                                        .toList()))
                .collect(joining(
                        "\n  ",
                        batch == null ? "" : batch + " batch of\n  ",
                        pageSize == 0 ? "" : " in pages of " + pageSize));
    }
}
