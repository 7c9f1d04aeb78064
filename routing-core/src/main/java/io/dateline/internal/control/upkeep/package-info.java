/** Background work on the journal, the schema and the target. */
@NullMarked
package io.dateline.internal.control.upkeep;

import org.jspecify.annotations.NullMarked;
