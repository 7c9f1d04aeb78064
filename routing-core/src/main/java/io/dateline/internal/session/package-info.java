/** The session that routes: it finds the tables of a statement, and chooses how the statement reaches the stores. */
@NullMarked
package io.dateline.internal.session;

import org.jspecify.annotations.NullMarked;
