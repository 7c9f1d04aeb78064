/** The shared record of a table's routes, the instances that follow it, and the steps and gates of a move. */
@NullMarked
package io.dateline.internal.control;

import org.jspecify.annotations.NullMarked;
