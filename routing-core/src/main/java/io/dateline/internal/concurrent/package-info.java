/** Futures, threads, deadlines and periodic tasks. */
@NullMarked
package io.dateline.internal.concurrent;

import org.jspecify.annotations.NullMarked;
