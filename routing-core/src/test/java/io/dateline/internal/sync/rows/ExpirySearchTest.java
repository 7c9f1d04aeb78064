package io.dateline.internal.sync.rows;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.Schema;
import io.dateline.TableSpec;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.Elements;
import io.dateline.internal.model.RowKey;
import io.dateline.internal.model.Table;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The search against a row whose true expiries are drawn at random: a key, a cell, and a list with equal elements. */
class ExpirySearchTest {
    private static final long NOW = 1_800_000_000;
    private static final long NEVER = Long.MAX_VALUE;
    private static final DataType LIST = DataTypes.listOf(DataTypes.INT);
    private static final ExpirySearch.Bounds BOUNDS = new ExpirySearch.Bounds(NOW, List.of(Integer.MAX_VALUE - 1L), 16);
    private static final Table TABLE = new Table(
            TableSpec.builder("t").build(),
            new Schema(
                    List.of(
                            new Schema.Column("k", DataTypes.INT, Schema.Kind.PARTITION_KEY),
                            new Schema.Column("n", DataTypes.INT, Schema.Kind.REGULAR),
                            new Schema.Column("stops", LIST, Schema.Kind.REGULAR)),
                    0),
            CodecRegistry.DEFAULT);

    /** An expiry of 0 stands for a key or a cell that the row does not have. */
    private record Truth(long key, long cell, List<Cell> elements) {
        List<ByteBuffer> listAt(long second) {
            return alive(elements, second);
        }

        boolean isThereAt(long second) {
            return key > second || cell > second || !listAt(second).isEmpty();
        }
    }

    @Test
    void itFindsWhatTheRowShowsAtEveryTime() {
        for (long seed = 1; seed <= 2000; seed++) {
            Random random = new Random(seed);
            List<Long> times = Stream.generate(() -> NOW + 100L * (1 + random.nextInt(1 << random.nextInt(1, 21))))
                    .limit(3)
                    .toList();
            Supplier<Long> expiry = () -> random.nextInt(4) == 0 ? NEVER : times.get(random.nextInt(3));
            List<Cell> elements = Stream.generate(() -> element(random.nextInt(2), expiry.get()))
                    .limit(random.nextInt(6))
                    .toList();
            Truth truth = new Truth(
                    elements.isEmpty() || random.nextBoolean() ? expiry.get() : 0,
                    random.nextBoolean() ? times.get(0) : 0,
                    elements);

            StoredRow found = search(truth, new AtomicInteger());

            Cell list = found.cells().get(1);
            for (long time : times) {
                for (long second : List.of(time - 1, time, NEVER - 1)) {
                    assertThat(found.expiry().second() > second)
                            .as("seed %d", seed)
                            .isEqualTo(truth.isThereAt(second));
                    assertThat(list == null ? List.of() : alive(list.elements(LIST), second))
                            .as("seed %d", seed)
                            .isEqualTo(truth.listAt(second));
                }
            }
        }
    }

    @Test
    void aRowThatWasWrittenWholeTakesOneReadOrTwoWithAList() {
        long expiry = NOW + 86_400;
        AtomicInteger reads = new AtomicInteger();

        assertThat(search(new Truth(expiry, expiry, List.of()), reads).keyExpiry())
                .isNull();
        assertThat(reads.getAndSet(0)).isOne();

        search(new Truth(expiry, expiry, List.of(element(1, expiry))), reads);
        assertThat(reads).hasValue(2);
    }

    @Test
    void aRowThatIsOverwrittenMeanwhileHasNoExpiryUntilItIsReadAgain() {
        ExpirySearch search = new ExpirySearch(TABLE, asRead(new Truth(0, 0, List.of(element(1, NEVER)))), BOUNDS);

        search.accept(
                search.next().orElseThrow(),
                new ExpirySearch.Sighting(
                        true, List.of(List.of(element(2, NEVER).value()))));

        assertThat(search.next()).isEmpty();
        assertThat(search.result().expiry()).isEqualTo(Expiry.UNSTEADY);
    }

    private static StoredRow search(Truth truth, AtomicInteger reads) {
        ExpirySearch search = new ExpirySearch(TABLE, asRead(truth), BOUNDS);
        for (OptionalLong next = search.next(); next.isPresent(); next = search.next()) {
            long second = next.getAsLong();
            reads.incrementAndGet();
            search.accept(
                    second,
                    new ExpirySearch.Sighting(
                            truth.isThereAt(second),
                            truth.elements().isEmpty() ? List.of() : List.of(truth.listAt(second))));
        }
        return search.result();
    }

    /** As Cassandra 4 shows it. */
    private static StoredRow asRead(Truth truth) {
        Cell cell = truth.cell() == 0 ? null : new Cell(CqlValues.integer(1), 1, Expiry.at(truth.cell()));
        Cell list = truth.elements().isEmpty()
                ? null
                : new Cell(Elements.join(LIST, truth.listAt(NOW)), Cell.UNKNOWN, Expiry.UNKNOWN);
        return new StoredRow(
                new RowKey(List.of(CqlValues.integer(1)), 1), Arrays.asList(cell, list), Expiry.UNKNOWN, null, null);
    }

    private static Cell element(int value, long expiry) {
        return new Cell(CqlValues.join(LIST, List.of(CqlValues.integer(value))), 1, Expiry.at(expiry));
    }

    private static List<ByteBuffer> alive(List<Cell> elements, long second) {
        return elements.stream()
                .filter(element -> element.expiry().second() > second)
                .map(Cell::value)
                .toList();
    }
}
