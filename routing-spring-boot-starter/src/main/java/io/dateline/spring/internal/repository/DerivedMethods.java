package io.dateline.spring.internal.repository;

import io.dateline.Condition;
import io.dateline.Condition.Operator;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import io.dateline.Query;
import io.dateline.spring.internal.SpringInternals;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.cassandra.repository.query.CassandraParameters;
import org.springframework.data.domain.Range;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.data.repository.query.parser.PartTree;
import org.springframework.util.Assert;

/** Reads a method's name as a query. */
final class DerivedMethods {
    private final EntityTable table;
    private final Signature signature;
    private final Criteria criteria = new Criteria();
    private int nextParameter;

    private DerivedMethods(EntityTable table, Signature signature) {
        this.table = table;
        this.signature = signature;
    }

    static DeclaredMethod derive(EntityTable table, Signature signature) {
        return new DerivedMethods(table, signature)
                .derive(new PartTree(
                        signature.queryMethod().getName(), table.mapping().type()));
    }

    private DeclaredMethod derive(PartTree tree) {
        if (tree.stream().count() > 1) {
            throw new InvalidRequestException("Or cannot be routed. Use In, or two methods.");
        }
        tree.getParts().forEach(this::add);
        if (nextParameter < signature.bindable().size()) {
            throw new InvalidRequestException("Its name uses %d of its %d value parameters."
                    .formatted(nextParameter, signature.bindable().size()));
        }
        boolean plainlyEverything = criteria.isEmpty() && tree.getSort().isUnsorted();
        if (!plainlyEverything && !signature.allowsFiltering()) {
            Criteria.requirePartitionKey(table.rows().schema(), criteria.fixedColumns());
        }

        Query ordered = Query.all().orderBy(table.orders(tree.getSort()));
        Function<Object[], Query> query = arguments -> ordered.and(criteria.bind(arguments));
        Integer top = tree.getMaxResults();
        if (tree.isDelete()) {
            return delete(top == null ? query : query.andThen(all -> all.limit(top)), top != null);
        }
        if (tree.isCountProjection()) {
            if (Iterable.class.isAssignableFrom(signature.result())) {
                throw new InvalidRequestException("A count is one number. Return a long.");
            }
            Function<Object[], Query> unordered = arguments -> Query.where(criteria.bind(arguments));
            return new ReadMethod(
                    table, signature, new ReadMethod.Request(List.of(Field.count()), unordered, null, false, false));
        }
        return new ReadMethod(
                table,
                signature,
                new ReadMethod.Request(
                        List.of(),
                        query,
                        top == null ? null : arguments -> top,
                        top != null,
                        tree.isExistsProjection()));
    }

    private DeclaredMethod delete(Function<Object[], Query> query, boolean top) {
        CassandraParameters parameters = signature.queryMethod().getParameters();
        boolean limited = top || parameters.hasLimitParameter() || parameters.hasPageableParameter();
        return WriteMethod.suits(signature) && !limited
                ? new WriteMethod(table, signature, arguments -> Mutation.delete(criteria.bind(arguments)))
                : new RemoveMethod(table, signature, query);
    }

    private void add(Part part) {
        Operands operands = Operands.ofProperty(table.mapping(), SpringInternals.path(part));
        String column = operands.column();
        if (part.shouldIgnoreCase() != Part.IgnoreCaseType.NEVER) {
            throw new InvalidRequestException("IgnoreCase cannot be routed. Store the value in one case.");
        }
        switch (part.getType()) {
            case SIMPLE_PROPERTY -> criteria.fix(column, compare(operands, Operator.IN));
            case IN -> criteria.fix(column, among(operands, Operator.IN));
            case TRUE -> criteria.fix(column, arguments -> operands.condition(Operator.IN, true));
            case FALSE -> criteria.fix(column, arguments -> operands.condition(Operator.IN, false));
            case NEGATING_SIMPLE_PROPERTY -> criteria.add(compare(operands, Operator.NOT_IN));
            case NOT_IN -> criteria.add(among(operands, Operator.NOT_IN));
            case AFTER, GREATER_THAN -> criteria.add(compare(operands, Operator.GT));
            case GREATER_THAN_EQUAL -> criteria.add(compare(operands, Operator.GE));
            case BEFORE, LESS_THAN -> criteria.add(compare(operands, Operator.LT));
            case LESS_THAN_EQUAL -> criteria.add(compare(operands, Operator.LE));
            case BETWEEN -> between(operands);
            case CONTAINING -> criteria.add(compare(operands, Operator.CONTAINS));
            case STARTING_WITH -> criteria.add(compare(operands, Operator.STARTS_WITH));
            case ENDING_WITH -> criteria.add(compare(operands, Operator.ENDS_WITH));
            case LIKE -> criteria.add(nextArgument().andThen(operands::like));
            case IS_NULL -> criteria.add(arguments -> Condition.isNull(column));
            case IS_NOT_NULL -> criteria.add(arguments -> Condition.notNull(column));
            default ->
                throw new InvalidRequestException("The keyword %s cannot be routed."
                        .formatted(part.getType().getKeywords().iterator().next()));
        }
    }

    /** As in Spring Data Cassandra, two values exclude both ends, and a {@link Range} states its own. */
    private void between(Operands operands) {
        if (nextParameter < signature.bindable().size()
                && signature.bindable().get(nextParameter).getType() == Range.class) {
            Function<Object[], Range<?>> range = nextArgument().andThen(value -> {
                Assert.notNull(value, "Range must not be null");
                return (Range<?>) value;
            });
            criteria.add(range.andThen(given -> bound(operands, given.getLowerBound(), Operator.GE, Operator.GT)));
            criteria.add(range.andThen(given -> bound(operands, given.getUpperBound(), Operator.LE, Operator.LT)));
        } else {
            criteria.add(compare(operands, Operator.GT));
            criteria.add(compare(operands, Operator.LT));
        }
    }

    private static @Nullable Condition bound(Operands operands, Range.Bound<?> bound, Operator closed, Operator open) {
        Operator operator = bound.isInclusive() ? closed : open;
        return bound.getValue()
                .map(value -> operands.condition(operator, value))
                .orElse(null);
    }

    private Function<Object[], @Nullable Condition> compare(Operands operands, Operator operator) {
        return nextArgument().andThen(value -> operands.condition(operator, value));
    }

    private Function<Object[], @Nullable Condition> among(Operands operands, Operator operator) {
        return nextArgument()
                .andThen(value -> operands.among(
                        operator, Operands.elements(value), table.rows().schema()));
    }

    private Function<Object[], @Nullable Object> nextArgument() {
        return signature.argument(nextParameter++);
    }
}
