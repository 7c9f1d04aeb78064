/** Binds parsed CQL to a table and to the values of one execution, which gives a query or changes. */
@NullMarked
package io.dateline.internal.bind;

import org.jspecify.annotations.NullMarked;
