package io.dateline.internal.session;

import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.internal.core.cql.DefaultColumnDefinitions;
import io.dateline.internal.bind.Columns;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.cql.Expression;
import io.dateline.internal.layout.PhysicalTable;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Table;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A statement's markers and result, as the logical table would describe them.
 *
 * @param selected the selectors, which SELECT JSON puts into one column
 */
record Definitions(ColumnDefinitions variables, ColumnDefinitions selected, ColumnDefinitions results) {

    /** Takes what a store has said of the statement {@linkplain PhysicalCql#toCheck to check}. */
    static Definitions of(CqlText text, PhysicalTable physical, PreparedStatement checked, LogicalColumns logical) {
        Cql.Single parsed = PhysicalCql.parsed(text);
        Set<Integer> compressed = parsed == null
                ? Set.of()
                : PhysicalCql.operandsOfCompressed(parsed, physical)
                        .flatMap(term ->
                                term instanceof Expression.Marker marker ? Stream.of(marker.index()) : Stream.empty())
                        .collect(Collectors.toSet());
        ColumnDefinitions variables = logical.of(checked.getVariableDefinitions(), compressed::contains, index -> true);
        if (!(parsed instanceof Cql.Select select)) {
            ColumnDefinitions results = logical.of(checked.getResultSetDefinitions(), index -> false, index -> true);
            return new Definitions(variables, results, results);
        }
        ColumnDefinitions selected = ofSelectors(select, physical, checked.getResultSetDefinitions(), logical);
        return new Definitions(
                variables,
                selected,
                select.json() == null
                        ? selected
                        : DefaultColumnDefinitions.valueOf(List.of(logical.column("[json]", DataTypes.TEXT))));
    }

    /** Takes the selectors as a physical table describes them. */
    static ColumnDefinitions ofSelectors(
            Cql.Select select, PhysicalTable physical, ColumnDefinitions stored, LogicalColumns logical) {
        Table table = physical.logical();
        List<Integer> star = select.selectors().isEmpty() ? Columns.ofStar(table) : List.of();
        IntPredicate compressed = index -> {
            if (!star.isEmpty()) {
                return CqlValues.isText(table.column(star.get(index)).type());
            }
            Expression selector = select.selectors().get(index).expression();
            return PhysicalCql.isCompressed(
                    physical,
                    selector instanceof Expression.Call call && call.name().matches("min|max")
                            ? call.parts().get(0)
                            : selector);
        };
        return logical.of(
                stored,
                compressed,
                index -> index < star.size() + select.selectors().size());
    }
}
