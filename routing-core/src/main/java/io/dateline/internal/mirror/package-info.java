/** Carries writes to a target that may be sick: at once if it can, and otherwise in the background or by the journal. */
@NullMarked
package io.dateline.internal.mirror;

import org.jspecify.annotations.NullMarked;
