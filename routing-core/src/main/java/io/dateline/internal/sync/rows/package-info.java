/** Reads and writes rows with their write times and expiries, in logical form whatever the store's layout. */
@NullMarked
package io.dateline.internal.sync.rows;

import org.jspecify.annotations.NullMarked;
