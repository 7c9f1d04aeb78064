/** A table's route record, and the control tables that hold it. */
@NullMarked
package io.dateline.internal.control.record;

import org.jspecify.annotations.NullMarked;
