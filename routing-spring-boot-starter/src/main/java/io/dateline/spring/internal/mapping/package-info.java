/** Entities and projections to and from rows. Names, indexes and conversions are resolved once, not for each row. */
@NullMarked
package io.dateline.spring.internal.mapping;

import org.jspecify.annotations.NullMarked;
