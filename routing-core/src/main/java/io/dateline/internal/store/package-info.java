/** Talks to one store: its dialect, bounded and retried requests, and schema changes. */
@NullMarked
package io.dateline.internal.store;

import org.jspecify.annotations.NullMarked;
