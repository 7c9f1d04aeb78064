package io.dateline.internal.shadow;

import com.datastax.oss.driver.api.core.type.DataTypes;
import io.dateline.Field;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.query.BoundQuery;
import io.dateline.internal.query.Grouping;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The floating sums and averages of a query. Their last digits depend on the order in which rows arrive, and where the
 * rows nearly cancel, so do their first. How far two may differ follows from the size of what was added, so a recheck
 * asks for that too.
 */
final class FloatingSums {
    /** About 11 decimal digits of a double. */
    private static final long KEPT_BITS = ~0xFFFFL;

    /** A compensated sum errs by a few units in the last place of the sum of magnitudes. This is some thousands. */
    private static final double TOLERANCE = 1e-12;

    private static final int MEASURES = 3;

    private final List<Grouping.Term> terms;

    /** By a sum's term, the first of those that hold its column's count, least and greatest. */
    private final Map<Integer, Integer> measures;

    private FloatingSums(BoundQuery query, Map<Integer, Integer> measures) {
        this.terms = termsOf(query);
        this.measures = measures;
    }

    static FloatingSums unmeasured(BoundQuery query) {
        return new FloatingSums(query, Map.of());
    }

    /** The fields that measure each sum among a query's own. */
    static Field[] measuresFor(BoundQuery query) {
        return sumsAmong(query).stream()
                .map(term ->
                        query.table().column(termsOf(query).get(term).column()).name())
                .flatMap(column -> Stream.of(Field.count(column), Field.min(column), Field.max(column)))
                .map(field -> field.as(""))
                .toArray(Field[]::new);
    }

    /** The sums of a query whose last fields are its {@linkplain #measuresFor measures}. */
    static FloatingSums measured(BoundQuery query) {
        List<Integer> sums = sumsAmong(query);
        int first = query.query().fields().size() - MEASURES * sums.size();
        Map<Integer, Integer> measures = new HashMap<>();
        sums.forEach(term -> measures.put(term, first + MEASURES * measures.size()));
        return new FloatingSums(query, measures);
    }

    static ByteBuffer rounded(ByteBuffer sum) {
        return CqlValues.bigint(Double.doubleToLongBits(sum.getDouble(sum.position())) & KEPT_BITS);
    }

    boolean has(int term) {
        return term < terms.size() && isSum(terms.get(term));
    }

    /** Whether a difference in a term is no finding: it is rounding in a sum, or in a field that only measures one. */
    boolean excuses(int term, Cells legacy, Cells target) {
        Integer first = measures.get(term);
        if (first == null) {
            return measures.values().stream().anyMatch(start -> term >= start && term < start + MEASURES);
        }
        boolean total = ((Grouping.Aggregate) terms.get(term)).function() == Field.Function.SUM;
        double largest = Math.max(Math.abs(number(legacy, first + 1)), Math.abs(number(legacy, first + 2)));
        double magnitude = total ? largest * number(legacy, first) : largest;
        return Math.abs(number(legacy, term) - number(target, term)) <= TOLERANCE * magnitude;
    }

    private double number(Cells row, int term) {
        return CqlValues.decode(terms.get(term).type(), row.get(term)) instanceof Number number
                ? number.doubleValue()
                : Double.NaN;
    }

    private static List<Integer> sumsAmong(BoundQuery query) {
        List<Grouping.Term> terms = termsOf(query);
        return IntStream.range(0, terms.size())
                .filter(term -> isSum(terms.get(term)))
                .boxed()
                .toList();
    }

    private static boolean isSum(Grouping.Term term) {
        return term instanceof Grouping.Aggregate aggregate
                && aggregate.type().equals(DataTypes.DOUBLE)
                && (aggregate.function() == Field.Function.SUM || aggregate.function() == Field.Function.AVG);
    }

    private static List<Grouping.Term> termsOf(BoundQuery query) {
        Grouping grouping = query.grouping();
        return grouping == null ? List.of() : grouping.terms();
    }
}
