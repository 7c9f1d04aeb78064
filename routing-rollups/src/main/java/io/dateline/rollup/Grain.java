package io.dateline.rollup;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The windows that are stored. Each partition holds a period of them, so that none grows for ever. */
enum Grain {
    HOUR("hour", ChronoUnit.HOURS, ChronoUnit.MONTHS),
    DAY("day", ChronoUnit.DAYS, ChronoUnit.YEARS);

    private static final Windows UTC = new Windows(ZoneOffset.UTC);

    final String storedName;
    final ChronoUnit unit;
    private final ChronoUnit periodUnit;

    Grain(String storedName, ChronoUnit unit, ChronoUnit periodUnit) {
        this.storedName = storedName;
        this.unit = unit;
        this.periodUnit = periodUnit;
    }

    /** In UTC, so that a row is found whatever the zone that it was counted in. */
    Window period(Instant windowStart) {
        return UTC.containing(windowStart, periodUnit);
    }
}
