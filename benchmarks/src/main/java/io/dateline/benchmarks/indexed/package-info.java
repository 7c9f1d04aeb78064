/** The Spring Boot application for look-ups in indexes. Settings give its table's layout. */
@NullMarked
package io.dateline.benchmarks.indexed;

import org.jspecify.annotations.NullMarked;
