/** Parses the CQL of {@code @Query} methods. It knows nothing of tables or Spring. */
@NullMarked
package io.dateline.spring.internal.cql;

import org.jspecify.annotations.NullMarked;
