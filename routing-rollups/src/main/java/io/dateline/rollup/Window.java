package io.dateline.rollup;

import java.time.Instant;

/** A half-open range of time. */
record Window(Instant start, Instant end) {}
