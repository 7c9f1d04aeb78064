/** A query resolved against a table: columns by number, values serialized, and every mistake already refused. */
@NullMarked
package io.dateline.internal.query;

import org.jspecify.annotations.NullMarked;
