package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import io.dateline.spring.internal.SpringInternals;
import io.dateline.spring.internal.mapping.Attribute;
import io.dateline.spring.internal.mapping.EntityMapping;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.data.repository.query.parser.PartTree;

/** The statement that Spring Data makes of a method's name, without the columns and limit that a call chooses. */
final class DerivedCql {
    private DerivedCql() {}

    /** Null if the name has a keyword that Spring Data Cassandra lacks. */
    static @Nullable String of(PartTree tree, EntityMapping mapping, boolean allowFiltering) {
        if (tree.stream().count() > 1) {
            return null;
        }
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        StringJoiner order = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        for (Part part : tree.getParts()) {
            Attribute attribute = mapping.attribute(SpringInternals.path(part));
            String column = quoted(attribute.column());
            switch (part.getType()) {
                case SIMPLE_PROPERTY, TRUE, FALSE -> where.add(column + " = ?");
                case IN -> where.add(column + " IN ?");
                case AFTER, GREATER_THAN -> where.add(column + " > ?");
                case GREATER_THAN_EQUAL -> where.add(column + " >= ?");
                case BEFORE, LESS_THAN -> where.add(column + " < ?");
                case LESS_THAN_EQUAL -> where.add(column + " <= ?");
                case BETWEEN -> where.add(column + " > ?").add(column + " < ?");
                case LIKE, STARTING_WITH, ENDING_WITH -> where.add(column + " LIKE ?");
                case CONTAINING -> where.add(column + (holdsElements(attribute) ? " CONTAINS ?" : " LIKE ?"));
                case NEAR, WITHIN -> order.add(column + " ANN OF ?");
                default -> {
                    return null;
                }
            }
        }
        String rows = " FROM " + quoted(mapping.table()) + where;
        if (tree.isDelete()) {
            return "DELETE" + rows;
        }
        tree.getSort()
                .forEach(sort ->
                        order.add(quoted(mapping.attribute(sort.getProperty()).column()) + " " + sort.getDirection()));
        return (tree.isCountProjection() ? "SELECT count(*)" : "SELECT *")
                + rows
                + order
                + (allowFiltering ? " ALLOW FILTERING" : "");
    }

    static String quoted(String name) {
        return CqlIdentifier.fromInternal(name).asCql(true);
    }

    private static boolean holdsElements(Attribute attribute) {
        return attribute.property().isCollectionLike() || attribute.property().isMapLike();
    }
}
