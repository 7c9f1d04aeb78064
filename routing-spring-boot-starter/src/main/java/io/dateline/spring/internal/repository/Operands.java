package io.dateline.spring.internal.repository;

import static io.dateline.spring.internal.mapping.ConversionErrors.converting;

import io.dateline.Condition;
import io.dateline.Condition.Operator;
import io.dateline.InvalidRequestException;
import io.dateline.Schema;
import io.dateline.spring.internal.mapping.Attribute;
import io.dateline.spring.internal.mapping.EntityMapping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** Makes conditions on one column from values as the application has them. */
record Operands(
        EntityMapping mapping, String column, @Nullable Attribute attribute) {

    static Operands ofColumn(EntityMapping mapping, String column) {
        return new Operands(mapping, column, mapping.ofColumn(column));
    }

    static Operands ofProperty(EntityMapping mapping, String property) {
        Attribute attribute = mapping.attribute(property);
        return new Operands(mapping, attribute.column(), attribute);
    }

    @Nullable
    Object stored(Operator operator, @Nullable Object value) {
        if (attribute == null) {
            return value == null
                    ? null
                    : converting(column, () -> mapping.converter().convertToColumnType(value));
        }
        return switch (operator) {
            case CONTAINS, CONTAINS_KEY, STARTS_WITH, ENDS_WITH, LIKE ->
                value == null ? null : attribute.element(value, operator == Operator.CONTAINS_KEY);
            default -> attribute.operand(value);
        };
    }

    Condition condition(Operator operator, @Nullable Object value) {
        return conditionOnAll(operator, Collections.singletonList(value));
    }

    /** Outside the key, IN with one value would pass for equality, which an index may answer in a way of its own. So the value is given twice. */
    Condition among(Operator operator, List<?> values, Schema schema) {
        boolean twice = values.size() == 1
                && schema.column(column).filter(known -> !known.kind().isKey()).isPresent();
        return conditionOnAll(operator, twice ? Collections.nCopies(2, values.get(0)) : values);
    }

    Condition conditionOnAll(Operator operator, List<?> values) {
        List<Object> stored = new ArrayList<>(values.size());
        for (Object value : values) {
            stored.add(stored(operator, value));
        }
        return new Condition(column, operator, stored);
    }

    Condition like(@Nullable Object value) {
        if (!(value instanceof String pattern)) {
            throw new InvalidRequestException("LIKE on " + column + " needs a text pattern.");
        }
        return Condition.of(column, Operator.LIKE, pattern);
    }

    /** The values of an argument to IN: a collection, an array or a single value. */
    static List<?> elements(@Nullable Object value) {
        if (value instanceof Collection<?> collection) {
            return new ArrayList<>(collection);
        }
        boolean array = value != null && value.getClass().isArray() && !(value instanceof byte[]);
        return array ? Arrays.asList(ObjectUtils.toObjectArray(value)) : Collections.singletonList(value);
    }
}
