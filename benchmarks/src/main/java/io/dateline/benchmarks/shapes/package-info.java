/** The Spring Boot application for rows of several shapes. */
@NullMarked
package io.dateline.benchmarks.shapes;

import org.jspecify.annotations.NullMarked;
