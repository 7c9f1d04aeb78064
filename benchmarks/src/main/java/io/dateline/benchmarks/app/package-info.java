/** The Spring Boot application under test: one routed repository, and one plain one of the same columns. */
@NullMarked
package io.dateline.benchmarks.app;

import org.jspecify.annotations.NullMarked;
