/** Moves a table's history between the stores, and proves that they agree. Start at {@link io.dateline.sync.Sync}. */
@NullMarked
package io.dateline.sync;

import org.jspecify.annotations.NullMarked;
