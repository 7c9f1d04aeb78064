/** Which physical tables exist in each store, and the creation and retention of the target's. */
@NullMarked
package io.dateline.internal.catalog;

import org.jspecify.annotations.NullMarked;
