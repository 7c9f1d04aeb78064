package io.dateline.spring.internal.repository;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.dateline.Condition;
import io.dateline.Mutation;
import io.dateline.spring.internal.SpringInternals;
import io.dateline.spring.internal.mapping.Projection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.AbstractApplicationEventMulticaster;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.mapping.event.AfterConvertEvent;
import org.springframework.data.cassandra.core.mapping.event.AfterDeleteEvent;
import org.springframework.data.cassandra.core.mapping.event.AfterLoadEvent;
import org.springframework.data.cassandra.core.mapping.event.AfterSaveEvent;
import org.springframework.data.cassandra.core.mapping.event.BeforeDeleteEvent;
import org.springframework.data.cassandra.core.mapping.event.BeforeSaveEvent;
import org.springframework.util.ConcurrentLruCache;

/** Runs the callbacks, auditing among them, and publishes the events that the repository's template would. */
final class Lifecycle {
    private final CassandraTemplate template;
    private final CqlIdentifier table;
    private final @Nullable AbstractApplicationEventMulticaster multicaster;
    private final ConcurrentLruCache<List<String>, String> inserts = new ConcurrentLruCache<>(16, this::insertCql);

    Lifecycle(CassandraTemplate template, ApplicationContext context, String table) {
        this.template = template;
        this.table = CqlIdentifier.fromInternal(table);
        String name = AbstractApplicationContext.APPLICATION_EVENT_MULTICASTER_BEAN_NAME;
        // A parent context has listeners of its own, so then every event is published.
        multicaster = context.getParent() == null
                        && context.containsBean(name)
                        && context.getBean(name) instanceof AbstractApplicationEventMulticaster known
                ? known
                : null;
    }

    /** The life cycle of the entities that one call saves. */
    Saves saves() {
        return new Saves();
    }

    /** Events cost more than mapping does, so they stop for a class after a first that nobody heard. */
    final class Saves {
        private @Nullable Set<String> columns;
        private String cql = "";
        private @Nullable Class<?> unheardBefore;
        private @Nullable Class<?> unheardAfter;

        Object beforeConvert(Object entity) {
            return SpringInternals.beforeConvert(template, entity, table);
        }

        /** Listeners are shown the statement that one plain table would get. As in Spring Data, the values are fixed. */
        Object beforeSave(Object entity, Map<String, @Nullable Object> values) {
            SimpleStatement statement = SimpleStatement.newInstance(
                    insertOf(values.keySet()), values.values().toArray());
            if (entity.getClass() != unheardBefore && !publish(new BeforeSaveEvent<>(entity, table, statement))) {
                unheardBefore = entity.getClass();
            }
            return SpringInternals.beforeSave(template, entity, table, statement);
        }

        void afterSave(Object entity) {
            if (entity.getClass() != unheardAfter && !publish(new AfterSaveEvent<>(entity, table))) {
                unheardAfter = entity.getClass();
            }
        }

        @SuppressWarnings("ReferenceEquality") // Whole entities of one class share the set of their columns.
        private String insertOf(Set<String> names) {
            if (names != columns) {
                columns = names;
                cql = inserts.get(List.copyOf(names));
            }
            return cql;
        }
    }

    void aroundDeletes(Class<?> type, List<Mutation.Delete> deletes, Runnable work) {
        List<SimpleStatement> statements = deletes.stream().map(this::describe).toList();
        statements.forEach(statement -> publish(new BeforeDeleteEvent<>(statement, type, table)));
        work.run();
        statements.forEach(statement -> publish(new AfterDeleteEvent<>(statement, type, table)));
    }

    /** A mapper for one result. Events cost more than mapping does, so they stop after a first that nobody heard. */
    Function<Row, @Nullable Object> loading(Projection projection) {
        if (!projection.mapped()) {
            return projection.mapper();
        }
        return new Function<>() {
            private boolean loadsHeard = true;
            private boolean conversionsHeard = true;

            @Override
            public @Nullable Object apply(Row row) {
                loadsHeard = loadsHeard && publish(new AfterLoadEvent<>(row, projection.type(), table));
                Object result = projection.mapper().apply(row);
                if (result != null) {
                    conversionsHeard = conversionsHeard && publish(new AfterConvertEvent<>(row, result, table));
                }
                return result;
            }
        };
    }

    private boolean publish(ApplicationEvent event) {
        boolean heard = multicaster == null || SpringInternals.hasListeners(multicaster, event);
        if (heard) {
            SpringInternals.emit(template, event);
        }
        return heard;
    }

    private String insertCql(List<String> columns) {
        return "INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                        table.asCql(true),
                        columns.stream().map(Lifecycle::quoted).collect(joining(",")),
                        String.join(",", Collections.nCopies(columns.size(), "?")));
    }

    private SimpleStatement describe(Mutation.Delete delete) {
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        List<Object> values = new ArrayList<>();
        for (Condition condition : delete.where()) {
            boolean single = condition.values().size() == 1;
            String operator = switch (condition.operator()) {
                case IN -> single ? "=" : " IN ";
                case LT -> "<";
                case LE -> "<=";
                case GT -> ">";
                case GE -> ">=";
                default -> " " + condition.operator() + " ";
            };
            where.add(quoted(condition.column()) + operator + "?");
            values.add(single ? condition.values().get(0) : condition.values());
        }
        return SimpleStatement.newInstance("DELETE FROM " + table.asCql(true) + where, values.toArray());
    }

    private static String quoted(String column) {
        return CqlIdentifier.fromInternal(column).asCql(true);
    }
}
