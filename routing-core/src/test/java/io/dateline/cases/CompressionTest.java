package io.dateline.cases;

import static io.dateline.cases.Readings.ALL;
import static io.dateline.cases.Readings.at;
import static io.dateline.cases.Readings.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.cql.Row;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStream;
import io.dateline.CorruptDataException;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Limits;
import io.dateline.Mutation;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.RoutedTable;
import io.dateline.internal.layout.Compression;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.write.Timestamps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CompressionTest {
    private static final String LARGE = "{\"track\":[" + "[52.52,13.405],".repeat(200) + "]}";

    private static Readings t;
    private static RoutedTable table;

    @BeforeAll
    static void open() {
        t = new Readings();
        t.limits = Limits.DEFAULT.withMaxDecompressedBytes(10_000);
        table = t.open(Readings.monthly("2024-02-01", 1).route(Route.of(Phase.READ_TARGET, at("2024-02-01"))));
    }

    @AfterAll
    static void close() {
        t.close();
    }

    @AfterEach
    void empty() {
        table.write(Mutation.delete(Readings.ACCOUNT));
    }

    @Test
    void legacyKeepsTextAndTheTargetAStandardFrame() {
        table.write(t.rows("2024-02-02", "doc", LARGE, "{}"));

        List<Row> stored = t.stores
                .onTarget("SELECT doc FROM " + t.stores.inTarget("t_202402"))
                .all();
        byte[] frame = CqlValues.bytes(stored.get(0).getByteBuffer(0));
        assertThat(frame.length).isLessThan(100);
        assertThat(frame[4] & 0b100).as("the checksum flag").isNotZero();
        assertThat(new String(Zstd.decompress(frame, LARGE.length()), UTF_8)).isEqualTo(LARGE);
        assertThat(CqlValues.text(stored.get(1).getByteBuffer(0))).isEqualTo("{}");
        assertThat(column(
                        t.stores
                                .onLegacy("SELECT doc FROM " + t.stores.inLegacy("t"))
                                .all(),
                        "doc"))
                .containsExactly(LARGE, "{}");
        assertThat(column(table.list(ALL), "doc")).containsExactly(LARGE, "{}");
    }

    @Test
    void aFrameFromAStreamingWriterIsRead() throws IOException {
        store(streamed("{\"n\":1}", false));

        assertThat(column(table.list(ALL), "doc")).containsExactly("{\"n\":1}");
    }

    @Test
    void everyTruncationOfAFrameIsAnErrorThatNamesTheRow() throws IOException {
        byte[] frame = streamed("{\"n\":1}", false);
        for (int length = 2; length < frame.length; length++) {
            store(Arrays.copyOf(frame, length));

            assertThatThrownBy(() -> table.list(ALL), "cut to %d bytes", length)
                    .isInstanceOf(CorruptDataException.class)
                    .hasMessageContainingAll("t_202402", "doc", "account=1", "seq=77");
        }
    }

    @Test
    void noFlippedBitGivesOtherText() throws IOException {
        byte[] frame = streamed(LARGE, true);
        for (int bit = 0; bit < frame.length * 8; bit++) {
            byte[] damaged = frame.clone();
            damaged[bit / 8] ^= (byte) (1 << bit % 8);
            Object outcome;
            try {
                outcome = CqlValues.text(Compression.expand(ByteBuffer.wrap(damaged), 10_000));
            } catch (IOException refused) {
                outcome = refused;
            }
            assertThat(outcome)
                    .as("bit %d", bit)
                    .matches(result -> result instanceof IOException || result.equals(LARGE));
        }
    }

    @Test
    void aDamagedValueFailsOnlyTheReadsThatNeedIt() {
        store(new byte[] {(byte) 0xFF, 1, 2, 3, 4});

        assertThat(table.list(ALL.select("seq"))).hasSize(1);
        assertThatThrownBy(() -> table.list(ALL.select(Field.countDistinct("doc"))))
                .hasMessageContaining("seq=77");
    }

    @Test
    void theSizeCapHoldsForReadsAndWrites() throws IOException {
        String huge = "x".repeat(10_001);
        assertThatThrownBy(() -> table.write(t.row("2024-02-02", "doc", huge)))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("max-decompressed-bytes");
        assertThat(t.stores.onLegacy("SELECT * FROM " + t.stores.inLegacy("t"))).isEmpty();

        store(streamed(huge, true));
        assertThatThrownBy(() -> table.list(ALL)).hasMessageContaining("max-decompressed-bytes");
    }

    private static byte[] streamed(String text, boolean checksum) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZstdOutputStream zstd = new ZstdOutputStream(bytes)) {
            zstd.setChecksum(checksum).write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private static void store(byte[] blob) {
        t.stores.onTarget(
                "INSERT INTO " + t.stores.inTarget("t_202402")
                        + " (account, at, seq, doc) VALUES (1, ?, 77, ?) USING TIMESTAMP ?",
                at("2024-02-02"),
                ByteBuffer.wrap(blob),
                Timestamps.reserve(1));
    }
}
