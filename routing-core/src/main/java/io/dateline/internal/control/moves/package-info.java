/** What operators and jobs ask of the routes. */
@NullMarked
package io.dateline.internal.control.moves;

import org.jspecify.annotations.NullMarked;
