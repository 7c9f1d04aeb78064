package io.dateline.rollup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.InvalidRequestException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SeriesKeysTest {
    private final SeriesKeys keys = new SeriesKeys("counts", 3);

    @Test
    void theFormatIsFrozen() {
        assertThat(keys.combinations(Series.of("push_sent").with("via", "rest").with("os", "ios")))
                .containsExactly(
                        "1|push_sent", "1|push_sent|os=ios", "1|push_sent|via=rest", "1|push_sent|os=ios|via=rest");
        // By code point, the emoji comes last; by Java's own order it would not.
        assertThat(keys.of(Series.of("a|b", Map.of("😀", "", "Ａ", "x=\\", "", "日本"))))
                .isEqualTo("1|a\\|b|=日本|Ａ=x\\=\\\\|😀=");
    }

    @Test
    void noTwoSeriesShareAKey() {
        List<String> atoms = List.of("", "a", "A", "|", "=", "\\", " ", "?", "\0", "é", "e\u0301", "😀");
        Random random = new Random(1);
        Supplier<String> text = () -> random.ints(random.nextInt(4), 0, atoms.size())
                .mapToObj(atoms::get)
                .collect(joining());
        Map<ByteBuffer, Series> seen = new HashMap<>();
        for (int i = 0; i < 100_000; i++) {
            Series series = Series.of("e" + text.get());
            for (int dimensions = random.nextInt(4); dimensions > 0; dimensions--) {
                series = series.with(text.get(), text.get());
            }
            Series earlier = seen.putIfAbsent(UTF_8.encode(keys.of(series)), series);
            assertThat(earlier).isIn(null, series);
        }
    }

    @Test
    void whatCannotBeStoredExactlyIsRefused() {
        Series event = Series.of("e");
        assertThatThrownBy(() -> keys.of(event.with("name", "😀".substring(0, 1))))
                .hasMessageContaining("surrogate");
        assertThatThrownBy(() -> keys.of(event.forAccount("😀".substring(1)))).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> keys.of(event.with("name", "é".repeat(510)))).hasMessageContaining("1029 bytes");
        assertThatThrownBy(() -> keys.combinations(Series.of("e", Map.of("a", "", "b", "", "c", "", "d", ""))))
                .hasMessageContaining("4 dimensions, and the rollup's max-dimensions is 3");
        assertThatThrownBy(() -> event.with("os", null)).hasMessageContaining("dimension os of e is null");
        assertThatThrownBy(() -> Series.of(" ")).isInstanceOf(InvalidRequestException.class);
    }
}
