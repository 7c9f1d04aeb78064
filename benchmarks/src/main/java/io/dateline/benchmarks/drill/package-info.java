/** The fault drill: a whole migration under load and faults, checked against a history of what the callers saw. */
@NullMarked
package io.dateline.benchmarks.drill;

import org.jspecify.annotations.NullMarked;
