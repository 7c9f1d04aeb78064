package io.dateline.spring.internal.repository;

import static io.dateline.spring.internal.mapping.ConversionErrors.converting;

import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.ListType;
import com.datastax.oss.driver.api.core.type.SetType;
import io.dateline.Condition;
import io.dateline.Condition.Operator;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Order;
import io.dateline.Query;
import io.dateline.Schema;
import io.dateline.spring.internal.cql.Constants;
import io.dateline.spring.internal.cql.Cql;
import io.dateline.spring.internal.mapping.Projections;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.data.cassandra.core.cql.WriteOptions;
import org.springframework.data.expression.ValueEvaluationContextProvider;
import org.springframework.data.expression.ValueExpression;
import org.springframework.data.repository.query.ValueExpressionDelegate;

/** Binds the CQL of a {@code @Query} or named query to the table's columns and the method's parameters. */
final class CqlMethods {
    private final EntityTable table;
    private final Schema schema;
    private final Signature signature;
    private final ValueExpressionDelegate expressions;
    private final Criteria criteria = new Criteria();

    private CqlMethods(EntityTable table, Signature signature, ValueExpressionDelegate expressions) {
        this.table = table;
        this.signature = signature;
        this.expressions = expressions;
        schema = table.rows().schema();
    }

    static DeclaredMethod bind(
            EntityTable table, Signature signature, String text, ValueExpressionDelegate expressions) {
        return new CqlMethods(table, signature, expressions).bind(Cql.parse(text));
    }

    private DeclaredMethod bind(Cql cql) {
        table.requireNamed(cql.table().keyspace(), cql.table().name());
        cql.where().forEach(this::add);
        if (cql instanceof Cql.Select select) {
            return select(select);
        }
        if (cql instanceof Cql.Update update) {
            return update(update.assignments(), update.ttl());
        }
        Map<String, Cql.Term> cleared = new LinkedHashMap<>();
        ((Cql.Delete) cql).columns().forEach(column -> cleared.put(column, new Cql.Literal("null")));
        if (!cleared.isEmpty()) {
            return update(cleared, null);
        }
        if (!signature.allowsFiltering()) {
            Criteria.requirePartitionKey(schema, criteria.fixedColumns());
        }
        return new WriteMethod(table, signature, arguments -> Mutation.delete(criteria.bind(arguments)));
    }

    private DeclaredMethod select(Cql.Select select) {
        boolean plainlyEverything = criteria.isEmpty() && select.orderBy().isEmpty();
        if (!plainlyEverything && !select.allowFiltering() && !signature.allowsFiltering()) {
            Criteria.requirePartitionKey(schema, criteria.fixedColumns());
        }
        List<Field> fields = select.fields();
        fields.forEach(this::check);
        select.groupBy().forEach(this::column);
        for (Order order : select.orderBy()) {
            if (fields.stream().noneMatch(field -> field.name().equals(order.column()))) {
                column(order.column());
            }
        }
        Query fixed = Query.all()
                .groupBy(select.groupBy().toArray(String[]::new))
                .orderBy(select.orderBy().toArray(Order[]::new));
        Function<Object[], Query> query = arguments -> fixed.and(criteria.bind(arguments));
        Cql.Term perPartition = select.distinct() ? distinct(fields) : select.perPartitionLimit();
        if (perPartition != null) {
            Function<Object[], Query> unlimited = query;
            ToIntFunction<Object[]> rows = number(perPartition);
            query = arguments -> unlimited.apply(arguments).perPartitionLimit(rows.applyAsInt(arguments));
        }
        
        ToIntFunction<Object[]> limit = select.limit() == null ? null : number(select.limit());
        return new ReadMethod(
                table,
                signature,
                new ReadMethod.Request(fields, query, limit, false, signature.isExistsQuery()));
    }

    /** CQL's DISTINCT is one row for each partition. */
    private Cql.Term distinct(List<Field> fields) {
        List<String> columns = fields.stream()
                .map(field -> field instanceof Field.Column column ? column.column() : "")
                .toList();
        boolean perPartition = columns.stream()
                .allMatch(name -> schema.column(name)
                        .filter(column ->
                                column.kind() == Schema.Kind.PARTITION_KEY || column.kind() == Schema.Kind.STATIC)
                        .isPresent());
        if (!perPartition || !table.coversPartitionKey(columns)) {
            throw new InvalidRequestException(
                    "SELECT DISTINCT takes the whole partition key and static columns only. Use GROUP BY for others.");
        }
        return new Cql.Literal("1");
    }

    private DeclaredMethod update(Map<String, Cql.Term> assignments, Cql.@Nullable Term ttl) {
        boolean onlyStatic = true;
        Map<String, Function<Object[], @Nullable Object>> values = new LinkedHashMap<>();
        for (Map.Entry<String, Cql.Term> assignment : assignments.entrySet()) {
            Schema.Column column = column(assignment.getKey());
            if (column.kind().isKey()) {
                throw new InvalidRequestException("It changes " + column.name() + ", which is part of the key.");
            }
            onlyStatic &= column.kind() == Schema.Kind.STATIC;
            values.put(column.name(), value(column, Operator.IN, assignment.getValue()));
        }
        for (Schema.Column column : onlyStatic ? schema.partitionKey() : schema.columns()) {
            if (column.kind().isKey() && !criteria.fixedColumns().contains(column.name())) {
                throw new InvalidRequestException(
                        "It changes single columns, so it must fix " + column.name() + " by equality or IN.");
            }
        }
        ToIntFunction<Object[]> seconds = ttl == null ? null : number(ttl);
        return new WriteMethod(table, signature, arguments -> {
            Map<String, @Nullable Object> bound = new LinkedHashMap<>();
            values.forEach((column, value) -> bound.put(column, value.apply(arguments)));
            return new Mutation.Update(
                    bound,
                    List.of(criteria.bind(arguments)),
                    seconds != null ? Duration.ofSeconds(seconds.applyAsInt(arguments)) : optionalTtl(arguments));
        });
    }

    private @Nullable Duration optionalTtl(Object[] arguments) {
        // WriteOptions says "none" with a negative TTL.
        Duration ttl = signature.options(arguments) instanceof WriteOptions options ? options.getTtl() : null;
        return ttl == null || ttl.isNegative() ? null : ttl;
    }

    private void add(Cql.Relation relation) {
        Schema.Column column = column(relation.column());
        switch (relation.comparison()) {
            case EQ -> criteria.fix(column.name(), compare(column, Operator.IN, relation));
            case NE -> criteria.add(compare(column, Operator.NOT_IN, relation));
            case LT -> criteria.add(compare(column, Operator.LT, relation));
            case LE -> criteria.add(compare(column, Operator.LE, relation));
            case GT -> criteria.add(compare(column, Operator.GT, relation));
            case GE -> criteria.add(compare(column, Operator.GE, relation));
            case CONTAINS -> criteria.add(compare(column, Operator.CONTAINS, relation));
            case CONTAINS_KEY -> criteria.add(compare(column, Operator.CONTAINS_KEY, relation));
            case LIKE ->
                criteria.add(value(column, Operator.CONTAINS, relation.terms().get(0))
                        .andThen(operands(column)::like));
            case IN -> criteria.fix(column.name(), among(column, relation.terms()));
        }
    }

    private Function<Object[], @Nullable Condition> compare(
            Schema.Column column, Operator operator, Cql.Relation relation) {
        return value(column, operator, relation.terms().get(0))
                .andThen(value -> new Condition(column.name(), operator, Collections.singletonList(value)));
    }

    /** Both {@code IN ?0} and {@code IN (?0)} take a collection. */
    private Function<Object[], @Nullable Condition> among(Schema.Column column, List<Cql.Term> terms) {
        Operands operands = operands(column);
        boolean holdsCollections = column.type() instanceof ListType || column.type() instanceof SetType;
        List<Function<Object[], List<?>>> lists = new ArrayList<>();
        for (Cql.Term term : terms) {
            if (term instanceof Cql.Literal || (holdsCollections && terms.size() > 1)) {
                lists.add(value(column, Operator.IN, term).andThen(Collections::singletonList));
            } else {
                lists.add(argument(term)
                        .andThen(given -> operands.conditionOnAll(Operator.IN, Operands.elements(given))
                                .values()));
            }
        }
        return arguments -> Condition.in(
                column.name(),
                lists.stream().flatMap(list -> list.apply(arguments).stream()).toList());
    }

    /** The term's value as the column stores it. */
    private Function<Object[], @Nullable Object> value(Schema.Column column, Operator operator, Cql.Term term) {
        if (term instanceof Cql.Literal literal) {
            Object constant = Constants.parse(literal.text(), Constants.operandType(column.type(), operator));
            return arguments -> constant;
        }
        Operands operands = operands(column);
        return argument(term).andThen(given -> operands.stored(operator, given));
    }

    private ToIntFunction<Object[]> number(Cql.Term term) {
        Object constant = term instanceof Cql.Literal literal ? Constants.parse(literal.text(), DataTypes.INT) : null;
        Function<Object[], @Nullable Object> source =
                term instanceof Cql.Literal ? arguments -> constant : argument(term);
        return arguments -> {
            Integer number = converting(
                    "a LIMIT or TTL",
                    () -> DefaultConversionService.getSharedInstance().convert(source.apply(arguments), Integer.class));
            if (number == null) {
                throw new InvalidRequestException("A LIMIT or TTL must not be null.");
            }
            return number;
        };
    }

    private Function<Object[], @Nullable Object> argument(Cql.Term term) {
        if (term instanceof Cql.Positional positional) {
            return signature.argument(positional.index());
        }
        if (term instanceof Cql.Named named) {
            return signature.argument(named.name());
        }
        ValueExpression expression = expressions.parse(((Cql.Expression) term).text());
        ValueEvaluationContextProvider contexts =
                expressions.createValueContextProvider(signature.queryMethod().getParameters());
        String purpose = "the expression " + expression.getExpressionString();
        return arguments -> converting(
                purpose,
                () -> expression.evaluate(
                        contexts.getEvaluationContext(arguments, expression.getExpressionDependencies())));
    }

    private void check(Field field) {
        String name = field instanceof Field.Aggregate aggregate ? aggregate.column() : Projections.source(field);
        if (name != null) {
            column(name);
        }
    }

    private Operands operands(Schema.Column column) {
        return Operands.ofColumn(table.mapping(), column.name());
    }

    private Schema.Column column(String name) {
        return schema.column(name)
                .orElseThrow(() -> new InvalidRequestException(
                        "The table has no column \"%s\". It has %s; a name with capitals needs double quotes."
                                .formatted(
                                        name,
                                        schema.columns().stream()
                                                .map(Schema.Column::name)
                                                .toList())));
    }
}
