/** Dateline's repositories, timed against the best driver code and against Spring Data on one plain table. */
@NullMarked
package io.dateline.benchmarks;

import org.jspecify.annotations.NullMarked;
