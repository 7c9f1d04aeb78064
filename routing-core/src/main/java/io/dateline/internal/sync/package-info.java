/** Plans passes, keeps their ledger, and strings them into jobs that answer to the routes' gates. */
@NullMarked
package io.dateline.internal.sync;

import org.jspecify.annotations.NullMarked;
