/** Counts of events by hour and day, in an ordinary routed table. */
@NullMarked
package io.dateline.rollup;

import org.jspecify.annotations.NullMarked;
