package io.dateline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @CsvSource({
        "2026-03-01, 2026-02-28T23:00:00Z",
        "' 2026-3-1 ', 2026-02-28T23:00:00Z",
        "2026/03/01, 2026-02-28T23:00:00Z",
        "1 Mar 2026, 2026-02-28T23:00:00Z",
        "'March 1st, 2026', 2026-02-28T23:00:00Z",
        "01-MAR-2026 6:00, 2026-03-01T05:00:00Z",
        "2026-Mar-01, 2026-02-28T23:00:00Z",
        "Sept. 2026, 2026-08-31T22:00:00Z",
        "20260301, 2026-02-28T23:00:00Z",
        "2026-03, 2026-02-28T23:00:00Z",
        "'2026-03-01\u00a06:00\u00a0', 2026-03-01T05:00:00Z",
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
    @CsvSource({
        "'', year first",
        "01/02/2026, year first",
        "01022026, year first",
        "1772323200, year first",
        "soon, year first",
        "2026-02-30, no such day",
        "31 Nov 2026, no such day",
        "2026-13, no such day",
        "1 Dez 2026, in English",
        "2026-03-01T25:00, 24-hour clock",
        "2026-03-01 6:00 PM, 24-hour clock"
    })
    void anUnclearCutoverIsRefused(String text, String advice) {
        assertThatThrownBy(() -> Route.parseCutover(text, BERLIN)).hasMessageContainingAll("'" + text + "'", advice);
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
