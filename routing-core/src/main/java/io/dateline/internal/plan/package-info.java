/** Turns a resolved query and the routes into a plan: an immutable tree of requests, made without a database. */
@NullMarked
package io.dateline.internal.plan;

import org.jspecify.annotations.NullMarked;
