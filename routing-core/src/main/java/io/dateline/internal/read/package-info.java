/** Runs a plan: fetches pages, merges them, and shapes the result, without blocking and without holding more than it must. */
@NullMarked
package io.dateline.internal.read;

import org.jspecify.annotations.NullMarked;
