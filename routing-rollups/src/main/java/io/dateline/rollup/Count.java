package io.dateline.rollup;

import java.time.Instant;

/** How many events there were from {@code start} until just before {@code end}. */
public record Count(Instant start, Instant end, long events) {}
