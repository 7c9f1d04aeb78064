/** Parses CQL text. It knows nothing of tables, stores or Spring. */
@NullMarked
package io.dateline.internal.cql;

import org.jspecify.annotations.NullMarked;
