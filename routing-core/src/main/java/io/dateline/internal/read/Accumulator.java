package io.dateline.internal.read;

import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.Field;
import io.dateline.Split;
import io.dateline.internal.layout.Periods;
import io.dateline.internal.model.Cells;
import io.dateline.internal.model.CqlOrder;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.query.Grouping;
import io.dateline.internal.query.Ordering;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The running value of one term of one group. */
interface Accumulator {

    void add(Cells row);

    @Nullable
    ByteBuffer result();

    /** Takes a callback for each distinct value that is held. */
    static Accumulator of(Grouping.Term term, Ordering rowOrder, Runnable onHold) {
        if (term instanceof Grouping.First) {
            return new First(term.column(), rowOrder);
        }
        if (!(term instanceof Grouping.Aggregate aggregate)) {
            return new Key(term);
        }
        boolean average = aggregate.function() == Field.Function.AVG;
        return switch (aggregate.function()) {
            case COUNT -> new Count(term.column());
            case COUNT_DISTINCT -> new Distinct(aggregate, onHold);
            case MIN -> new Least(term.column(), CqlOrder.of(term.type()));
            case MAX -> new Least(term.column(), CqlOrder.of(term.type()).reversed());
            case SUM, AVG ->
                term.type().equals(DataTypes.DOUBLE)
                        ? new FloatingSum(term.column(), average)
                        : new ExactSum(aggregate, average);
        };
    }

    /** A row's value of a term that is grouped by. */
    static @Nullable ByteBuffer keyValue(Grouping.Term term, Cells row) {
        ByteBuffer value = row.get(term.column());
        if (value == null || !(term instanceof Grouping.Window window)) {
            return value;
        }
        if (!value.hasRemaining()) {
            // It reads as null, and so is in no window.
            return null;
        }
        long millis = window.time().millisOf(value);
        Split split = switch (window.unit()) {
            case DAYS -> Split.DAY;
            case WEEKS -> Split.WEEK;
            case MONTHS -> Split.MONTH;
            case YEARS -> Split.YEAR;
            default -> Split.NONE;
        };
        return CqlValues.bigint(
                split == Split.NONE
                        ? Instant.ofEpochMilli(millis)
                                .atZone(window.zone())
                                .truncatedTo(window.unit())
                                .toInstant()
                                .toEpochMilli()
                        : new Periods(split, window.zone()).containing(millis).from());
    }

    final class Key implements Accumulator {
        private final Grouping.Term term;
        private @Nullable ByteBuffer value;

        Key(Grouping.Term term) {
            this.term = term;
        }

        @Override
        public void add(Cells row) {
            if (value == null) {
                value = keyValue(term, row);
            }
        }

        @Override
        public @Nullable ByteBuffer result() {
            return value;
        }
    }

    final class First implements Accumulator {
        private final int column;
        private final Ordering order;
        private @Nullable Cells first;

        First(int column, Ordering order) {
            this.column = column;
            this.order = order;
        }

        @Override
        public void add(Cells row) {
            if (first == null || order.compare(row, first) < 0) {
                first = row;
            }
        }

        @Override
        public @Nullable ByteBuffer result() {
            return first == null ? null : first.get(column);
        }
    }

    final class Count implements Accumulator {
        private final int column;
        private long count;

        Count(int column) {
            this.column = column;
        }

        @Override
        public void add(Cells row) {
            if (column < 0 || row.get(column) != null) {
                count++;
            }
        }

        @Override
        public ByteBuffer result() {
            return CqlValues.bigint(count);
        }
    }

    final class Distinct implements Accumulator {
        private final Grouping.Aggregate term;
        private final Runnable onHold;
        private final Set<ByteBuffer> seen = new HashSet<>();

        Distinct(Grouping.Aggregate term, Runnable onHold) {
            this.term = term;
            this.onHold = onHold;
        }

        @Override
        public void add(Cells row) {
            ByteBuffer value = row.get(term.column());
            if (value != null && seen.add(CqlValues.canonical(term.input(), value))) {
                onHold.run();
            }
        }

        @Override
        public ByteBuffer result() {
            return CqlValues.bigint(seen.size());
        }
    }

    final class Least implements Accumulator {
        private final int column;
        private final Comparator<ByteBuffer> order;
        private @Nullable ByteBuffer least;

        Least(int column, Comparator<ByteBuffer> order) {
            this.column = column;
            this.order = order;
        }

        @Override
        public void add(Cells row) {
            ByteBuffer value = row.get(column);
            if (value != null && (least == null || order.compare(value, least) < 0)) {
                least = value;
            }
        }

        @Override
        public @Nullable ByteBuffer result() {
            return least;
        }
    }

    /** Adds in a long while that holds the total, and carries into a decimal when it would not. */
    final class ExactSum implements Accumulator {
        private final int column;
        private final TypeCodec<Object> codec;
        private final boolean average;
        private BigDecimal carried = BigDecimal.ZERO;
        private long small;
        private long count;

        ExactSum(Grouping.Aggregate term, boolean average) {
            this.column = term.column();
            this.codec = CodecRegistry.DEFAULT.codecFor(term.input());
            this.average = average;
        }

        @Override
        public void add(Cells row) {
            if (!(codec.decode(row.get(column), CqlValues.PROTOCOL) instanceof Number number)) {
                return;
            }
            count++;
            if (number instanceof BigDecimal decimal) {
                carried = carried.add(decimal);
            } else if (number instanceof BigInteger integer) {
                carried = carried.add(new BigDecimal(integer));
            } else {
                long value = number.longValue();
                long sum = small + value;
                boolean overflows = ((small ^ sum) & (value ^ sum)) < 0;
                carried = overflows ? carried.add(BigDecimal.valueOf(small)) : carried;
                small = overflows ? value : sum;
            }
        }

        @Override
        public @Nullable ByteBuffer result() {
            if (count == 0) {
                return null;
            }
            BigDecimal sum = carried.add(BigDecimal.valueOf(small));
            MathContext digits = new MathContext(sum.precision() + MathContext.DECIMAL128.getPrecision());
            return CqlValues.encode(TypeCodecs.DECIMAL, average ? sum.divide(BigDecimal.valueOf(count), digits) : sum);
        }
    }

    /** A compensated sum, so that the order in which rows arrive hardly shows. */
    final class FloatingSum implements Accumulator {
        private final int column;
        private final boolean average;
        private final DoubleSummaryStatistics sum = new DoubleSummaryStatistics();

        FloatingSum(int column, boolean average) {
            this.column = column;
            this.average = average;
        }

        @Override
        public void add(Cells row) {
            ByteBuffer value = row.get(column);
            if (value != null && value.hasRemaining()) {
                sum.accept(
                        value.remaining() == Float.BYTES
                                ? value.getFloat(value.position())
                                : value.getDouble(value.position()));
            }
        }

        @Override
        public @Nullable ByteBuffer result() {
            return sum.getCount() == 0
                    ? null
                    : CqlValues.encode(TypeCodecs.DOUBLE, average ? sum.getAverage() : sum.getSum());
        }
    }
}
