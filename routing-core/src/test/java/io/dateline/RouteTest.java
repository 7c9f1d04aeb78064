package io.dateline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouteTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @CsvSource({
        "2026-03-01, 2026-02-28T23:00:00Z",
        "' 2026-3-1 ', 2026-02-28T23:00:00Z",
        "2026/03/01, 2026-02-28T23:00:00Z",
        "2026-03-01T06:00, 2026-03-01T05:00:00Z",
        "2026-03-01 6:00:30, 2026-03-01T05:00:30Z",
        "2026-03-01t06:00:30.25z, 2026-03-01T06:00:30.250Z",
        "2026-03-01T06:00+05:30, 2026-03-01T00:30:00Z",
        "2026-03-01 06:00:00 -0500, 2026-03-01T11:00:00Z",
        "2026-03-01T06:00:00+02, 2026-03-01T04:00:00Z",
        "2026-03-01 06:00 UTC, 2026-03-01T06:00:00Z",
        "2026-03-01T06:00+09:00[Asia/Tokyo], 2026-02-28T21:00:00Z"
    })
    void aCutoverIsReadAsPeopleWriteIt(String text, Instant expected) {
        assertThat(Route.parseCutover(text, BERLIN)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "01/02/2026", "2026-02-30", "2026-03", "1772323200", "2026-03-01T25:00", "soon"})
    void anUnclearCutoverIsRefused(String text) {
        assertThatThrownBy(() -> Route.parseCutover(text, BERLIN))
                .hasMessageContainingAll("'" + text + "'", "2026-03-01");
    }

    @Test
    void wordsTakeAnyLetterCase() {
        assertThat(Route.parseCutover(" Beginning", BERLIN)).isEqualTo(Route.BEGINNING);
        assertThat(Stream.of("read_target", "Read-Target", " READ TARGET ", "readTarget")
                        .map(Phase::parse))
                .containsOnly(Phase.READ_TARGET);
        assertThatThrownBy(() -> Phase.parse("done")).hasMessageContainingAll("'done'", "SHADOW_READ");
    }
}
