/** Runs a sync job on Spark's driver, and each of its units as a Spark task. */
@NullMarked
package io.dateline.spark;

import org.jspecify.annotations.NullMarked;
