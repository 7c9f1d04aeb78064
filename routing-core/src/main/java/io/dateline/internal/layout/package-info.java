/** How a store holds a logical table: periods, names, buckets, slots and column formats. All are stored formats. */
@NullMarked
package io.dateline.internal.layout;

import org.jspecify.annotations.NullMarked;
