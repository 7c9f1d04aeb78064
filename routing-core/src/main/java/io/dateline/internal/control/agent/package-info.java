/** One instance's part in a table's record: it serves by the routes, reports its progress and takes steps. */
@NullMarked
package io.dateline.internal.control.agent;

import org.jspecify.annotations.NullMarked;
